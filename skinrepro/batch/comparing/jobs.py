"""The work on one pair: from its files to its row, and to the masks and pictures in its folder."""

import logging
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import cv2

from skinrepro.batch.comparing.folder import SIDES, PairFolder
from skinrepro.batch.comparing.pictures import pictures_of
from skinrepro.batch.comparing.table import UNREADABLE, Row
from skinrepro.change.comparison import compare
from skinrepro.change.result import Comparison
from skinrepro.data.pairs import Pair, Shot
from skinrepro.imaging.measurements import checked_scale
from skinrepro.methods import Origin, origin_of, segmenter
from skinrepro.support.errors import InputError, UsageError
from skinrepro.support.files import file_digest, fingerprint, shown_path
from skinrepro.support.provenance import code_digest

_NAME_LENGTH = 40  # of each photograph's part in a pair's id, so that paths stay within Windows' limit
_OUT_OF_MEMORY = "there was not enough memory for this pair. Close other programs, or shrink the photographs."
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    """What holds for every pair of a call.

    Attributes:
        mm_per_pixel: The scale of each earlier photograph that has none of its own. It never sets the zoom.
        weights: A fine-tuned model to find the lesions, in place of the shipped one.
        ruler_tick_mm: The distance between the finest ticks of a ruler in the photographs.
    """

    mm_per_pixel: float | None = None
    weights: Path | None = None
    ruler_tick_mm: float | None = None

    def __post_init__(self) -> None:
        checked_scale(self.mm_per_pixel)
        if self.ruler_tick_mm is None:
            return
        if not 0 < self.ruler_tick_mm < math.inf:
            raise UsageError(f"--ruler-tick-mm is {self.ruler_tick_mm}; expected a number above zero, such as 0.1.")
        if self.mm_per_pixel:
            raise UsageError("--ruler-tick-mm and --mm-per-pixel both give the scale. Choose one.")


def _with_names_as_given(message: str, pair: Pair) -> str:
    """A message without the absolute paths that the files were read from."""
    names = {shot.path: shot.name for shot in (pair.before, pair.after)}
    names |= {shot.mask: shot.mask.name for shot in (pair.before, pair.after) if shot.mask}
    spellings = {spell(path): name for path, name in names.items() for spell in (str, shown_path)}
    longest_first = sorted(spellings, key=len, reverse=True)
    return re.sub("|".join(map(re.escape, longest_first)), lambda found: spellings[found[0]], message)


def _unreadable(pair: Pair, problem: object) -> Comparison:
    return Comparison(reason=UNREADABLE + _with_names_as_given(str(problem), pair))


def _compared(pair: Pair, options: Options) -> Comparison:
    """`skinrepro.compare` of a pair's files. If one cannot be used, the result's reason starts with `UNREADABLE`."""
    try:
        return compare(
            pair.before.path,
            pair.after.path,
            options.mm_per_pixel,
            before_mm_per_pixel=pair.before.mm_per_pixel,
            after_mm_per_pixel=pair.after.mm_per_pixel,
            before_mask=pair.before.mask,
            after_mask=pair.after.mask,
            weights=options.weights,
            ruler_tick_mm=options.ruler_tick_mm,
        )
    except InputError as error:
        return _unreadable(pair, error)


def _digest(path: Path | None) -> str:
    """Empty for a file that cannot be read. Why not is reported when it is decoded."""
    try:
        return file_digest(path) if path and path.is_file() else ""
    except OSError:
        return ""


def _with_corrected_mask(shot: Shot, corrected: Path | None) -> Shot:
    if corrected and shot.mask and not corrected.samefile(shot.mask):
        _log.warning("%s is not used, because %s was given another mask.", shown_path(corrected), shot.name)
    return replace(shot, mask=shot.mask or corrected)


def _own_masks(pair: Pair) -> str:
    if pair.before.mask and pair.after.mask:
        return "both"
    if pair.before.mask:
        return "before"
    return "after" if pair.after.mask else ""


@dataclass(frozen=True)
class Job:
    """One pair, and all that its result depends on."""

    pair: Pair
    options: Options
    out: Path
    pair_id: str  # empty if a photograph is missing
    code: str  # a digest of the code that compares
    model: Origin

    def run(self) -> Row:
        """The pair's row of changes.csv. That of an error has no `pair_id`."""
        try:
            measured = self._measured() if self.pair_id else _compared(self.pair, self.options).row()
        except MemoryError:
            measured = _unreadable(self.pair, _OUT_OF_MEMORY).row()
        except cv2.error as error:
            if error.code != cv2.Error.StsNoMem:
                raise
            measured = _unreadable(self.pair, _OUT_OF_MEMORY).row()

        before, after = self.pair.before, self.pair.after
        as_given = {
            "before": before.name,
            "after": after.name,
            "lesion_id": self.pair.lesion_id,
            "days": self.pair.days,
            "before_date": before.taken,
            "after_date": after.taken,
            "weights": self.model.weights,
            "trained_on": self.model.trained_on,
        }
        return {"own_masks": "", "pair_id": ""} | measured | as_given

    def _measured(self) -> Row:
        """What an earlier call found from the same inputs, or else what is found now."""
        folder = PairFolder(self.out, self.pair_id)
        before = _with_corrected_mask(self.pair.before, folder.corrected_mask("before"))
        after = _with_corrected_mask(self.pair.after, folder.corrected_mask("after"))
        pair = replace(self.pair, before=before, after=after)

        said = [(shot.mm_per_pixel, shot.mask and _digest(shot.mask)) for shot in (before, after)]
        inputs = fingerprint(said, self.options.mm_per_pixel, self.options.ruler_tick_mm, self.code, self.model.digest)
        if earlier := folder.row_from(inputs):
            return earlier

        result = _compared(pair, self.options)
        if result.reason.startswith(UNREADABLE):
            return result.row()
        row = replace(result, before="", after="").row()
        row |= {"own_masks": _own_masks(pair), "pair_id": self.pair_id}
        measured = zip(SIDES, (before, after), result.measured_masks(), strict=True)
        masks = {side: mask for side, shot, mask in measured if not shot.mask}
        folder.store(inputs, row, pictures_of(result), masks)
        return row


def _slug(shot: Shot) -> str:
    return re.sub(r"[^A-Za-z0-9-]+", "_", shot.path.stem)[:_NAME_LENGTH].strip("_-")


def plan(pairs: Sequence[Pair], out: Path, options: Options) -> list[Job]:
    """A job for each pair. Its id comes from the photographs' file names and content, wherever they lie."""
    if options.weights:
        segmenter(weights=options.weights)  # refuses unusable weights once, before any work
    model = origin_of(weights=options.weights)
    code = code_digest(__name__)
    digest = cache(_digest)
    listed: Counter[str] = Counter()
    jobs = []
    for pair in pairs:
        contents = digest(pair.before.path), digest(pair.after.path)
        pair_id = f"{_slug(pair.before)}_to_{_slug(pair.after)}_{fingerprint(contents)[:8]}"
        listed[pair_id.lower()] += 1
        if listed[pair_id.lower()] > 1:  # the same photographs again, perhaps with other masks or scales
            pair_id += f"-{listed[pair_id.lower()]}"
        jobs.append(Job(pair, options, out, pair_id if all(contents) else "", code, model))
    return jobs
