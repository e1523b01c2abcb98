"""The work behind the commands for any system's output: score, tune, rerank, combine, oracle."""
