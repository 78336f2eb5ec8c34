"""Each job, by the kit and by a peer."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
import torch

import skinrepro
from benchmarks import peers
from benchmarks.timing import Row, command, race
from skinrepro.change import features, sp_sift
from skinrepro.data.cache import stack
from skinrepro.data.layouts import Sample
from skinrepro.experiments.superpixels import boundary_recall
from skinrepro.images import picture_size, read_image, read_mask, resize, write_image
from skinrepro.methods import NETWORKS, weights_file
from skinrepro.nets import device, training, weights
from skinrepro.profiles import PROFILES
from skinrepro.report.widgets import DEMOS, scene_named
from skinrepro.superpixels import slic
from skinrepro.superpixels.seeds import lf_superpixels
from skinrepro.superpixels.settings import PUBLISHED


@dataclass(frozen=True)
class Inputs:
    samples: list[Sample]
    pairs: list[tuple[Path, Path]]
    scratch: Path

    def files(self, size: tuple[int, int] | None) -> list[Path]:
        """The samples as JPEG files of a size, or as they are."""
        if size is None:
            return [sample.image for sample in self.samples]
        paths = [self.scratch / "{}x{}".format(*size) / f"{sample.id}.jpg" for sample in self.samples]
        for path, sample in zip(paths, self.samples, strict=True):
            if not path.exists():
                write_image(path, resize(read_image(sample.image), size))
        return paths

    def sizes(self) -> Iterator[tuple[str, list[Path]]]:
        megapixels = np.median([np.prod(picture_size(path)) for path in self.files(None)]) / 1e6
        yield from (("256×192", self.files((256, 192))), ("1024×768", self.files((1024, 768))))
        yield f"original ({megapixels:.0f} MP)", self.files(None)

    def untrained_run(self) -> Path:
        """A run folder with the paper's networks at the paper's size, for their speed alone."""
        for name in {name for names in NETWORKS.values() for name in names}:
            if not (path := weights_file(self.scratch, name)).exists():
                weights.save(path, weights.build(PROFILES["paper"].networks[name]), {"about": {"size": (512, 512)}})
        return self.scratch


def superpixels(inputs: Inputs) -> Iterator[Row]:
    for size, paths in inputs.sizes():
        images = [read_image(path) for path in paths]
        truths = [resize(read_mask(s.mask), i.shape[1::-1]) for s, i in zip(inputs.samples, images, strict=True)]
        recalls = [np.mean(list(map(boundary_recall, map(f, images), truths))) for f in (slic, peers.fast_slic)]
        yield race(
            "slic",
            size,
            images,
            slic,
            "fast-slic",
            peers.fast_slic,
            "boundary recall {:.3f} against {:.3f}".format(*recalls),
        )
        for method in ("lf-slic-refined", "lf-slic"):
            ours = partial(skinrepro.segment, method=method)
            yield race(method, size, images[:3], ours, "scikit-image's SLIC alone", peers.scikit_slic)


def description(inputs: Inputs) -> Iterator[Row]:
    sift, jobs = cv2.SIFT.create(features.POINTS, contrastThreshold=features.CONTRAST), []
    for image in map(read_image, inputs.files((1024, 768))):
        points = sift.detect(grey := features.grey_of(image))
        jobs.append((grey, points, lf_superpixels(image, PUBLISHED, points)[2]))
    yield race(
        "SP-SIFT description",
        "1024×768",
        jobs,
        lambda job: sp_sift.describe(*job),
        "OpenCV's SIFT",
        lambda job: sift.compute(*job[:2]),
    )


def networks(inputs: Inputs) -> Iterator[Row]:
    for size, paths in inputs.sizes():
        yield race(
            "segment, file to mask",
            size,
            paths,
            skinrepro.segment,
            "ResNet-34 U-Net",
            lambda path: peers.unet_mask(peers.read(path)),
        )
    images, run = [read_image(path) for path in inputs.files((512, 512))[:3]], inputs.untrained_run()
    ours = partial(skinrepro.segment, method="two-stage", weights=run)
    yield race(
        "two-stage, box and mask", "512×512", images, ours, "stock Faster R-CNN, box only", peers.stock_faster_rcnn()
    )


def comparison(inputs: Inputs) -> Iterator[Row]:
    size = "{}×{}".format(*picture_size(inputs.pairs[0][0]))
    yield race(
        "compare",
        size,
        inputs.pairs,
        lambda pair: skinrepro.compare(*pair),
        "tuned SIFT and two U-Net masks",
        peers.sift_and_unets,
    )


def training_steps(inputs: Inputs) -> Iterator[Row]:
    data = stack((inputs.samples * 8)[:8], (256, 192))
    for name in ("detector", "skinnet"):
        settings = PROFILES["cpu"].networks[name]
        fast, plain = training.Trainer(weights.build(settings)), training.Trainer(weights.build(settings))
        plain.network.to(memory_format=torch.contiguous_format)

        def in_fp32(done: float, trainer: training.Trainer = plain, module: str = name) -> None:
            def ordinary_order(images: torch.Tensor) -> torch.Tensor:
                return device.normalised(images).contiguous()

            with (
                patch.object(device, "precision", lambda _: torch.float32),
                patch(f"skinrepro.nets.{module}.normalised", ordinary_order),
            ):
                trainer.step(data.images, data.masks, done)

        ours = partial(fast.step, data.images, data.masks)
        yield race(
            f"training step, {name}",
            "{}×{}, 8 images".format(*settings.size),
            [0.5] * 2,
            ours,
            "the same in plain fp32",
            in_fp32,
        )


def demos(inputs: Inputs) -> Iterator[Row]:
    scene, rows = scene_named("phantom 3"), []
    for name, demo in DEMOS.items():
        settings = [{key: value} for key, c in demo.controls.items() for value in (c if isinstance(c, list) else c[:2])]
        for values in settings:
            rows.append(race(name, "384×288", [values], lambda v, demo=demo: demo.view(scene, **v), "", lambda _: None))
    slowest = max(rows, key=lambda row: row["kit ms"])
    yield {
        "work": "slowest demo control",
        "size": slowest["size"],
        "kit ms": slowest["kit ms"],
        "note": slowest["work"],
    }


def commands(inputs: Inputs) -> Iterator[Row]:
    def segment(work: str, size: str, *arguments: object) -> Row:
        return command(work, size, "segment", *arguments, "--out", tempfile.mkdtemp(dir=inputs.scratch))

    yield command("skinrepro --help", "", "--help")
    for size, paths in inputs.sizes():
        yield segment("skinrepro segment, one image", size, paths[0])
    for method in ("default", "lf-slic", "lf-slic-refined", "two-stage", "skinnet"):
        options = ["--weights", inputs.untrained_run()] if method in NETWORKS else []
        yield segment(
            f"skinrepro segment, {method}", "30 MP", inputs.files((6700, 4478))[0], "--method", method, *options
        )
    yield command("skinrepro compare", "one pair", "compare", *inputs.pairs[0], "--out", inputs.scratch / "changes")
    for count in (600, 6000):
        (folder := inputs.scratch / f"many{count}").mkdir()
        for number, path in enumerate((inputs.files((256, 192)) * count)[:count]):
            shutil.copyfile(path, folder / f"{number}.jpg")
        yield segment(f"skinrepro segment, {count} images", "256×192", folder)


GROUPS = {
    group.__name__: group for group in (superpixels, description, networks, comparison, training_steps, demos, commands)
}
