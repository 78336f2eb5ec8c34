"""Each job, by the kit and by a peer."""

import shutil
import tempfile
from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

import skinrepro
from benchmarks import peers
from benchmarks.inputs import Inputs
from benchmarks.timing import Row, alone, command, race
from skinrepro.batch import segment_files
from skinrepro.demos.panel import extremes
from skinrepro.demos.scenes import scene_named
from skinrepro.demos.widgets import DEMOS
from skinrepro.imaging.decoding import picture_size, read_image
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.sizes import resize
from skinrepro.methods import METHODS
from skinrepro.sp_sift import descriptor, features
from skinrepro.superpixels import slic
from skinrepro.superpixels.quality import boundary_recall
from skinrepro.superpixels.seeds import lf_superpixels
from skinrepro.superpixels.settings import PUBLISHED

LARGE = 6700, 4478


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
        lambda job: descriptor.describe(*job),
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


def large_images(inputs: Inputs) -> Iterator[Row]:
    """Decoding, the mask, the overlay and the measurements of one 30-megapixel file, in a process that is warm."""
    for method in METHODS:
        run = inputs.untrained_run() if METHODS[method].needs_weights else None
        ours = partial(segment_files, out=inputs.scratch / "large", method=method, weights=run)
        yield alone(f"segment_files, {method}", "30 MP", inputs.files(LARGE)[:3], ours)


def demos(inputs: Inputs) -> Iterator[Row]:
    scene, rows = scene_named("phantom 3"), []
    for name, demo in DEMOS.items():
        settings = [{key: value} for key, c in demo.controls.items() for value in extremes(c)]
        for values in settings:
            rows.append(alone(name, "384×288", [values], lambda v, demo=demo: demo.view(scene, **v)))
    slowest = max(rows, key=lambda row: row["kit ms"])
    yield slowest | {"work": f"slowest demo control: {slowest['work']}"}


def commands(inputs: Inputs) -> Iterator[Row]:
    def segment(work: str, size: str, *arguments: object, runs: int = 3) -> Row:
        return command(work, size, "segment", *arguments, "--out", tempfile.mkdtemp(dir=inputs.scratch), runs=runs)

    yield command("skinrepro --help", "", "--help")
    for size, paths in inputs.sizes():
        yield segment("skinrepro segment, one image", size, paths[0])
    for method in ("default", "lf-slic", "lf-slic-refined", "two-stage", "skinnet"):
        options = ["--weights", inputs.untrained_run()] if METHODS[method].needs_weights else []
        yield segment(f"skinrepro segment, {method}", "30 MP", inputs.files(LARGE)[0], "--method", method, *options)
    yield command("skinrepro compare", "one pair", "compare", *inputs.pairs[0], "--out", inputs.scratch / "changes")
    for count in (600, 6000):
        (folder := inputs.scratch / f"many{count}").mkdir()
        for number, path in enumerate((inputs.files((256, 192)) * count)[:count]):
            shutil.copyfile(path, folder / f"{number}.jpg")
        yield segment(f"skinrepro segment, {count} images", "256×192", folder, runs=1)
