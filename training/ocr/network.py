"""The quick recogniser's network, in torch and as an ONNX graph."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from onnx import NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from pdfio.scan.recogniser_graph import LINE_HEIGHT

# Each column of the last layer gives this many steps, so that a narrow letter can be told from its double.
_STEPS_A_COLUMN = 2


class Shape(NamedTuple):
    """A convolution. One that keeps the shape of its input is added to that input."""

    channels: int
    kernel: tuple[int, int]
    stride: tuple[int, int] = (1, 1)
    padding: tuple[int, int] = (0, 0)
    dilation: tuple[int, int] = (1, 1)


_SHAPES = (
    Shape(32, (4, 4), (2, 2), (1, 1)),
    Shape(48, (3, 3), (2, 2), (1, 1)),
    Shape(64, (3, 3), (2, 1), (1, 1)),
    Shape(192, (3, 4), (1, 2), (0, 1)),
    Shape(192, (1, 3), padding=(0, 1)),
    Shape(192, (1, 3), padding=(0, 2), dilation=(1, 2)),
    Shape(192, (1, 1)),
)


class Layer(nn.Module):
    """Its weights are kept as a matrix, which is what the Muon optimiser takes."""

    def __init__(self, inputs: int, shape: Shape) -> None:
        super().__init__()
        self.shape, self.is_added = shape, inputs == shape.channels
        self.matrix = nn.Parameter(nn.init.orthogonal_(torch.empty(shape.channels, inputs * math.prod(shape.kernel))))
        self.norm = nn.BatchNorm2d(shape.channels)

    @property
    def kernels(self) -> Tensor:
        return self.matrix.view(self.shape.channels, *self.shape.kernel, -1).permute(0, 3, 1, 2)

    def forward(self, source: Tensor) -> Tensor:
        result = self.norm(functional.conv2d(source, self.kernels, None, *self.shape[2:])).relu_()
        return source + result if self.is_added else result


class Network(nn.Module):
    """From ink, 0 for paper and 1 for black, to each step's logits."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        inputs = (1, *(shape.channels for shape in _SHAPES[:-1]))
        self.layers = nn.Sequential(*map(Layer, inputs, _SHAPES))
        self.classes, self.output = classes, nn.Linear(_SHAPES[-1].channels, _STEPS_A_COLUMN * classes)

    def forward(self, ink: Tensor) -> Tensor:
        return self.output(self.layers(ink).permute(0, 2, 3, 1)).view(len(ink), -1, self.classes)


@torch.no_grad()
def as_graph(network: Network, characters: Sequence[str]) -> bytes:
    """It takes one strip of grey pixels, and gives each step's probabilities. Weights are stored in half precision."""
    nodes, stored = list[NodeProto](), list[TensorProto]()

    def node(kind: str, *inputs: str, **settings: object) -> str:
        nodes.append(helper.make_node(kind, inputs, [f"value{len(nodes)}"], None, None, None, None, **settings))
        return nodes[-1].output[0]

    def constant(value: np.ndarray) -> str:
        stored.append(numpy_helper.from_array(value, f"constant{len(stored)}"))
        return stored[-1].name

    def weights(value: Tensor) -> str:
        return node("Cast", constant(value.half().numpy()), to=TensorProto.FLOAT)

    white = weights(torch.tensor(255))
    pixels = node("Cast", node("Unsqueeze", "strip", constant(np.array([0, 1]))), to=TensorProto.FLOAT)
    value = node("Div", node("Sub", white, pixels), white)
    for layer in network.layers:
        assert isinstance(layer, Layer)
        norm, (_, _, stride, padding, dilation) = layer.norm, layer.shape
        assert norm.running_mean is not None and norm.running_var is not None
        fused = nn.utils.fuse_conv_bn_weights(
            layer.kernels, None, norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
        )
        result = node("Conv", value, *map(weights, fused), strides=stride, pads=padding * 2, dilations=dilation)
        value = node("Add", value, node("Relu", result)) if layer.is_added else node("Relu", result)
    columns = node("Squeeze", value, constant(np.array([0, 2])))
    logits = node("Gemm", columns, weights(network.output.weight.T), weights(network.output.bias), transA=1)
    steps = node("Softmax", node("Reshape", logits, constant(np.array([-1, network.classes]))))
    graph = helper.make_graph(
        nodes,
        "quick recogniser",
        [helper.make_tensor_value_info("strip", TensorProto.UINT8, [LINE_HEIGHT, "width"])],
        [helper.make_tensor_value_info(steps, TensorProto.FLOAT, ["steps", network.classes])],
        stored,
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, {"character": "\n".join(characters)})
    return model.SerializeToString()
