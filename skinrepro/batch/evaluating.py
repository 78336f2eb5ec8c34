"""`skinrepro evaluate`: score anyone's masks against the truth."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from skinrepro.data.folders import find_pictures
from skinrepro.data.manifests import official_images
from skinrepro.data.names import is_by_product, is_mask, mask_id
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.scores import NAMES, interval, score
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.support.errors import InputError
from skinrepro.support.files import bundled
from skinrepro.support.parallel import each
from skinrepro.support.sheets import read_csv

SCORES = [*NAMES, "TJI"]


@dataclass(frozen=True)
class Evaluation:
    rows: pd.DataFrame  # one for each image that was scored
    problems: list[str]  # masks that could not be scored
    unmatched: list[str]  # predictions with no truth

    def summary(self) -> pd.DataFrame:
        """Each score's mean and 95% interval."""
        spans = [interval(self.rows[name]) for name in SCORES]
        return pd.DataFrame(spans, SCORES, ["low", "high"]).assign(mean=self.rows[SCORES].mean())[
            ["mean", "low", "high"]
        ]

    def beside_recorded(self) -> pd.DataFrame:
        """Mean scores of these masks and of the kit's recorded methods on the same ISIC 2017 test images."""
        recorded = read_csv(bundled("figures") / "results" / "segmentation.csv")
        ids = set(self.rows["image_id"]) & set(recorded["image_id"])
        both = pd.concat([self.rows.assign(method="yours"), recorded])
        return both[both["image_id"].isin(ids)].groupby("method")[SCORES].mean().sort_values("JI", ascending=False)


def _masks_in(place: Path) -> dict[str, list[Path]]:
    if not place.exists():
        raise InputError(f"{place}: no such file or folder.")
    pictures = [p for p in find_pictures(place) if not is_by_product(p)] if place.is_dir() else [place]
    by_id, some_named = defaultdict(list), any(map(is_mask, pictures))
    for path in pictures:
        if is_mask(path) or not some_named or (path.suffix.lower() == ".png" and path.parent == place):
            name = Path(mask_id(path) + path.suffix)  # a photograph's own name may end like a mask's
            by_id[mask_id(name)].append(path)
    return {key: list(filter(is_mask, paths)) or paths for key, paths in by_id.items()}


def _score(image_id: str, predictions: list[Path], truths: list[Path]) -> dict[str, Any] | str:
    if len(predictions) != 1 or len(truths) != 1:
        return f"{image_id}: {'several masks share this id' if predictions else 'no prediction'}"
    try:
        predicted, truth = read_mask(predictions[0]), read_mask(truths[0])
    except InputError as error:
        return str(error)
    (width, height), size = size_of(predicted), size_of(truth)
    if (width - height) * (size[0] - size[1]) < 0:
        return f"{image_id}: the prediction is {width}×{height} and the truth {size[0]}×{size[1]}. Is one turned?"
    return {
        "image_id": image_id,
        **score(resize(predicted, size), truth),
        "resized": (width, height) != size,
    }


def evaluate(predictions: str | Path, truth: str | Path) -> Evaluation:
    """Pair two folders of masks by id (or take two files), and score each pair at the truth's size."""
    predicted, true = _masks_in(Path(predictions)), _masks_in(Path(truth))
    if Path(predictions).is_file() and Path(truth).is_file():
        predicted = {next(iter(true)): [Path(predictions)]}
    spelling = {key.casefold(): key for key in true}
    predicted = {spelling.get(key.casefold(), key): paths for key, paths in predicted.items()}
    split_of = official_images()["split"].to_dict()
    splits = {split_of.get(key) for key in predicted}  # a whole ISIC folder may be the truth for one split
    wanted = sorted(key for key in true if key not in split_of or split_of[key] in splits)
    results = each(lambda key: _score(key, predicted.get(key, []), true[key]), wanted, "scoring")
    rows, problems = [r for r in results if isinstance(r, dict)], [r for r in results if isinstance(r, str)]
    if not rows:
        hint = problems[0] if problems else "Name them ID.png or ID_segmentation.png on both sides"
        raise InputError(f"No mask in {predictions} could be scored against {truth}. {hint}")
    return Evaluation(pd.DataFrame(rows), problems, sorted(set(predicted) - set(true)))
