"""What the report needs to know about one table or figure."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Item:
    kind: Literal["table", "chart", "picture"]
    title: str
    make: Callable  # of the results; a picture's of samples and the run
    note: str
    needs: str = ""  # an optional table of results, and how to get it
    otherwise: str = ""
