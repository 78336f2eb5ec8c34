"""What follows the student's training: learning which pictures are usual, exporting, and calibrating the confidence."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from skinrepro.compact.confidence import fitted_weights
from skinrepro.compact.exporting import graph_of
from skinrepro.compact.segmenter import Finding, Model
from skinrepro.compact.settings import DEFAULT, IS_KNOWN, TIGHT
from skinrepro.compact.student import Student
from skinrepro.compact.tightness import is_tight
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import size_of
from skinrepro.imaging.stacks import Stack
from skinrepro.learning.augment import augment
from skinrepro.learning.device import as_batch, autocast, seeded
from skinrepro.learning.network import resized

_BATCH = 16
_SHRINKAGE = 0.01  # of the correlations, towards none, so that no direction seems to have no spread at all
_USUAL_PERCENTILE = 99
_STRANGE_FACTOR = 2.0  # a picture is strange if it lies so many times farther out than that percentile


@torch.no_grad()
def _summaries(student: Student, images: np.ndarray) -> Tensor:
    """The summary of each image, as another camera might have taken it."""
    summaries = []
    for start in range(0, len(images), _BATCH):
        batch = resized(as_batch(images[start : start + _BATCH], student.device), student.settings.size)
        with seeded(start, student.device):
            batch, _ = augment(batch, batch[:, :1], strength=1.0)
        with autocast(student.device):
            summaries.append(student.summary(student.encode(batch)).cpu())
    return torch.cat(summaries).double()


def _learn_what_is_usual(student: Student, images: np.ndarray) -> None:
    """Store the mean of the images' summaries, and the matrix that gives them unit spread in every direction."""
    summaries = _summaries(student, images)
    spread = summaries.std(dim=0) + 1e-3
    correlation = torch.cov((summaries / spread).T)
    shrunk = torch.lerp(correlation, torch.eye(len(spread), dtype=torch.double), _SHRINKAGE)
    variances, directions = torch.linalg.eigh(shrunk)
    student.usual.copy_(summaries.mean(dim=0))
    student.whitening.copy_(directions / variances.sqrt() / spread[:, None])


def _refitted(earlier: Tensor, findings: list[Finding], masks: list[np.ndarray]) -> Tensor:
    """The regression from these findings' signs to their scores. Where no lesion was found there is no confidence."""
    pairs = [(one, mask) for one, mask in zip(findings, masks, strict=True) if one.outline.shows_lesion]
    signs = np.reshape([one.signs for one, _ in pairs], (len(pairs), len(earlier)))
    scores = np.array([score(one.outline.mask(size_of(mask)), mask)["JI"] for one, mask in pairs])
    return torch.from_numpy(fitted_weights(signs, scores, earlier.cpu().numpy()))


def _calibrate(student: Student, model: Model, validation: Stack) -> None:
    """Fit the confidences, and the limit of strangeness, on images that the network was not trained on."""
    images, masks = list(validation.images), list(validation.masks)
    looks = [model.engine.look(image) for image in images]
    default = [model.default_finding(image, look) for image, look in zip(images, looks, strict=True)]
    tighter = [index for index in range(len(images)) if is_tight(images[index], masks[index])]
    tight = [model.tight_finding(images[index], looks[index], default[index].outline) for index in tighter]

    weights = student.confidence_weights
    weights[DEFAULT] = _refitted(weights[DEFAULT], default, masks)
    weights[TIGHT] = _refitted(weights[TIGHT], tight, [masks[index] for index in tighter])
    usual = np.percentile([look.strangeness for look in looks], _USUAL_PERCENTILE)
    student.strange_from.clamp_(min=_STRANGE_FACTOR * float(usual))


def finish(student: Student, training: Stack, validation: Stack) -> dict[str, Any]:
    """Complete a trained student, and return the `graph` for its record.

    Fine-tuning keeps what the student had learnt to be usual, which a few images could not tell. It only widens the
    limit, if the new images need that.
    """
    student.eval()
    if not student.whitening.any():
        is_skin = training.masks[:, 0, 0, IS_KNOWN] > 0
        _learn_what_is_usual(student, training.images[is_skin])
    graph = graph_of(student)
    tensors = {name: tensor.cpu().numpy() for name, tensor in student.state_dict().items()}
    _calibrate(student, Model(graph, tensors, student.settings.size), validation)
    return {"graph": graph}
