"""Training: one step beside the same network written plainly, and the time to a given score beside a U-Net."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

import numpy as np
import torch
from torchvision import ops

from benchmarks import peers
from benchmarks.inputs import Inputs
from benchmarks.timing import Row, race
from skinrepro.data.cache import stack
from skinrepro.data.layouts import open_dataset
from skinrepro.imaging.stacks import Stack
from skinrepro.learning import device, weights
from skinrepro.learning.network import Network
from skinrepro.learning.training import Trainer, validate
from skinrepro.runs.profiles import PROFILES
from skinrepro.support.parallel import progress

TARGET_JI = 0.775


@contextmanager
def _plainly(name: str) -> Iterator[None]:
    """In fp32 and torch's usual memory order, with torchvision's RoI pooling."""
    with (
        patch.object(device, "precision", lambda _: torch.float32),
        patch(f"skinrepro.two_stage.{name}.normalised", lambda images: device.normalised(images).contiguous()),
        patch(
            "skinrepro.two_stage.rcnn.bilinear_crops", lambda maps, boxes: ops.roi_align(maps, boxes, 14, 1, 1, True)
        ),
    ):
        yield


def training_steps(inputs: Inputs) -> Iterator[Row]:
    for profile, count in ((PROFILES["cpu"], 8), (PROFILES["paper"], 2)):
        data = stack((inputs.samples * count)[:count], profile.size)
        for name in ("detector", "skinnet"):
            settings = profile.networks[name]
            fast = Trainer(weights.build(settings))
            plain = Trainer(weights.build(settings).to(memory_format=torch.contiguous_format))
            ours, theirs = (partial(trainer.step, data.images, data.masks) for trainer in (fast, plain))
            size = "{}×{}, {} images".format(*settings.size, count)
            yield race(
                f"training step, {name}", size, [0.5] * 3, ours, "the same in plain fp32", _plainly(name)(theirs)
            )


def _until_target(network: Network, step: Callable, epochs: int, data: Stack, held_out: Stack) -> tuple[float, str]:
    """The seconds of training until an epoch ends at the target, and the scores on the way. NaN if none does."""
    rng, seconds, scores, batches = np.random.default_rng(0), 0.0, [], len(data) // 16
    for epoch in progress(range(epochs), "epochs"):
        started = time.perf_counter()
        for place, chosen in enumerate(rng.permutation(len(data))[: 16 * batches].reshape(-1, 16)):
            step(data.images[chosen], data.masks[chosen], (epoch + (place + 0.5) / batches) / epochs)
        seconds += time.perf_counter() - started
        scores.append(validate(network, held_out))
        if scores[-1] >= TARGET_JI:
            break
    return seconds if scores[-1] >= TARGET_JI else np.nan, " ".join(f"{score:.3f}" for score in scores)


def _unet(epochs: int, images: int) -> tuple[Network, Callable]:
    unet = peers.UNetRecipe(steps=epochs * (images // 16))
    return unet, unet.step


def _compact(epochs: int, _images: int) -> tuple[Network, Callable]:
    network = weights.build(PROFILES["cpu"].networks["compact-base"].with_epochs(epochs))
    network.load_pretrained()
    return network, Trainer(network).step


def learning(inputs: Inputs) -> Iterator[Row]:
    """Each network with its usual schedule and with a short one; the ratios are to the U-Net's usual one.

    Needs --train-on, and the hub for both ImageNet backbones. It takes about half an hour on two cores.
    """
    if not inputs.train_on:
        return
    dataset, times = open_dataset(inputs.train_on), []
    data = stack(dataset.split("train"), (256, 192)), stack(dataset.split("validation"), (256, 192))
    for name, start, schedules in (("ResNet-34 U-Net", _unet, (12, 3)), ("compact model", _compact, (30, 3))):
        for epochs in schedules:
            torch.manual_seed(0)
            seconds, scores = _until_target(*start(epochs, len(data[0])), epochs, *data)
            times.append(seconds)
            yield {
                "network": name,
                "epochs planned": epochs,
                f"seconds to a validation JI of {TARGET_JI}": seconds,
                "ratio": times[0] / seconds,
                "JI by epoch": scores,
            }
