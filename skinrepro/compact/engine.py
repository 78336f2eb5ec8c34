"""Run the student through OpenCV, which needs no torch and starts at once."""

import threading
from base64 import b64decode
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypedDict

import cv2
import numpy as np

from skinrepro.compact.settings import FOREIGN, PRESENCE, QUALITY
from skinrepro.imaging.sizes import Size, resize, size_of

OUTPUTS = ["logits", "judgement", "strangeness"]  # those of `Student.look`
_LONGEST_SHAPE = 2  # long side over short side; a longer picture is padded, because squeezing would deform it
_MOST_COPIES = 8  # of the network, of which each thread needs its own


class Graph(TypedDict):
    """An ONNX file without its tensors' numbers, as `exporting.py` writes it. The bytes are in base 64."""

    operations: str
    headings: dict[str, str]  # by the tensor's name: the bytes before its numbers
    turned: list[str]  # the matrices that go in transposed


def onnx_file(graph: Graph, tensors: Mapping[str, np.ndarray]) -> bytes:
    """The whole ONNX file. It takes an RGB image (1, 3, H, W) from 0 to 1, and gives the `OUTPUTS`."""
    parts: list[bytes | memoryview] = [b64decode(graph["operations"])]
    for name, heading in graph["headings"].items():
        tensor = tensors[name].T if name in graph["turned"] else tensors[name]
        parts += [b64decode(heading), np.ascontiguousarray(tensor, "<f4").data]
    return b"".join(parts)


@dataclass(frozen=True)
class Look:
    """What the student says of one picture.

    Attributes:
        logits: (2, h, w): of the default outline and the tight one. They cover the picture, whatever their shape.
        presence: The logit that there is a lesion.
        quality: The logit of the default outline's Jaccard index, as the student guesses it.
        foreign: The logit that the picture is not of skin.
        strangeness: How far the picture lies from the training pictures, which score about 1.
    """

    logits: np.ndarray
    presence: float
    quality: float
    foreign: float
    strangeness: float


class Engine:
    """The student, ready to look at pictures from any number of threads.

    Args:
        file: Gives the ONNX file. It is asked again for each copy, so that its bytes need not be kept.
        size: Of the network's input.
    """

    def __init__(self, file: Callable[[], bytes], size: Size) -> None:
        self._file = file
        self.size = size
        self._idle = [self._copy()]
        self._free = threading.Semaphore(_MOST_COPIES)

    def _copy(self) -> cv2.dnn.Net:
        return cv2.dnn.readNetFromONNX(np.frombuffer(self._file(), np.uint8))

    @contextmanager
    def _borrowed(self) -> Iterator[cv2.dnn.Net]:
        with self._free:
            try:
                network = self._idle.pop()
            except IndexError:
                network = self._copy()
            try:
                yield network
            finally:
                self._idle.append(network)

    def _fitted(self, image: np.ndarray) -> tuple[np.ndarray, int]:
        """A picture that is no higher than wide at the network's size, and how many of the rows it fills."""
        width, height = self.size
        shape = image.shape[1] / image.shape[0]
        rows = max(round(height * min(_LONGEST_SHAPE / shape, 1)), 1)
        small = resize(image, (width, rows))
        return cv2.copyMakeBorder(small, 0, height - rows, 0, 0, cv2.BORDER_REPLICATE), rows

    def look(self, image: np.ndarray) -> Look:
        """Show the network one RGB uint8 image (H, W, 3) of any size."""
        width, height = size_of(image)
        is_upright = height > width  # the network learnt from pictures that lie on their side
        small, rows = self._fitted(cv2.transpose(image) if is_upright else image)
        with self._borrowed() as network:
            network.setInput(cv2.dnn.blobFromImage(small, 1 / 255))
            logits, judgement, strangeness = (output[0].copy() for output in network.forward(OUTPUTS))
        logits = logits[:, :rows]
        return Look(
            logits=logits.swapaxes(1, 2) if is_upright else logits,
            presence=float(judgement[PRESENCE]),
            quality=float(judgement[QUALITY]),
            foreign=float(judgement[FOREIGN]),
            strangeness=strangeness.item(),
        )
