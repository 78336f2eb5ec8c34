"""Export the student to ONNX, the format in which OpenCV runs it.

A weights file holds each tensor once, for torch and for OpenCV alike. So the ONNX file is recorded with the tensors'
numbers cut out, and `engine.onnx_file` puts them back. That needs no ONNX library, whose import alone would take
longer than the first mask.
"""

import copy
import logging
import warnings
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager

import onnx
import torch
from torch import Tensor, nn

from skinrepro.compact.engine import OUTPUTS, Graph
from skinrepro.compact.student import Student

_OPSET = 20  # the first that has GELU as one operation
_PREFIX = "student."


class _Looking(nn.Module):
    """The exporter follows `forward`."""

    def __init__(self, student: Student) -> None:
        super().__init__()
        self.student = student

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.student.look(images)


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter comments on torch's own internals, about which a user can do nothing."""
    log = logging.getLogger("torch.onnx")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        log.setLevel(level)


def _as_onnx(student: Student) -> onnx.ModelProto:
    """Without the exporter's own optimising, the tensors keep their names and values. OpenCV optimises on loading."""
    width, height = student.settings.size
    looking = _Looking(copy.deepcopy(student).cpu().to(memory_format=torch.contiguous_format)).eval()
    example = torch.zeros(1, 3, height, width)
    with _quietly():
        program = torch.onnx.export(
            looking, (example,), output_names=OUTPUTS, opset_version=_OPSET, dynamo=True, optimize=False, verbose=False
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    graph.ClearField("value_info")  # the shapes along the way, which OpenCV works out itself
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")  # these quote the source files by their paths
    return model


def _heading(tensor: onnx.TensorProto) -> bytes:
    """The bytes that come before a tensor's numbers, in an ONNX file that holds nothing else.

    Files in this format can be joined end to end, and are then read as one.
    """
    alone = onnx.ModelProto(graph=onnx.GraphProto(initializer=[tensor]))
    return alone.SerializeToString().removesuffix(tensor.raw_data)


def _turn_in_advance(graph: onnx.GraphProto) -> list[str]:
    """Take out the transposing of weights, which OpenCV would repeat for each picture, and name those weights."""
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    turned = {}
    for node in list(graph.node):
        if node.op_type == "Transpose" and node.input[0] in tensors:
            tensors[node.input[0]].dims.reverse()
            turned[node.output[0]] = node.input[0]
            graph.node.remove(node)
    for node in graph.node:
        node.input[:] = [turned.get(name, name) for name in node.input]
    return [name.removeprefix(_PREFIX) for name in turned.values()]


def graph_of(student: Student) -> Graph:
    """The student's operations, and the heading of each of its tensors."""
    model = _as_onnx(student)
    turned = _turn_in_advance(model.graph)
    stored = {_PREFIX + name for name in student.state_dict()}
    headings = {}
    for tensor in list(model.graph.initializer):
        if tensor.name in stored:
            headings[tensor.name.removeprefix(_PREFIX)] = b64encode(_heading(tensor)).decode()
            model.graph.initializer.remove(tensor)
    return Graph(operations=b64encode(model.SerializeToString()).decode(), headings=headings, turned=turned)
