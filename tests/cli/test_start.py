import pytest

HEAVY = {
    *("torch", "transformers", "ctranslate2", "onnxruntime", "onnx", "tokenizers", "sentencepiece"),
    *("huggingface_hub", "numpy", "numba", "PIL", "sacrebleu", "fastapi", "ray"),
}


@pytest.mark.parametrize("arguments", [["--help"], ["translate", "--help"], ["--version"]])
def test_help_imports_no_model_library(cli, arguments):
    result = cli(*arguments, env={"PYTHONPROFILEIMPORTTIME": 1})
    imported = {line.split("|")[-1].strip().split(".")[0] for line in result.stderr.splitlines()}
    assert result.returncode == 0
    assert "typer" in imported
    assert not imported & HEAVY
