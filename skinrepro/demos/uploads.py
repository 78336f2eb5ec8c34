"""Photographs from the reader's computer. They stay in the kernel's memory, where every panel can use them."""

import itertools
import math
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from skinrepro.demos.panel import Panel
from skinrepro.demos.scenes import Scene, dataset_ids, scene_named, scene_of_photograph
from skinrepro.demos.view import View
from skinrepro.imaging.decoding import read_reduced
from skinrepro.support.errors import InputError

LIMIT_MB = 50
_MB = 2**20
_KEPT_SIDE_PX = 1024  # no demo reads more


class UploadButton(anywidget.AnyWidget):
    """A button that sends a file in pieces. Jupyter's own sends one message, which the server drops above 10 MB.

    Args:
        receive: Is given the file's name and content.
        fail: Is given the error, if the file is refused or `receive` raises.
    """

    _esm = Path(__file__).with_name("upload.js").read_text(encoding="utf-8")
    label = traitlets.Unicode(f"Your photograph (up to {LIMIT_MB} MB)").tag(sync=True)
    limit_bytes = traitlets.Int(LIMIT_MB * _MB).tag(sync=True)
    piece_bytes = traitlets.Int(_MB).tag(sync=True)

    def __init__(self, receive: Callable[[str, bytes], None], fail: Callable[[Exception], None]) -> None:
        super().__init__()
        self._receive = receive
        self._fail = fail
        self._content = bytearray()
        self.on_msg(lambda _widget, about, buffers: self.take_piece(**about, piece=b"".join(buffers)))

    def take_piece(self, name: str, size: int, start: int, piece: bytes) -> None:
        """Take the bytes from `start` on of a file of `size` bytes. The last piece completes it."""
        if size > self.limit_bytes:
            self._fail(InputError(f"{name} has {math.ceil(size / _MB)} MB; the limit is {LIMIT_MB} MB. Shrink it."))
            return
        self._content[start:] = piece
        if len(self._content) < size:
            return
        content = bytes(self._content)
        self._content.clear()
        try:
            self._receive(name, content)
        except Exception as error:  # as in `Panel.redraw`, Jupyter would only log it
            self._fail(error)


def _uploaded_scene(name: str, content: bytes) -> Scene:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"upload{Path(name).suffix}"
        path.write_bytes(content)
        try:
            photograph, _ = read_reduced(path, _KEPT_SIDE_PX)
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None
    return scene_of_photograph(photograph, name)


class Album:
    """The photographs that have been uploaded, and the menus that offer them."""

    def __init__(self) -> None:
        self.scenes: dict[str, Scene] = {}
        self._menus: list[tuple[Panel, str]] = []

    def add(self, name: str, content: bytes) -> str:
        """Offer a picture file in every menu, and return its entry: its name, with a number if that is taken."""
        taken = {entry for panel, menu in self._menus for entry in panel.controls[menu].options}
        entries = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
        entry = next(entry for entry in entries if entry not in taken)
        self.scenes[entry] = _uploaded_scene(name, content)
        for panel, menu in self._menus:
            panel.offer(menu, entry)
        return entry

    def panel(
        self, draw: Callable[..., View], menus: dict[str, list[str]], controls: dict[str, Any], data: str = ""
    ) -> Panel:
        """A panel whose first controls choose images, each with a button to upload one.

        Args:
            draw: Takes a `Scene` for each menu and the value of each control, by name.
            menus: The phantoms that each menu begins with, by the menu's name.
            controls: The further controls.
            data: A dataset's folder, to offer some of its images as well.
        """

        def draw_scenes(**values: Any) -> View:
            for menu in menus:
                entry = values[menu]
                values[menu] = self.scenes[entry] if entry in self.scenes else scene_named(entry, data)
            return draw(**values)

        def button_for(menu: str) -> UploadButton:
            def choose(name: str, content: bytes) -> None:
                panel.controls[menu].value = self.add(name, content)

            return UploadButton(choose, lambda error: panel.show_failure(error))

        offered = {menu: [*phantoms, *dataset_ids(data), *self.scenes] for menu, phantoms in menus.items()}
        panel = Panel(draw_scenes, offered | controls, beside={menu: button_for(menu) for menu in menus})
        self._menus += [(panel, menu) for menu in menus]
        return panel


ALBUM = Album()  # one for the whole notebook
