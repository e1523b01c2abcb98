"""The peer: t5-base in CTranslate2, in int8 at beam 4, as its manual runs it. A caption a line.

The arguments are the converted model's folder, the batch size and the number of workers.
"""

import os
import sys

import ctranslate2
from tokenizers import Tokenizer

folder, batch, workers = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
translator = ctranslate2.Translator(
    folder,
    compute_type="int8",
    inter_threads=workers,
    intra_threads=len(os.sched_getaffinity(0)) // workers,
)
prompts = [f"translate English to German: {line}" for line in sys.stdin.read().splitlines()]
sources = [encoding.tokens for encoding in tokenizer.encode_batch(prompts)]
for result in translator.translate_batch(sources, beam_size=4, max_batch_size=batch):
    print(tokenizer.decode(list(map(tokenizer.token_to_id, result.hypotheses[0]))))
