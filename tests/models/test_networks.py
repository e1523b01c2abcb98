import random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from picsense.models import cgru
from picsense.models.batches import padded, training_batches
from picsense.models.loss import Loss
from picsense.models.network import PAD, Dropout
from picsense.models.transformer import Transformer

CPU = torch.device("cpu")
SOURCES = [[3, 11, 4, 9, 2], [5, 2], [10, 7, 2]]
TARGETS = [[4, 2], [8, 3, 3, 5, 2], [6, 7, 2]]


def test_padding_changes_nothing(make_network):
    network = make_network()
    together = network(padded(SOURCES, CPU), padded(TARGETS, CPU))
    for row, source, target in zip(together, SOURCES, TARGETS, strict=True):
        alone = network(padded([source], CPU), padded([target], CPU))[0]
        torch.testing.assert_close(row[: len(target)], alone)


def test_a_step_at_a_time_equals_the_whole_sentence(make_network):
    network, pieces = make_network(), padded(TARGETS, CPU)
    whole = network.decode(network.encode(padded(SOURCES, CPU)), pieces)
    state = network.encode(padded(SOURCES, CPU))
    steps = [network.decode(state, piece) for piece in pieces.split(1, dim=1)]
    torch.testing.assert_close(torch.cat(steps, dim=1), whole)


def test_late_gradients_equal_autograds(monkeypatch):
    torch.manual_seed(0)
    network = cgru.ConditionalGRU(12, 9, width=8, hidden=6, lexical=1).double()
    direction = torch.randn(3, 5, 8)

    def gradients():
        hidden = network(padded(SOURCES, CPU), padded(TARGETS, CPU))
        return torch.autograd.grad((hidden * direction).sum(), list(network.parameters()))

    late = gradients()
    monkeypatch.setattr(cgru, "_stepwise", lambda matrix, rows, steps: lambda x: x @ matrix)
    torch.testing.assert_close(late, gradients())


def test_a_gru_step_equals_pytorchs():
    cell, x, h = torch.nn.GRUCell(4, 5), torch.randn(3, 4), torch.randn(3, 5)
    inputs = functional.linear(x, cell.weight_ih, cell.bias_ih)
    recurrent = functional.linear(h, cell.weight_hh, cell.bias_hh)
    torch.testing.assert_close(cgru._gru(inputs, recurrent, h), cell(x, h))


def test_transformer_tiny_has_the_published_size():
    network = Transformer(9716, 9716, width=128, hidden=256, layers=4, heads=4)
    assert round(sum(p.numel() for p in network.parameters()) / 1e6, 1) == 2.6


@pytest.mark.parametrize("rows", [1, 33, 600])
@pytest.mark.parametrize("with_bias", [False, True])
@pytest.mark.parametrize("consistency", [0, 5])
def test_the_fused_loss_equals_pytorchs(rows, with_bias, consistency, device):
    torch.manual_seed(rows)
    loss = Loss(0.1, consistency)
    hidden = torch.randn(loss.readings, rows, 8, requires_grad=True, device=device)
    vectors = torch.randn(20, 8, requires_grad=True, device=device)
    targets = torch.cat([torch.tensor([5]), torch.randint(20, (rows - 1,))]).to(device)
    bias = torch.randn(20, device=device) if with_bias else None

    def plain(smoothing, alpha):
        logs = functional.linear(hidden, vectors, bias).log_softmax(-1)
        options = {"ignore_index": PAD, "reduction": "sum", "label_smoothing": smoothing}
        wrong = sum(functional.cross_entropy(each, targets, **options) for each in logs)
        real = logs[:, targets != PAD]
        apart = functional.kl_div(real, real.flip(0), reduction="sum", log_target=True)
        return (wrong + alpha / 2 * apart) / len(logs)

    fused = loss(hidden, vectors, targets.expand(loss.readings, -1), bias=bias)
    torch.testing.assert_close(fused, plain(0, 0))
    torch.testing.assert_close(
        torch.autograd.grad(fused * 2, (hidden, vectors)),
        torch.autograd.grad(plain(0.1, consistency) * 2, (hidden, vectors)),
        atol=1e-3,
        rtol=1e-4,
    )


def test_each_device_gives_the_gradients_of_double_precision(make_network, device):
    def gradients(network, where):
        source, target = padded(SOURCES, where), padded(TARGETS, where)
        loss = Loss(0.1)(network(source, target), network.output_vectors, target)
        return [g.cpu().double() for g in torch.autograd.grad(loss, list(network.parameters()))]

    found = gradients(make_network().to(device, torch.float32), device)
    torch.testing.assert_close(found, gradients(make_network(), CPU), atol=1e-4, rtol=1e-3)


def test_dropout_keeps_the_mean_and_draws_new_masks():
    drop, ones = Dropout(0.3, random.Random(0)), torch.ones(200, 500)
    first, second = drop(ones), drop(ones)
    assert first.mean().item() == pytest.approx(1, abs=0.01)
    assert ((first == 0) & (second == 0)).float().mean().item() == pytest.approx(0.09, abs=0.01)


@given(st.lists(st.tuples(st.integers(1, 40), st.integers(1, 40))), st.integers(1, 200))
def test_batches_hold_each_pair_once_within_their_size(lengths, size):
    pairs = [([i] * source, [i] * target) for i, (source, target) in enumerate(lengths)]
    batches = training_batches(pairs, size, random.Random(0))
    assert sorted(pair for batch in batches for pair in batch) == pairs
    for batch in batches:
        assert len(batch) == 1 or len(batch) * max(len(s) for p in batch for s in p) <= size
