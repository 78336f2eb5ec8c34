"""The shipped networks of `two-stage`, set up so that a chapter can call their parts one by one."""

from typing import cast

import numpy as np
from torch import Tensor

from skinrepro.imaging.sizes import Size, resize
from skinrepro.learning import weights
from skinrepro.learning.device import CPU, as_batch
from skinrepro.learning.network import Network
from skinrepro.learning.settings import NetworkSettings
from skinrepro.methods import SHIPPED_FILES
from skinrepro.two_stage.detector import Detector
from skinrepro.two_stage.settings import DetectorSettings, SkinNetSettings
from skinrepro.two_stage.skinnet import SkinNet

INPUT_SIZE = (256, 192)  # of the images that both shipped networks were trained on
DETECTOR_SIZE = DetectorSettings().size  # the detector stretches them to the paper's 512×512


def _shipped(name: str, kind: type[NetworkSettings]) -> Network:
    """On the CPU and without gradients, so that whatever it puts out can be drawn as it is."""
    return weights.load(SHIPPED_FILES[name], kind).to(CPU).requires_grad_(False)


def shipped_detector() -> Detector:
    """The paper's Faster R-CNN, as trained on ISIC 2017."""
    return cast(Detector, _shipped("detector", DetectorSettings))


def shipped_skinnet() -> SkinNet:
    """The paper's SkinNet, as trained on ISIC 2017's lesions in their true boxes."""
    return cast(SkinNet, _shipped("skinnet-crops", SkinNetSettings))


def batch_of(pixels: np.ndarray, size: Size = INPUT_SIZE) -> Tensor:
    """An image or a mask as the networks take it: a batch of one (1, C, height, width), of floats from 0 to 1."""
    return as_batch(resize(pixels, size)[None], CPU)
