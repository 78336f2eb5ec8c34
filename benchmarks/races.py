"""Each job, by the kit and by a peer. Every public function yields the rows of one table."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
import torch

import skinrepro
from benchmarks import peers
from benchmarks.inputs import MEDIUM, SMALL, Inputs, size_name
from benchmarks.timing import Row, alone, command, race
from skinrepro.batch import segment_files
from skinrepro.demos.panel import extremes
from skinrepro.demos.scenes import PHANTOMS, scene_named
from skinrepro.demos.widgets import DEMOS
from skinrepro.imaging.decoding import picture_size, read_image
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.methods import METHODS
from skinrepro.sp_sift import descriptor, features
from skinrepro.superpixels import slic
from skinrepro.superpixels.quality import boundary_recall
from skinrepro.superpixels.seeds import lf_superpixels
from skinrepro.superpixels.settings import PUBLISHED

LARGE = (6700, 4478)  # 30 megapixels, about the largest in ISIC 2017
FOLDER_SIZES = (600, 6000)  # to show that memory does not grow with the folder
_WHOLE_METHODS = ("detector", "skinnet", "change")  # demos that take as long as the methods that they run
_FEW = 3  # images for a slow job


def _mean_recall(superpixels_of: Callable, images: list[np.ndarray], truths: list[np.ndarray]) -> float:
    recalls = []
    for image, truth in zip(images, truths, strict=True):
        recalls.append(boundary_recall(superpixels_of(image), resize(truth, size_of(image))))
    return float(np.mean(recalls))


def superpixels(inputs: Inputs) -> Iterator[Row]:
    """SLIC beside fast-slic, and both LF-SLIC methods beside scikit-image's SLIC."""
    truths = [read_mask(sample.mask, of=sample.image) for sample in inputs.samples]
    for size, paths in inputs.sizes().items():
        images = [read_image(path) for path in paths]
        our_recall = _mean_recall(slic, images, truths)
        their_recall = _mean_recall(peers.fast_slic, images, truths)
        row = race("slic", size, images, slic, "fast-slic", peers.fast_slic)
        yield row | {"note": f"boundary recall {our_recall:.3f} against {their_recall:.3f}"}
        for method in ("lf-slic-refined", "lf-slic"):
            ours = partial(skinrepro.segment, method=method)
            yield race(method, size, images[:_FEW], ours, "scikit-image's SLIC alone", peers.scikit_slic)


def description(inputs: Inputs) -> Iterator[Row]:
    """SP-SIFT's descriptors beside OpenCV's SIFT, at the same points. Finding points and superpixels is not timed."""
    sift = cv2.SIFT.create(features.POINTS, contrastThreshold=features.CONTRAST)
    jobs = []
    for path in inputs.files(MEDIUM):
        image = read_image(path)
        grey = features.grey_of(image)
        points = sift.detect(grey)
        _, _, labels = lf_superpixels(image, PUBLISHED, points)
        jobs.append((grey, points, labels))

    def ours(job: tuple) -> object:
        return descriptor.describe(*job)

    def theirs(job: tuple) -> object:
        grey, points, _ = job
        return sift.compute(grey, points)

    yield race("SP-SIFT description", size_name(MEDIUM), jobs, ours, "OpenCV's SIFT", theirs)


def networks(inputs: Inputs) -> Iterator[Row]:
    """The shipped model beside a U-Net, and the two-stage method beside torchvision's detector."""

    def unet(dtype: torch.dtype, path: Path) -> np.ndarray:
        return peers.unet_mask(peers.read(path), dtype)

    for size, paths in inputs.sizes().items():
        for name, dtype in peers.precisions().items():
            peer = f"ResNet-34 U-Net, {name}"
            yield race("segment, file to mask", size, paths, skinrepro.segment, peer, partial(unet, dtype))

    images = [read_image(path) for path in inputs.files((512, 512))[:_FEW]]
    ours = partial(skinrepro.segment, method="two-stage", weights=inputs.weights_for("two-stage"))
    theirs = peers.stock_faster_rcnn()
    yield race("two-stage, box and mask", "512×512", images, ours, "stock Faster R-CNN, box only", theirs)


def comparison(inputs: Inputs) -> Iterator[Row]:
    """`compare` beside SIFT registration with a U-Net mask of each visit."""

    def ours(pair: tuple[Path, Path]) -> object:
        return skinrepro.compare(*pair)

    first_file, _ = inputs.pairs[0]
    size = size_name(picture_size(first_file))
    for name, dtype in peers.precisions().items():
        theirs = partial(peers.sift_and_unets, dtype=dtype)
        yield race("compare", size, inputs.pairs, ours, f"tuned SIFT and two U-Net masks, {name}", theirs)


def large_images(inputs: Inputs) -> Iterator[Row]:
    """Decoding, the mask, the overlay and the measurements of one 30-megapixel file, in a process that is warm."""

    def segment_file(method: str, weights: Path | None, path: Path) -> object:
        return segment_files(path, out=inputs.new_folder(), method=method, weights=weights)

    for method in METHODS:
        ours = partial(segment_file, method, inputs.weights_for(method))
        yield alone(f"segment_files, {method}", "30 MP", inputs.files(LARGE)[:_FEW], ours)


def demos(inputs: Inputs) -> Iterator[Row]:
    """The slowest answer of any control of demos 10 to 13, at either end of its range."""
    scene = scene_named(PHANTOMS[0])

    def draw(setting: tuple[str, str, object]) -> object:
        demo, control, value = setting
        return DEMOS[demo].view(scene, **{control: value})

    rows = []
    for name, demo in DEMOS.items():
        if name in _WHOLE_METHODS:
            continue
        for control_name, control in demo.controls.items():
            for value in extremes(control):
                work = f"slowest demo control: {name}"
                rows.append(alone(work, size_name(size_of(scene.image)), [(name, control_name, value)], draw))
    yield max(rows, key=lambda row: row["kit ms"])


def _folder_of(inputs: Inputs, count: int) -> Path:
    folder = inputs.new_folder()
    for number, path in zip(range(count), cycle(inputs.files(SMALL)), strict=False):
        shutil.copyfile(path, folder / f"{number}.jpg")
    return folder


def commands(inputs: Inputs) -> Iterator[Row]:
    """The time and peak memory of each command, from a cold start."""

    def writing(work: str, size: str, *arguments: object, runs: int = 3) -> Row:
        calls = [[*arguments, "--out", inputs.new_folder()] for _ in range(runs)]
        return command(work, size, calls)

    yield command("skinrepro --help", "", [["--help"]] * 3)
    for size, paths in inputs.sizes().items():
        yield writing("skinrepro segment, one image", size, "segment", paths[0])
    for method in ("default", "lf-slic", "lf-slic-refined", "two-stage", "skinnet"):
        weights = inputs.weights_for(method)
        options = ["--method", method, "--weights", weights] if weights else ["--method", method]
        yield writing(f"skinrepro segment, {method}", "30 MP", "segment", inputs.files(LARGE)[0], *options)
    yield writing("skinrepro compare", "one pair", "compare", *inputs.pairs[0])
    for count in FOLDER_SIZES:
        yield writing(
            f"skinrepro segment, {count} images", size_name(SMALL), "segment", _folder_of(inputs, count), runs=1
        )
