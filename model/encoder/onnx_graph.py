"""A BERT encoder's weights as an ONNX graph with 8-bit matrix products.

The graph is written directly in ONNX Runtime's fused operators, which takes a fraction of a second and no torch.
The table of word vectors stays outside it: ONNX Runtime would copy those 47 MB several times at every start.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from pdfio.backends.onnx import quantised


class _Graph:
    def __init__(self, weights: dict[str, NDArray[Any]], epsilon: float) -> None:
        self.weights, self.epsilon = weights, epsilon
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], domain: str = "com.microsoft", **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, value := f"constant{len(self.constants)}"))
            names.append(value)
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def weight(self, *names: str) -> NDArray[np.float32]:
        return np.concatenate([self.weights[name] for name in names]).astype(np.float32)

    def linear(self, value: str, *layers: str) -> str:
        matrix = self.weight(*(f"{layer}.weight" for layer in layers)).T
        bias = self.weight(*(f"{layer}.bias" for layer in layers))
        return self.add("DynamicQuantizeMatMul", value, *quantised(matrix), "", bias)

    def normalise(self, value: str, residual: str, layer: str) -> str:
        gain, bias = self.weight(f"{layer}.LayerNorm.weight"), self.weight(f"{layer}.LayerNorm.bias")
        return self.add("SkipLayerNormalization", value, residual, gain, bias, epsilon=self.epsilon)


def quantised_graph(folder: Path, layers: int | None) -> bytes:
    """From `words` (a vector for each token), `positions` and `lengths` (of the texts) to every token's state."""
    config = json.loads((folder / "config.json").read_bytes())
    graph = _Graph(load_file(folder / "model.safetensors"), config["layer_norm_eps"])
    places = graph.weight("embeddings.position_embeddings.weight")
    places += graph.weight("embeddings.token_type_embeddings.weight")[0]
    state = graph.normalise(
        "words",
        graph.add("Gather", places, "positions", domain=""),
        "embeddings",
    )
    for number in range(layers or config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        projected = [graph.linear(state, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = graph.add("MultiHeadAttention", *projected, "", "lengths", num_heads=config["num_attention_heads"])
        attended = graph.linear(attended, f"{layer}.attention.output.dense")
        state = graph.normalise(attended, state, f"{layer}.attention.output")
        inner = graph.add("Gelu", graph.linear(state, f"{layer}.intermediate.dense"))
        state = graph.normalise(graph.linear(inner, f"{layer}.output.dense"), state, f"{layer}.output")
    shapes = {"positions": ["texts", "tokens"], "lengths": ["texts"]}
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT32, shape) for name, shape in shapes.items()]
    inputs.append(helper.make_tensor_value_info("words", TensorProto.FLOAT, ["texts", "tokens", config["hidden_size"]]))
    output = helper.make_tensor_value_info(state, TensorProto.FLOAT, None)
    return helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=9,
    ).SerializeToString()
