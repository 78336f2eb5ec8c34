"""A user's function as a segmentation method."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from skinrepro.imaging.mask_files import as_mask
from skinrepro.imaging.outline import Outline
from skinrepro.support.errors import InputError

_ONE_AT_A_TIME = threading.RLock()  # a user's function need not be safe to call from several threads


class MethodFailed(InputError):
    """A user's function raised an error, or returned something that is no mask."""


@dataclass(frozen=True)
class OwnFunction:
    """It is given each picture whole, and its answer is taken as it is: nothing is smoothed, filled or dropped.

    Attributes:
        function: From RGB uint8 (H, W, 3) to a mask, chances from 0 to 1, or logits, of any resolution.
        name: What to call it in messages and tables.
    """

    wants_full_size: ClassVar[bool] = True

    function: Callable[[np.ndarray], Any]
    name: str

    def __call__(self, image: np.ndarray) -> Outline:
        try:
            with _ONE_AT_A_TIME:
                answer = self.function(image.copy())
            return answer if isinstance(answer, Outline) else _as_outline(np.squeeze(np.asarray(answer)), image)
        except MemoryError:
            raise
        except Exception as error:
            raise MethodFailed(f"{self.name} failed ({type(error).__name__}: {error})") from error


def _as_outline(answer: np.ndarray, image: np.ndarray) -> Outline:
    height, width = image.shape[:2]
    if answer.ndim != 2 or (answer.shape[0] - answer.shape[1]) * (height - width) < 0:
        raise ValueError(f"it returned the shape {answer.shape} for an image of {(height, width)}")
    are_chances = answer.dtype.kind == "f" and answer.min() >= 0 and answer.max() <= 1
    if are_chances and ((answer > 0) & (answer < 1)).any():
        return Outline.of(answer.astype(np.float32), tidy=False)
    return Outline(as_mask(answer).astype(np.float32))
