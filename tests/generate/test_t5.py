import pytest
import torch
from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration

from picsense.downloads import fetch
from picsense.generate.choice import load_generator
from picsense.generate.pretrained import T5
from picsense.generate.t5 import T5Generator
from picsense.types import Segment

CAPTIONS = [
    "A dog runs.",
    "Two women in red coats wait for a bus in the rain, while a man sells flowers behind them.",
    "A child eats an apple on a bench.",
    "Snow.",
]


def log_probability(folder, model, caption, text):
    tokenizer = AutoTokenizer.from_pretrained(folder)
    batch = tokenizer(
        f"translate English to German: {caption}", text_target=text, return_tensors="pt"
    )
    with torch.inference_mode():
        return -model(**batch).loss.item() * batch.labels.shape[1]


def test_scores_are_those_of_transformers_in_float32():
    folder = fetch(T5)
    model = T5ForConditionalGeneration.from_pretrained(folder)
    beams = T5Generator(T5, "en", "de").generate([Segment(text, wide=True) for text in CAPTIONS])
    for caption, beam in zip(CAPTIONS, beams, strict=True):
        exact = log_probability(folder, model, caption, beam[0].text)
        assert beam[0].features["F0"] == pytest.approx(exact, abs=0.1, rel=0.1)


def test_a_sentence_does_not_depend_on_its_batch():
    generator = T5Generator(T5, "en", "fr")
    together = generator.generate([Segment(text) for text in CAPTIONS])
    for text, beam in zip(CAPTIONS, together, strict=True):
        ((alone, *_),) = generator.generate([Segment(text)])
        assert alone.text == beam[0].text
        assert alone.features["model"] == pytest.approx(beam[0].features["model"], abs=0.02)


@pytest.mark.parametrize("target", ["de", "fr"])
def test_the_shortlist_passes_foreign_names(target):
    text = "Mihai from București wears a Manchester United scarf."
    narrow, wide = T5Generator(T5, "en", target).generate([Segment(text), Segment(text, wide=True)])
    assert len(narrow) < len(wide) == 4
    assert all(word in narrow[0].text.lower() for word in ("mihai", "bucurești", "united"))


def test_a_gated_t5_in_a_folder_says_what_it_has_learnt(tmp_path, monkeypatch):
    """As T5 1.1 and Flan-T5 are built."""
    tokenizer, folder = AutoTokenizer.from_pretrained(fetch(T5)), tmp_path / "model"
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 2, "num_heads": 2}
    options = {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False, "dropout_rate": 0}
    torch.manual_seed(0)
    model = T5ForConditionalGeneration(T5Config(**sizes, **options, decoder_start_token_id=0))
    pairs = {"A dog runs.": "Ein Hund rennt.", "A cat runs.": "Eine Katze rennt."}
    sources = [f"translate English to German: {text}" for text in pairs]
    batch = tokenizer(sources, text_target=[*pairs.values()], padding=True, return_tensors="pt")
    optimiser = torch.optim.Adam(model.parameters(), 0.02)
    for _ in range(60):
        optimiser.zero_grad()
        model(**batch).loss.backward()
        optimiser.step()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    monkeypatch.setenv("PICSENSE_CACHE", str(tmp_path / "cache"))
    generator = load_generator(str(folder), "en", "de", "cpu")
    assert isinstance(generator, T5Generator)
    beams = generator.generate([Segment(text) for text in pairs])
    assert [beam[0].text for beam in beams] == [*pairs.values()]
