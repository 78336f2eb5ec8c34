"""Vesal's Fig. 1, labelled with the shapes that pass through the real model."""

import torch
from matplotlib.figure import Figure

from skinrepro.report.style import COLOURS, panels
from skinrepro.two_stage.detector import Detector
from skinrepro.two_stage.rcnn import bilinear_crops
from skinrepro.two_stage.settings import DetectorSettings


@torch.inference_mode()
def _rows(settings: DetectorSettings) -> dict[str, list[tuple[str, str]]]:
    model, shapes = Detector(settings).eval(), {}

    def shape(tensor: torch.Tensor) -> str:
        return "×".join(map(str, [*tensor.shape[2:], tensor.shape[1]]))

    for name, module in model.named_modules():
        module.register_forward_hook(lambda _, inputs, output, name=name: shapes.update({name: (inputs, output)}))
    images = torch.zeros(1, 3, *settings.size[::-1])
    model(images)
    crops = bilinear_crops(shapes["base"][1], torch.tensor([[[0.0, 0, 1, 1]]]))
    stages = [(f"stage {n}", shape(shapes[f"base.layer{n}"][1])) for n in range(1, settings.base_stages + 1)]
    return {
        "Base network": [("image", shape(images)), ("stem", shape(shapes["base.maxpool"][1])), *stages],
        "Region proposal network (reads the last stage)": [
            ("3×3 patches", shape(shapes["rpn.conv"][1])),
            ("1×1 maps", shape(shapes["rpn.maps"][1])),
            ("anchors", f"{len(model.rpn.anchors)} × (score, box)"),
            ("proposals", f"the best {settings.proposals}"),
        ],
        "RCNN (reads each proposal from the last stage)": [
            ("bilinear crop", shape(crops)),
            ("2×2 max-pool", shape(shapes["rcnn.stages"][0][0])),
            ("rest of ResNet-50", shape(shapes["rcnn.stages"][1])),
            ("class and box", "2 + 4"),
            ("NMS", f"IoU {settings.nms_iou}"),
        ],
    }


def detector_diagram() -> Figure:
    figure, (ax,) = panels(size=(9, 3.4))
    for y, (title, blocks) in enumerate(_rows(DetectorSettings()).items()):
        ax.text(-0.42, y - 0.36, title, weight="bold", color=COLOURS[y])
        for x, (name, shape) in enumerate(blocks):
            frame = {
                "boxstyle": "round,pad=0.5",
                "facecolor": "white",
                "edgecolor": COLOURS[y],
                "linewidth": 1.5,
            }
            ax.text(x, y, f"{name}\n{shape}", ha="center", va="center", bbox=frame)
            if x:
                ax.annotate("", (x - 0.4, y), (x - 0.6, y), arrowprops={"arrowstyle": "->"})
    ax.set(xlim=(-0.5, 4.5), ylim=(2.4, -0.6))
    ax.axis("off")
    return figure
