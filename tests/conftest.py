import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import picsense

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("PICSENSE_DATA", "../shared/data")).resolve()
    if not folder.is_dir():
        pytest.skip("set PICSENSE_DATA to the folder of the evaluation data")
    return folder


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="session")
def german():
    return picsense.Translator("de")


@pytest.fixture(scope="session")
def french():
    return picsense.Translator("fr")


@pytest.fixture(scope="session")
def cli():
    """Runs the command in a process of its own. `env` adds to the environment."""

    def run(*arguments, env=None, **options):
        return subprocess.run(
            [sys.executable, "-m", "picsense", *map(str, arguments)],
            env=os.environ | {name: str(value) for name, value in (env or {}).items()},
            capture_output=True,
            encoding="utf-8",
            **options,
        )

    return run


@pytest.fixture(scope="session")
def tiny_marian(tmp_path_factory):
    """The folder of an English-Czech Marian model that has learnt six sentences by heart."""
    import sentencepiece
    import torch
    from transformers import MarianConfig, MarianMTModel, MarianTokenizer

    pairs = [
        ("Look at the bat!", "Podívej se na netopýra!"),
        ("Look at the bat!", "Podívej se na netopýra!"),
        ("Look at the bat!", "Podívej se na pálku!"),
        ("A dog runs.", "Pes běží."),
        ("A cat sleeps.", "Kočka spí."),
        ("Two women are singing.", "Dvě ženy zpívají."),
    ]
    folder = tmp_path_factory.mktemp("tiny-marian")
    alphabet = " ".join(chr(code) for code in range(33, 127))
    with (folder / "source.spm").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([alphabet, *(text for pair in pairs for text in pair)]),
            model_writer=file,
            model_type="bpe",
            vocab_size=190,
            character_coverage=1,
            minloglevel=2,
        )
    pieces = sentencepiece.SentencePieceProcessor(str(folder / "source.spm"))
    names = ["</s>", "<unk>", *map(pieces.id_to_piece, range(3, len(pieces))), "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({name: i for i, name in enumerate(names)}))
    files = [str(folder / name) for name in ("source.spm", "source.spm", "vocab.json")]
    tokenizer = MarianTokenizer(*files, source_lang="en", target_lang="cs")
    pad = len(names) - 1
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 256}
    torch.manual_seed(0)
    torch.set_num_threads(1)
    model = MarianMTModel(
        MarianConfig(
            vocab_size=len(names),
            d_model=128,  # Narrower layers overflow in int8 on a CPU without VNNI.
            dropout=0,
            activation_function="swish",
            scale_embedding=True,
            max_position_embeddings=512,
            pad_token_id=pad,
            decoder_start_token_id=pad,
            eos_token_id=0,
            **{f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in sizes.items()},
        )
    )
    sources, targets = map(list, zip(*pairs, strict=True))
    batch = tokenizer(sources, text_target=targets, padding=True, return_tensors="pt")
    batch["labels"][batch["labels"] == pad] = -100
    optimiser = torch.optim.Adam(model.parameters(), 0.002)
    for _ in range(150):
        optimiser.zero_grad()
        model(**batch).loss.backward()
        model.get_input_embeddings().weight.grad[pad] = 0  # Marian starts from a zero vector.
        optimiser.step()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
