"""Training: one step beside the same network written plainly, and the time to a given score beside a U-Net."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torchvision import ops

from benchmarks import peers
from benchmarks.inputs import Inputs
from benchmarks.timing import Row, race
from skinrepro.data.cache import stack
from skinrepro.data.layouts import open_dataset
from skinrepro.imaging.stacks import Stack
from skinrepro.learning import weights
from skinrepro.learning.device import seeded
from skinrepro.learning.loop import Trainer, validate
from skinrepro.learning.network import Network
from skinrepro.learning.settings import NetworkSettings
from skinrepro.runs.profiles import PROFILES
from skinrepro.support.parallel import progress
from skinrepro.two_stage.detector import Detector
from skinrepro.two_stage.rcnn import CROP_SIDE

TARGET_JI = 0.775
_BATCH = 16
_SIZE = (256, 192)

Step = Callable[[np.ndarray, np.ndarray, float], object]  # images, masks, and how much of the training is done


def _torchvision_roi_pool(features: Tensor, cells: Tensor) -> Tensor:
    crops = ops.roi_align(features, list(cells), CROP_SIDE, sampling_ratio=1, aligned=True)
    return F.max_pool2d(crops, 2)


def _in_usual_order(_layer: nn.Module, inputs: tuple[Tensor]) -> Tensor:
    return inputs[0].contiguous()


def _plain_trainer(settings: NetworkSettings) -> Trainer:
    """In fp32 and torch's usual memory order, with torchvision's RoI pooling."""
    network = weights.build(settings).to(memory_format=torch.contiguous_format)
    if isinstance(network, Detector):
        network.rcnn.roi_pool = _torchvision_roi_pool
        first_layers = network.base
    else:
        first_layers = network.down[0]
    first_layers.register_forward_pre_hook(_in_usual_order)
    return Trainer(network, torch.float32)


def _finished_step(trainer: Trainer, data: Stack, done: float) -> list[float]:
    """A step, with its losses read, so that a GPU has really finished it."""
    return [loss.item() for loss in trainer.step(data.images, data.masks, done).values()]


def training_steps(inputs: Inputs) -> Iterator[Row]:
    """One step of the published detector and SkinNet, at the sizes of the `cpu` and the `paper` profile."""
    for profile, count in ((PROFILES["cpu"], 8), (PROFILES["paper"], 2)):
        data = stack((inputs.samples * count)[:count], profile.size)
        for name in ("detector", "skinnet"):
            settings = profile.networks[name]
            ours = partial(_finished_step, Trainer(weights.build(settings)), data)
            plain = partial(_finished_step, _plain_trainer(settings), data)
            width, height = settings.size
            size = f"{width}×{height}, {count} images"
            yield race(f"training step, {name}", size, [0.5] * 3, ours, "the same in plain fp32", plain)


def _until_target(network: Network, step: Step, epochs: int, data: Stack, held_out: Stack) -> tuple[float, list[float]]:
    """The seconds of training until an epoch ends at the target, or NaN if none does; and the scores on the way."""
    rng = np.random.default_rng(0)
    per_epoch = len(data) // _BATCH
    seconds = 0.0
    scores = []
    for epoch in progress(range(epochs), "epochs"):
        started = time.perf_counter()
        order = rng.permutation(len(data))[: _BATCH * per_epoch]
        for place, chosen in enumerate(order.reshape(per_epoch, _BATCH)):
            done = (epoch + (place + 0.5) / per_epoch) / epochs
            step(data.images[chosen], data.masks[chosen], done)
        seconds += time.perf_counter() - started
        scores.append(validate(network, held_out))
        if scores[-1] >= TARGET_JI:
            return seconds, scores
    return np.nan, scores


def _unet(epochs: int, images: int) -> tuple[Network, Step]:
    unet = peers.UNetRecipe(steps=epochs * (images // _BATCH))
    return unet, unet.step


def _compact(epochs: int, _images: int) -> tuple[Network, Step]:
    network = weights.build(PROFILES["cpu"].networks["compact-base"].with_epochs(epochs))
    network.load_pretrained()
    return network, Trainer(network).step


def learning(inputs: Inputs) -> Iterator[Row]:
    """Each network with its usual schedule and with a short one; the ratios are to the U-Net's usual one.

    Needs --train-on, and the hub for both ImageNet backbones. It takes about half an hour on two cores.
    """
    if not inputs.train_on:
        return
    dataset = open_dataset(inputs.train_on)
    training = stack(dataset.split("train"), _SIZE)
    validation = stack(dataset.split("validation"), _SIZE)
    times = []
    for name, start, schedules in (("ResNet-34 U-Net", _unet, (12, 3)), ("compact model", _compact, (30, 3))):
        for epochs in schedules:
            with seeded(0):
                network, step = start(epochs, len(training))
                seconds, scores = _until_target(network, step, epochs, training, validation)
            times.append(seconds)
            yield {
                "network": name,
                "epochs planned": epochs,
                f"seconds to a validation JI of {TARGET_JI}": seconds,
                "ratio": times[0] / seconds,
                "JI by epoch": " ".join(f"{score:.3f}" for score in scores),
            }
