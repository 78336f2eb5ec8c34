"""Train the shipped model further on a user's images and masks."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from skinrepro.compact.segmenter import SHIPPED_MODEL
from skinrepro.compact.settings import StudentSettings
from skinrepro.compact.student import Student
from skinrepro.compact.targets import chances_by
from skinrepro.data.cache import stack
from skinrepro.data.check import checked_dataset
from skinrepro.experiments.distilling import student_data, with_fur
from skinrepro.experiments.scoring import score_method, unseen_by
from skinrepro.learning import weights
from skinrepro.learning.training import train
from skinrepro.methods import origin_of, segmenter
from skinrepro.support.errors import InputError, UsageError
from skinrepro.support.files import at_home

TRAINING_SIZE = (256, 192)  # of the copy of ISIC 2017 that the shipped model learnt from
_AS_DRAWN = (1.0, 1.0)  # the user's masks are the whole of both targets
_ENCODER_SHARE = 0.15  # of the learning rate
EPOCHS = 10
LEARNING_RATE = 4e-4  # below the rate at which its own training ended, so that it keeps what it knows


def fine_tune(data: str | Path, out: str | Path, epochs: int = 0, seed: int = 0) -> pd.DataFrame:
    """Fine-tune the shipped model, and score it before and after on the images that were held back.

    Args:
        data: A dataset's folder. Its test images are held back.
        out: The weights file to write, which `segment` and `compare` take as their weights.
        epochs: 0 means `EPOCHS`.
        seed: Seeds the order of the images and their augmentation.

    Returns:
        A row for each held-back image and each of the methods "default" and "fine-tuned".
    """
    path = at_home(out)
    if path.is_dir() or min(epochs, seed) < 0:
        raise UsageError(f"Expected a file name and numbers from 0 up; got {out}, {epochs} epochs and the seed {seed}.")
    dataset = checked_dataset(data)
    training = dataset.split("train")
    held_back = unseen_by("default", dataset.split("test"))
    if len(training) < 2 or not held_back:
        raise InputError(
            f"{data} has {len(training)} training image(s), and {len(held_back)} test image(s) that the shipped "
            "model was not trained on. Fine-tuning needs at least 2 and 1. Add images of your own, or sort them into "
            "train/ and test/."
        )

    shipped = weights.load(SHIPPED_MODEL, StudentSettings)
    assert isinstance(shipped, Student)
    settings = shipped.settings
    schedule = replace(
        settings.schedule,
        epochs=epochs or EPOCHS,
        learning_rate=LEARNING_RATE,
        pretrained_rate=_ENCODER_SHARE,
        seed=seed,
    )
    validation = dataset.split("validation") or held_back  # these calibrate the confidence, and change no mask
    own_outlines = partial(chances_by, shipped, shipped.both_outlines)  # a loose mask leaves the tight one as it was
    taught = student_data(training, training, TRAINING_SIZE, own_outlines, _AS_DRAWN)
    stacks = (with_fur(taught), stack(validation, TRAINING_SIZE))
    about = {
        "dataset": dataset.name,
        "fold": 0,
        "size": TRAINING_SIZE,
        "training_images": len(training),
        "training_ids": sorted(origin_of("default").training_ids | {sample.id for sample in training}),
        "synthetic": False,
    }
    train(replace(settings, schedule=schedule), stacks, path, about, start=SHIPPED_MODEL)

    models = {"default": segmenter("default"), "fine-tuned": segmenter("default", path)}
    return pd.concat([score_method(find, held_back, method=name) for name, find in models.items()])
