import itertools
import random

import pytest
import torch

from picsense.models import search
from picsense.models.batches import padded
from picsense.models.model import load_model
from picsense.models.network import END
from picsense.models.search import beam_search, search_all
from picsense.models.workers import workers

CPU = torch.device("cpu")


def sources(count):
    draw = random.Random(0)
    return [[*draw.choices(range(3, 12), k=draw.randint(1, 7)), END] for _ in range(count)]


def log_probability(network, source, pieces):
    target = padded([[*pieces, END]], CPU)
    scores = network(padded([source], CPU), target) @ network.output_vectors.T
    return scores.log_softmax(-1).gather(2, target[..., None]).sum().item()


@pytest.mark.parametrize("members", [1, 2])
def test_a_wide_beam_equals_exhaustive_search(make_network, members):
    networks = [make_network(seed, outputs=6) for seed in range(members)]
    texts = [list(t) for n in range(4) for t in itertools.product(range(3, 6), repeat=n)]
    for source, found in zip(sources(2), beam_search(networks, sources(2), 40, 3), strict=True):
        scored = [(text, [log_probability(n, source, text) for n in networks]) for text in texts]
        scored.sort(key=lambda pair: -sum(pair[1]) / (len(pair[0]) + 1))
        assert [h.pieces for h in found] == [text for text, _ in scored]
        assert [h.members for h in found] == [pytest.approx(s, abs=1e-4) for _, s in scored]


def test_a_beam_of_one_is_greedy(make_network):
    network = make_network(3)
    for source, (found,) in zip(sources(5), beam_search([network], sources(5), 1, 6), strict=True):
        target = padded([[*found.pieces, END]], CPU)
        scores = network(padded([source], CPU), target)[0] @ network.output_vectors[END:].T
        likeliest = (scores.argmax(dim=1) + END).tolist()
        assert likeliest[:-1] == found.pieces
        assert likeliest[-1] == END or (found.cut and len(found.pieces) == 6)


def test_the_likeliest_text_is_found_though_others_end_first(toy_models):
    model = load_model(toy_models["cgru"])
    source = model.vocabulary.encode(["the woman sleeps at home ."])
    for beam in (2, 3, 5):
        (found,) = beam_search([model.network], source, beam)
        assert model.vocabulary.decode(found[0].pieces) == "žena spí doma ."


def test_batched_equals_one_at_a_time(make_network, monkeypatch):
    network = make_network(1)
    monkeypatch.setattr(search, "_CPU_BATCH", 150)
    with workers(CPU, 2, threads=2) as pool:
        together = search_all([network], sources(14), 4, pool)
    for source, found in zip(sources(14), together, strict=True):
        (alone,) = beam_search([network], [source], 4)
        assert [h.pieces for h in found] == [h.pieces for h in alone]
        assert [h.score for h in found] == pytest.approx([h.score for h in alone], abs=1e-5)


def test_an_ensemble_of_one_model_twice_equals_that_model(make_network):
    network = make_network(2)
    once, twice = (beam_search([network] * n, sources(6), 5) for n in (1, 2))
    assert [[(h.pieces, h.members * 2, h.score) for h in beam] for beam in once] == [
        [(h.pieces, h.members, h.score) for h in beam] for beam in twice
    ]
