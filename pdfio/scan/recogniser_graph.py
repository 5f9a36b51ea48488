"""PP-OCRv6's recogniser, rewritten in memory to read Latin text in about a quarter of the time."""

import unicodedata
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, load, numpy_helper

from pdfio.backends.onnx import quantised

LINE_HEIGHT = 24

_CHANNEL_MIXER = ["Conv", "Add", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add"]
_RUNTIME = "com.microsoft"

_Weights = dict[str, NDArray[Any]]


def latin_graph(path: Path) -> bytes:
    """Like the original, it lists its characters under `character`, without the blank before and the space after."""
    model = load(path)
    characters = {entry.key: entry.value for entry in model.metadata_props}["character"]
    alphabet = ["", *characters.removesuffix("\n").split("\n"), " "]
    kept = [index for index, character in enumerate(alphabet) if _is_latin(character)]
    faster = _faster(model, kept)
    helper.set_model_props(faster, {"character": "\n".join(alphabet[index] for index in kept[1:-1])})
    return faster.SerializeToString()


def _is_latin(character: str) -> bool:
    return character <= "\xff" or character in "–—‘’“”„•…€" or unicodedata.name(character[0], "").startswith("LATIN")


def _faster(model: ModelProto, kept_classes: list[int]) -> ModelProto:
    """The same network for lines of half the height, with 8-bit products and only these output classes."""
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    nodes = _without_identities(model)
    *_, classifier, bias, _softmax = nodes
    for name in (classifier.input[1], bias.input[1]):
        weights[name] = weights[name][..., kept_classes]
    _halve_height(nodes)
    nodes = _with_quantised_mixers(nodes, weights)
    used = {name for node in nodes for name in node.input}
    graph = helper.make_graph(
        nodes,
        "recogniser",
        [helper.make_tensor_value_info(model.graph.input[0].name, TensorProto.FLOAT, [1, 3, LINE_HEIGHT, "width"])],
        [helper.make_tensor_value_info(model.graph.output[0].name, TensorProto.FLOAT, None)],
        [numpy_helper.from_array(value, name) for name, value in weights.items() if name in used],
    )
    opsets = [*model.opset_import, helper.make_opsetid(_RUNTIME, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=model.ir_version)


def _without_identities(model: ModelProto) -> list[NodeProto]:
    nodes, sources = [], dict[str, str]()
    for node in model.graph.node:
        node.input[:] = [sources.get(name, name) for name in node.input]
        if node.op_type == "Identity":
            sources[node.output[0]] = node.input[0]
        else:
            nodes.append(node)
    return nodes


def _halve_height(nodes: list[NodeProto]) -> None:
    """Three rows reach the last stage. Its first convolution spans them all, so one row goes on and is not pooled."""
    settings = [{attribute.name: attribute.ints for attribute in node.attribute} for node in nodes]
    last_reduction = [setting for setting in settings if setting.get("strides") == [2, 1]][-1]
    last_reduction["pads"][:] = [0, 1, 0, 1]
    pooling = next(setting for node, setting in zip(nodes, settings, strict=True) if node.op_type == "AveragePool")
    pooling["kernel_shape"][0] = 1


def _with_quantised_mixers(nodes: list[NodeProto], weights: _Weights) -> list[NodeProto]:
    result, index = [], 0
    while index < len(nodes):
        mixer = nodes[index : index + len(_CHANNEL_MIXER)]
        if [node.op_type for node in mixer] != _CHANNEL_MIXER:
            result.append(nodes[index])
            index += 1
            continue
        output = mixer[-1].output[0]
        rows, wide, active, narrow = (f"{output}.{step}" for step in range(4))
        result += [
            helper.make_node("Transpose", [mixer[0].input[0]], [rows], perm=[0, 2, 3, 1]),
            _quantised_product(mixer[0], mixer[1], rows, wide, weights),
            helper.make_node("Gelu", [wide], [active], domain=_RUNTIME),
            _quantised_product(mixer[-2], mixer[-1], active, narrow, weights),
            helper.make_node("Transpose", [narrow], [output], perm=[0, 3, 1, 2]),
        ]
        index += len(mixer)
    return result


def _quantised_product(
    convolution: NodeProto, bias: NodeProto, source: str, target: str, weights: _Weights
) -> NodeProto:
    matrix = weights[convolution.input[1]][:, :, 0, 0].T
    names = [f"{target}.{part}" for part in ("matrix", "scales", "bias")]
    values = (*quantised(matrix), weights[bias.input[1]].ravel())
    weights.update(zip(names, values, strict=True))
    return helper.make_node("DynamicQuantizeMatMul", [source, *names[:2], "", names[2]], [target], domain=_RUNTIME)
