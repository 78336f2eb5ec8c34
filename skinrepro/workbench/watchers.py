"""Follow a training as it goes: curves that grow in a notebook, and a log for TensorBoard."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd
from IPython.display import display, update_display

from skinrepro.report.style import captioned, rendered
from skinrepro.report.trainings import curves_chart
from skinrepro.support.errors import UsageError

History = list[dict[str, float]]  # a row for each finished epoch


class LiveCurves:
    """One chart in a notebook's output, which is drawn again after every epoch.

    Args:
        network: The chart's title.
        caption: Says what the network is trained on.
    """

    def __init__(self, network: str, caption: str) -> None:
        self._network = network
        self._caption = caption
        self._curves: dict[str, pd.DataFrame] = {}
        self._display_id = uuid4().hex

    def __call__(self, name: str, history: History) -> None:
        show: Any = update_display if self._curves else display
        self._curves[name] = pd.DataFrame(history)
        figure = captioned(curves_chart({self._network: self._curves}), self._caption)
        show(
            {"image/png": rendered(figure, "png"), "text/plain": "Learning curves"},
            raw=True,
            display_id=self._display_id,
        )


class TensorBoardLog:
    """Writes each training's losses and validation score by epoch.

    Args:
        folder: The folder for `tensorboard --logdir`. Each training gets a subfolder.
    """

    def __init__(self, folder: Path) -> None:
        if find_spec("tensorboard") is None:
            raise UsageError("A TensorBoard log needs `pip install tensorboard`, or the kit's extra of that name.")
        self._folder = folder
        self._writers: dict[str, Any] = {}
        self._epochs_written: dict[str, int] = {}

    def __call__(self, name: str, history: History) -> None:
        from torch.utils.tensorboard import SummaryWriter

        if name not in self._writers:  # the whole history follows, so TensorBoard is told to drop an earlier one
            self._writers[name] = SummaryWriter(str(self._folder / name), purge_step=0)
        writer = self._writers[name]
        for row in history[self._epochs_written.get(name, 0) :]:
            for quantity, value in row.items():
                if quantity != "epoch":
                    writer.add_scalar(quantity, value, global_step=int(row["epoch"]))
        writer.flush()
        self._epochs_written[name] = len(history)

    def close(self) -> None:
        """End the writers' threads."""
        for writer in self._writers.values():
            writer.close()
