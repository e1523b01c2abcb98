"""T5 as ONNX graphs in int8: the encoder, one step of the decoder, and heads that score pieces.

Products run on a list of rows with no padding. For attention alone, `slots` lays the rows out by
sentence, and `places` takes them back. Each row is quantised by its own peak, so that a sentence's
neighbours touch only its rounding.
"""

from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

_FLOAT, _INT = TensorProto.FLOAT, TensorProto.INT64
_WEIGHT_PEAK = 63  # With eight bits, products overflow on a processor without VNNI.


def export(model: Any, heads: Mapping[str, Any], folder: Path) -> None:
    """From transformers' `T5ForConditionalGeneration`. Each head scores the pieces given."""
    reach = model.config.relative_attention_max_distance
    attentions = (stack.block[0].layer[0].SelfAttention for stack in (model.encoder, model.decoder))
    # Each head's bias by distance, from `reach` pieces back to as many ahead.
    encoder, decoder = (
        _array(a.compute_bias(reach + 1, 2 * reach + 1))[0, :, -1] for a in attentions
    )
    np.savez(folder / "tables.npz", encoder=encoder, decoder=decoder, **heads)
    np.save(folder / "embeddings.npy", _array(model.shared.weight))
    _encoder(model, folder / "encoder")
    _decoder(model, folder / "decoder")
    for name, pieces in heads.items():
        _head(model, pieces, folder / name)


def _encoder(model: Any, path: Path) -> None:
    graph, x = _Graph(model.config), "vectors"
    for block in model.encoder.block:
        own, forward = block.layer
        attention = own.SelfAttention
        projected = graph.products(
            graph.norm(x, own.layer_norm), attention.q, attention.k, attention.v
        )
        laid_out = (graph.op("Gather", rows, "slots") for rows in projected)
        (mixed,) = graph.attend(*laid_out, "bias")
        x = graph.add(x, graph.op("Gather", graph.rows(mixed), "places"), attention.o)
        x = graph.feed_forward(x, forward)
    readers = [block.layer[1].EncDecAttention for block in model.decoder.block]
    matrices = (matrix for reader in readers for matrix in (reader.k, reader.v))
    memory = graph.products(graph.norm(x, model.encoder.final_layer_norm), *matrices)
    outputs = [graph.heads(graph.op("Gather", rows, "slots")) for rows in memory]
    inputs = {"vectors": _FLOAT, "bias": _FLOAT, "slots": _INT, "places": _INT}
    graph.save(path, inputs, dict.fromkeys(outputs, _FLOAT))


def _decoder(model: Any, path: Path) -> None:
    graph, x = _Graph(model.config), "vectors"
    past, memory, present = [], [], []
    for i, block in enumerate(model.decoder.block):
        own, cross, forward = block.layer
        past += [f"past.{2 * i}", f"past.{2 * i + 1}"]
        memory += [f"memory.{2 * i}", f"memory.{2 * i + 1}"]
        attention = own.SelfAttention
        projected = graph.products(
            graph.norm(x, own.layer_norm), attention.q, attention.k, attention.v
        )
        steps = (graph.op("Unsqueeze", rows, np.array([1])) for rows in projected)
        inherited = (graph.op("Gather", name, "parents") for name in past[-2:])
        mixed, *seen = graph.attend(*steps, "bias", *inherited)
        present += seen
        x = graph.add(x, graph.rows(mixed), attention.o)

        attention = cross.EncDecAttention
        (queries,) = graph.products(graph.norm(x, cross.layer_norm), attention.q)
        queries = graph.heads(graph.op("Gather", queries, "slots"))
        (mixed,) = graph.attend(queries, *memory[-2:], "padding")
        mixed = graph.rows(graph.op("Transpose", mixed, perm=[0, 2, 1, 3]))
        x = graph.add(x, graph.op("Gather", mixed, "places"), attention.o)
        x = graph.feed_forward(x, forward)
    x = graph.norm(x, model.decoder.final_layer_norm)
    if model.config.scale_decoder_outputs:
        x = graph.op("Mul", x, np.float32(model.config.d_model**-0.5))
    inputs = dict.fromkeys(["vectors", "bias", "padding", *past, *memory], _FLOAT)
    inputs |= dict.fromkeys(["slots", "places", "parents"], _INT)
    graph.save(path, inputs, dict.fromkeys([x, *present], _FLOAT))


def _head(model: Any, pieces: Any, path: Path) -> None:
    """The `count` likeliest of its own pieces, and of `more` that a row has not `closed`."""
    graph = _Graph(model.config)
    # The columns differ widely in size. Evened out, they leave a quarter of the rounding error.
    matrix = model.lm_head.weight[pieces]
    peaks = matrix.abs().amax(dim=0)
    evened = graph.op("Mul", "vectors", _array(peaks))
    own = graph.products(evened, SimpleNamespace(weight=matrix / peaks))
    more = graph.op("Add", graph.op("MatMul", "vectors", "more"), "closed")
    scores = graph.op("LogSoftmax", graph.op("Concat", *own, more, axis=1))
    best, places = graph.ops(2, "TopK", scores, "count")
    inputs = {"vectors": _FLOAT, "more": _FLOAT, "closed": _FLOAT, "count": _INT}
    graph.save(path, inputs, {best: _FLOAT, places: _INT})


class _Graph:
    """Each method adds nodes, and gives the names of their results."""

    def __init__(self, config: Any) -> None:
        self._config = config
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: Any, **options: Any) -> str:
        return self.ops(1, kind, *inputs, **options)[0]

    def ops(self, count: int, kind: str, *inputs: Any, **options: Any) -> list[str]:
        """An input that is no name is a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"{kind}.{len(self._nodes)}.{i}" for i in range(count)]
        self._nodes.append(helper.make_node(kind, names, outputs, **options))
        return outputs

    def norm(self, x: str, layer: Any) -> str:
        return self.op("RMSNormalization", x, _array(layer.weight), epsilon=layer.variance_epsilon)

    def products(self, x: str, *layers: Any, rectify: bool = False) -> list[str]:
        """`x` times each layer's matrix. To `rectify` it, its quantised range starts at zero."""
        peak = self.op("ReduceMax", x if rectify else self.op("Abs", x), np.array([-1]))
        peak = self.op("Max", peak, np.float32(1e-9))
        step, zero = np.float32(1 / (255 if rectify else 127)), np.uint8(0 if rectify else 128)
        levels = self.op("QuantizeLinear", self.op("Div", x, peak), step, zero)
        results = []
        for layer in layers:
            matrix = _array(layer.weight).T
            steps = np.abs(matrix).max(axis=0).clip(1e-9) / _WEIGHT_PEAK
            inputs = levels, (matrix / steps).round().astype(np.int8), step, steps, zero
            product = self.op("MatMulIntegerToFloat", *inputs, domain="com.microsoft")
            results.append(self.op("Mul", product, peak))
        return results

    def add(self, x: str, rows: str, layer: Any, rectify: bool = False) -> str:
        return self.op("Add", x, *self.products(rows, layer, rectify=rectify))

    def feed_forward(self, x: str, layer: Any) -> str:
        dense, normed = layer.DenseReluDense, self.norm(x, layer.layer_norm)
        if not self._config.is_gated_act:
            (widened,) = self.products(normed, dense.wi)
            return self.add(x, widened, dense.wo, rectify=True)
        gate, values = self.products(normed, dense.wi_0, dense.wi_1)
        gated = self.op("Mul", self.op("Gelu", gate, approximate="tanh"), values)
        return self.add(x, gated, dense.wo)

    def attend(self, *inputs: str) -> list[str]:
        """From queries, keys, values and a bias. Past keys and values come back extended."""
        heads = self._config.num_heads
        options = {"q_num_heads": heads, "kv_num_heads": heads, "scale": 1.0}
        return self.ops(3 if len(inputs) > 4 else 1, "Attention", *inputs, **options)

    def heads(self, x: str) -> str:
        """From (sentences, slots, width) to (sentences, heads, slots, width of a head)."""
        split = self.op("Reshape", x, np.array([0, 0, self._config.num_heads, -1]))
        return self.op("Transpose", split, perm=[0, 2, 1, 3])

    def rows(self, x: str) -> str:
        return self.op("Reshape", x, np.array([-1, self._config.num_heads * self._config.d_kv]))

    def save(self, path: Path, inputs: Mapping[str, int], outputs: Mapping[str, int]) -> None:
        given, made = (
            [helper.make_tensor_value_info(name, kind, None) for name, kind in end.items()]
            for end in (inputs, outputs)
        )
        graph = helper.make_graph(self._nodes, path.name, given, made, self._constants)
        sets = helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1)
        model = helper.make_model(graph, opset_imports=sets, ir_version=11)
        onnx.save(model, f"{path}.onnx", save_as_external_data=True, location=f"{path.name}.bin")

    def _constant(self, value: Any) -> str:
        name = f"constant.{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def _array(tensor: Any) -> Any:
    return tensor.detach().numpy()
