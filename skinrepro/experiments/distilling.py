"""The pictures and targets that the shipped model learns from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from skinrepro.compact import pieces
from skinrepro.compact.foreign import PHOTOGRAPHS
from skinrepro.compact.settings import DRAWN, CompactSettings, TeacherSettings
from skinrepro.compact.targets import DISTILLING, Chances, as_taught, pair_of, with_foreign
from skinrepro.data.cache import stack
from skinrepro.data.check import checked_dataset
from skinrepro.data.datasets import Sample
from skinrepro.experiments.scoring import spread_out, with_truth
from skinrepro.imaging.sizes import Size
from skinrepro.imaging.stacks import Stack
from skinrepro.learning import weights
from skinrepro.learning.records import read_weights_record
from skinrepro.support.files import cache_folder, fingerprint
from skinrepro.support.notebook import typed_path
from skinrepro.support.parallel import each
from skinrepro.support.provenance import code_digest

LARGE_LESION = 0.25  # of the frame. The networks draw these too small, so they are shown twice.
_BASE_SHARE = 0.4  # of the averaged weights
_SHARP_IMAGES = 530  # at most so many large photographs are cut up, so that the pieces stay a minority
_ERASED_EVERY = 2  # one training image in so many is also shown without its lesion


def further_pictures(whole: Stack, sharp: Sequence[Sample], size: Size) -> list[pieces.Piece]:
    """Close-ups and plain skin from the `sharp` samples, and some of the `whole` pictures with their lesions erased."""

    def cut_up(numbered: tuple[int, Sample]) -> list[pieces.Piece]:
        number, sample = numbered
        random = np.random.default_rng(number)
        image, mask = with_truth(sample)
        return pieces.close_ups(image, mask, size, random) + pieces.skin_pieces(image, mask, size, random)

    numbered = list(enumerate(spread_out(sharp, _SHARP_IMAGES)))
    found = [piece for cut in each(cut_up, numbered, "cutting pieces") for piece in cut]
    for index in range(0, len(whole), _ERASED_EVERY):
        found += pieces.erased(whole.images[index], whole.masks[index], np.random.default_rng(index))
    return found


def student_data(
    samples: Sequence[Sample], sharp: Sequence[Sample], size: Size, teachers: Chances, shares: tuple[float, float]
) -> Stack:
    """The student's training pictures with their targets.

    Args:
        samples: The training images.
        sharp: Training images to cut pieces from, as large as they can be had.
        size: Of the pictures.
        teachers: They give both outlines of a batch of pictures.
        shares: The drawn masks' shares of the two targets, as for `as_taught`.
    """
    whole = stack(samples, size)
    further = further_pictures(whole, sharp, size)
    images = np.stack([*whole.images, *(image for image, _ in further)])
    masks = np.stack([*whole.masks, *(mask for _, mask in further)])
    taught = as_taught(Stack(images, masks), teachers, shares)

    is_large = (taught.masks[: len(whole), ..., DRAWN] > 0).mean(axis=(1, 2)) > LARGE_LESION
    order = np.concatenate([np.arange(len(taught)), np.flatnonzero(is_large)])
    return with_foreign(Stack(taught.images[order], taught.masks[order]))


def sharp_copies(samples: Sequence[Sample], folder: str) -> list[Sample]:
    """Those of the samples that the folder has a copy of. Without a folder, the samples themselves."""
    if not folder:
        return list(samples)
    ids = {sample.id for sample in samples}
    return [copy for copy in checked_dataset(typed_path(folder)).samples if copy.id in ids]


def distilled(samples: Sequence[Sample], sharp: Sequence[Sample], size: Size, teacher: Path, base: Path) -> Stack:
    """`student_data`, as taught by the transformer and the base network in these two weights files."""
    teachers = pair_of(weights.load(teacher, TeacherSettings), weights.load(base, CompactSettings))
    data = student_data(samples, sharp, size, teachers, DISTILLING)
    trainings = [read_weights_record(path)["key"] for path in (teacher, base)]  # these cover the drawn masks too
    return replace(data, masks_made_from=fingerprint(trainings, code_digest(__name__)))


def with_fur(data: Stack) -> Stack:
    """More foreign pictures, half of them of a cat. Brown fur is what the student most readily takes for a lesion."""
    return with_foreign(data, ("cat",) * len(PHOTOGRAPHS) + PHOTOGRAPHS)


def averaged(student: Path, base: Path) -> Path:
    """A weights file in which the student has been moved part of the way back to the network that it started from.

    Two networks that lie so close make different small mistakes, and the mean of their weights makes fewer.
    """
    key = fingerprint([read_weights_record(path)["key"] for path in (student, base)], _BASE_SHARE)
    tensors = weights.read_tensors(student)
    for name, tensor in weights.read_tensors(base).items():
        if tensor.is_floating_point():
            tensors[name] = tensors[name].lerp(tensor.float(), _BASE_SHARE)
    for measured in ("whitening", "strange_from"):  # these were true of the student's own features only
        tensors[measured].zero_()
    path = cache_folder() / "averaged" / f"{key}.safetensors"
    weights.write_tensors(path, tensors, {"key": key}, replace=True)
    return path
