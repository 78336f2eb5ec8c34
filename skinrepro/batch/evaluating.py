"""`skinrepro evaluate`: score anyone's masks against the truth."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from skinrepro.batch.mask_folders import MasksById, masks_in, under_true_ids
from skinrepro.batch.receipts import Receipt
from skinrepro.data.check import ALL_EMPTY
from skinrepro.data.manifests import official_splits
from skinrepro.data.names import bare_id, original_id
from skinrepro.imaging import boundaries
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.mask_values import looks_inverted
from skinrepro.imaging.scores import NAMES, interval, score
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.support.errors import InputError
from skinrepro.support.files import at_home, bundled
from skinrepro.support.parallel import each
from skinrepro.support.sheets import read_csv

OVERLAPS = [*NAMES, "TJI"]
SCORES = [*OVERLAPS, *boundaries.NAMES]
COLUMNS = ["image_id", *OVERLAPS, "resized", "seen_in_training", *boundaries.NAMES, "lesion_share"]


def scores_of(predicted: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """All of `SCORES` for one mask, which is first resized to its truth."""
    predicted = resize(predicted, size_of(truth))
    return score(predicted, truth) | boundaries.boundary_scores(predicted, truth)


def recorded_scores() -> pd.DataFrame:
    """The recorded scores of the kit's methods on ISIC 2017's test set, with a row for each method and image.

    A score that was not recorded for a method is NaN.
    """
    rows = read_csv(bundled("figures") / "results" / "segmentation.csv")
    rows = rows[rows["dataset"] == "isic2017"].reindex(columns=["method", "image_id", *SCORES])
    return rows.groupby(["method", "image_id"], sort=False, as_index=False).mean()


def summary(rows: pd.DataFrame) -> pd.DataFrame:
    """Each score's mean and 95% interval over some images."""
    lines = {name: (rows[name].mean(), *interval(rows[name])) for name in SCORES}
    return pd.DataFrame.from_dict(lines, orient="index", columns=["mean", "low", "high"])


@dataclass(frozen=True)
class Files:
    """One image's two masks, and its photograph if the truth's folder has it. That may turn them by its EXIF tag."""

    prediction: Path
    truth: Path
    photograph: Path | None

    def read_truth(self, values: str) -> np.ndarray:
        """The true mask, upright. `values` names the lesion's values, or is empty."""
        return read_mask(self.truth, self.photograph, values)

    def read_prediction(self, values: str) -> np.ndarray:
        """The predicted mask, upright and at its own size."""
        is_upright = Receipt.in_file(self.prediction) is not None  # the kit writes its own so
        return read_mask(self.prediction, None if is_upright else self.photograph, values, may_be_inverted=True)


@dataclass(frozen=True)
class Evaluation:
    """The outcome of `evaluate`.

    Attributes:
        rows: One for each image that was scored. `seen_in_training` marks those that the masks' method learnt from.
        problems: Each mask that could not be scored, with the cause.
        notes: What was passed over, and anything else that the user should know.
        files: For each scored id, its files.
        values: The lesion's values in those two, where the user has named them.
    """

    rows: pd.DataFrame
    problems: list[str]
    notes: list[str]
    files: dict[str, Files]
    values: tuple[str, str]

    def prediction(self, image_id: str) -> np.ndarray:
        """One image's predicted mask, read again from its file."""
        return self.files[image_id].read_prediction(self.values[0])

    def truth(self, image_id: str) -> np.ndarray:
        """One image's true mask, read again from its file."""
        return self.files[image_id].read_truth(self.values[1])

    def only(self, ids: set[str]) -> Evaluation:
        """The same for some of the images."""
        files = {image_id: pair for image_id, pair in self.files.items() if image_id in ids}
        return replace(self, rows=self.rows[self.rows["image_id"].isin(ids)], files=files)

    def beside_recorded(self) -> pd.DataFrame:
        """Mean scores of these masks and of the kit's recorded methods on the same ISIC 2017 test images."""
        recorded = recorded_scores()
        own = self.rows[~self.rows["seen_in_training"]].assign(method="yours")
        shared_ids = set(own["image_id"]) & set(recorded["image_id"])
        both = pd.concat([own, recorded])
        means = both[both["image_id"].isin(shared_ids)].groupby("method")[OVERLAPS].mean()
        return means.sort_values("JI", ascending=False)


def _scored(
    predictions: list[Path], truths: list[Path], values: tuple[str, str], photograph: Path | None
) -> dict[str, Any]:
    """One image's row, or its `problem`."""
    image_id = bare_id(truths[0].stem)
    for paths in (predictions, truths):
        if len(paths) > 1:
            return {"problem": f"{image_id}: {' and '.join(map(str, paths))} share one id. Rename or remove one."}
    if not predictions:
        return {"problem": f"{image_id}: no prediction"}
    files = Files(predictions[0], truths[0], photograph)
    try:
        truth = files.read_truth(values[1])
        predicted = files.read_prediction(values[0])
    except InputError as error:
        return {"problem": str(error)}

    width, height = size_of(predicted)
    true_width, true_height = size_of(truth)
    if (width - height) * (true_width - true_height) < 0:
        sizes = f"the prediction is {width}×{height} and the truth {true_width}×{true_height}"
        return {"problem": f"{image_id}: {sizes}. Is one turned?"}
    receipt = Receipt.in_file(predictions[0])
    return {
        "image_id": image_id,
        **scores_of(predicted, truth),
        "lesion_share": np.count_nonzero(truth) / truth.size,
        "files": files,
        "no_prediction": not predicted.any(),
        "training_unknown": receipt is None or not receipt.recipe,
        "resized": predicted.shape != truth.shape,
        "seen_in_training": receipt is not None and receipt.seen_in_training,
        "inverted": looks_inverted(predicted) and not looks_inverted(truth),
        "no_lesion": not truth.any(),
    }


def _of_other_splits(predicted: MasksById, true: MasksById) -> set[str]:
    """The ids of ISIC 2017's splits for which there is no prediction at all: its whole folder may be the truth."""
    split_of = {image_id.casefold(): split for image_id, (split, _) in official_splits().items()}
    predicted_splits = {split_of.get(key) for key in predicted}
    return {key for key in true if key in split_of and split_of[key] not in predicted_splits}


def _cautions(rows: pd.DataFrame) -> list[str]:
    """What may make these scores other than they seem."""
    training_ids = {image_id for image_id, (split, _) in official_splits().items() if split == "train"}
    is_of_training_set = rows["image_id"].map(original_id).isin(training_ids)
    counts = {
        "predictions look inverted, and are scored as they are. If their lesion is the dark part, give "
        "--prediction-values 0-127": rows["inverted"].sum(),
        "predictions are empty": rows["no_prediction"].sum(),
        "truths are empty": rows["no_lesion"].sum(),
        "images are of ISIC 2017's training set. If the method learnt from them, as the kit's own did, this is no "
        "test score": (rows["training_unknown"] & is_of_training_set).sum(),
    }
    return [f"{count} {caution}." for caution, count in counts.items() if count]


def evaluate(
    predictions: str | Path, truth: str | Path, prediction_values: str = "", truth_values: str = ""
) -> Evaluation:
    """Pair masks by id, and score each pair at the truth's size.

    Args:
        predictions: A folder of masks, or one file.
        truth: A folder of true masks, a dataset's folder, or one file.
        prediction_values: For ambiguous predictions, the values that are lesion, such as "1,2".
        truth_values: Likewise for the truth.
    """
    predictions = at_home(predictions)
    truth = at_home(truth)
    predicted, predicted_listing = masks_in(predictions)
    true, true_listing = masks_in(truth)
    if predictions.is_file() and truth.is_file():
        predicted = {key: [predictions] for key in true}
    predicted = under_true_ids(predicted, true)

    left_out = _of_other_splits(predicted, true)
    true_listing.pass_over([true[key][0] for key in sorted(left_out)], "of a split of ISIC 2017 with no prediction")
    wanted = sorted(set(true) - left_out)
    values = prediction_values, truth_values
    photographs = {path.stem.casefold(): path for path in true_listing.passed_over["photographs"]}

    def scored(key: str) -> dict[str, Any]:
        photograph = photographs.get(key) or photographs.get(bare_id(key))
        return _scored(predicted.get(key, []), true[key], values, photograph)

    results = each(scored, wanted, "scoring")

    rows = pd.DataFrame([result for result in results if "problem" not in result])
    problems = [result["problem"] for result in results if "problem" in result]
    if rows.empty:
        hint = problems[0] if problems else "Name them ID.png or ID_segmentation.png on both sides."
        raise InputError(f"No mask in {predictions} could be scored against {truth}. {hint}")
    if rows["no_lesion"].all() and truth.is_dir():
        raise InputError(f"{truth}: {ALL_EMPTY}")

    problems += [f"{paths[0]}: no true mask" for key, paths in predicted.items() if key not in true]
    notes = []
    for place, listing in ((predictions, predicted_listing), (truth, true_listing)):
        problems += [f"{path}: {cause}" for path, cause in listing.unreadable.items()]
        notes += [f"{place}: {note}" for note in listing.notes()]
    notes += _cautions(rows)
    files = dict(zip(rows["image_id"], rows["files"], strict=True))
    return Evaluation(rows[COLUMNS], problems, notes, files, values)
