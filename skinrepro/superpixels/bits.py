"""Visit the few pixels that differ between two rows of labels, without a branch for every pixel.

The compiled loops first note the differences in a 64-bit word, one bit a pixel, and then visit its set bits:

    changed = differences(old, new)
    while changed:
        pixel = lowest_bit(changed)
        changed = without_lowest_bit(changed)
"""

from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic

WORD = 64


@njit(cache=True, nogil=True, inline="always")
def differences(first: np.ndarray, second: np.ndarray) -> np.uint64:
    """A word whose bit n is set where `first[n] != second[n]`. `first` has at most 64 entries."""
    word = np.uint64(0)
    for n in range(len(first)):
        word |= np.uint64(first[n] != second[n]) << np.uint64(n)
    return word


@intrinsic
def _count_trailing_zeros(_typing_context: Any, _word: Any) -> Any:
    """LLVM's instruction of that name, which Numba's public functions do not offer."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        zero_is_undefined = context.get_constant(types.boolean, False)
        return builder.cttz(arguments[0], zero_is_undefined)

    return types.int64(types.uint64), emit


@njit(cache=True, nogil=True, inline="always")
def lowest_bit(word: np.uint64) -> int:
    """The position, from 0 to 63, of the lowest bit that is set."""
    return _count_trailing_zeros(word)  # type: ignore[call-arg]  # Numba supplies the typing context


@njit(cache=True, nogil=True, inline="always")
def without_lowest_bit(word: np.uint64) -> np.uint64:
    """The word with its lowest set bit cleared."""
    return word & (word - np.uint64(1))
