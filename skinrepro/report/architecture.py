"""Vesal's Fig. 1, labelled with the shapes that pass through the real model."""

from functools import partial

import torch
from matplotlib.figure import Figure

from skinrepro.learning.device import seeded
from skinrepro.report.style import COLOURS, panels
from skinrepro.two_stage.detector import Detector
from skinrepro.two_stage.rcnn import CLASSES, CROP_SIDE
from skinrepro.two_stage.settings import DetectorSettings

Block = tuple[str, str]  # a step's name, and the shape of what it puts out


def _shape(maps: torch.Tensor) -> str:
    _, channels, height, width = maps.shape
    return f"{height}×{width}×{channels}"


@torch.inference_mode()
def _traced(model: Detector, layers: list[str]) -> tuple[dict[str, torch.Tensor], dict[str, torch.Tensor]]:
    """What each of these layers takes in and puts out, when a blank image passes through the model."""
    inputs = {}
    outputs = {}

    def note(name: str, _layer: torch.nn.Module, taken: tuple[torch.Tensor], given: torch.Tensor) -> None:
        inputs[name] = taken[0]
        outputs[name] = given

    for name in layers:
        model.get_submodule(name).register_forward_hook(partial(note, name))
    width, height = model.settings.size
    model(torch.zeros(1, 3, height, width))
    return inputs, outputs


def _rows(settings: DetectorSettings) -> dict[str, list[Block]]:
    with seeded(0):  # building a network draws random numbers, which are the caller's otherwise
        model = Detector(settings).eval()
    stages = {f"stage {number}": f"base.layer{number}" for number in range(1, settings.base_stages + 1)}
    inputs, outputs = _traced(model, ["base", "base.maxpool", *stages.values(), "rpn.conv", "rpn.maps", "rcnn.stages"])
    channels = outputs["base"].shape[1]
    return {
        "Base network": [
            ("image", _shape(inputs["base"])),
            ("stem", _shape(outputs["base.maxpool"])),
            *((name, _shape(outputs[layer])) for name, layer in stages.items()),
        ],
        "Region proposal network (reads the last stage)": [
            ("3×3 patches", _shape(outputs["rpn.conv"])),
            ("1×1 maps", _shape(outputs["rpn.maps"])),
            ("anchors", f"{len(model.rpn.anchors)} × (score, box)"),
            ("proposals", f"the best {settings.proposals}"),
        ],
        "RCNN (reads each proposal from the last stage)": [
            ("bilinear crop", f"{CROP_SIDE}×{CROP_SIDE}×{channels}"),
            ("2×2 max-pool", _shape(inputs["rcnn.stages"])),
            ("rest of ResNet-50", _shape(outputs["rcnn.stages"])),
            ("class and box", f"{CLASSES} + 4"),
            ("NMS", f"IoU {settings.nms_iou}"),
        ],
    }


def detector_diagram() -> Figure:
    """The detector with the paper's settings: a row of boxes for each of its three parts."""
    figure, (ax,) = panels(size=(9, 3.4))
    for y, (title, blocks) in enumerate(_rows(DetectorSettings()).items()):
        ax.text(-0.42, y - 0.36, title, weight="bold", color=COLOURS[y])
        frame = {"boxstyle": "round,pad=0.5", "facecolor": "white", "edgecolor": COLOURS[y], "linewidth": 1.5}
        for x, (name, shape) in enumerate(blocks):
            ax.text(x, y, f"{name}\n{shape}", ha="center", va="center", bbox=frame)
            if x > 0:
                ax.annotate("", xy=(x - 0.4, y), xytext=(x - 0.6, y), arrowprops={"arrowstyle": "->"})
    ax.set(xlim=(-0.5, 4.5), ylim=(2.4, -0.6))
    ax.axis("off")
    return figure
