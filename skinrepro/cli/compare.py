"""`skinrepro compare`. What is slow to import is imported only once the arguments are parsed."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from skinrepro.cli.output import complain
from skinrepro.support.errors import UsageError
from skinrepro.support.files import at_home, shown_path

if TYPE_CHECKING:
    from skinrepro.data.pairs import Pair, Shot

_SIDES = ("before", "after")


def add_arguments(compare: ArgumentParser) -> None:
    add = compare.add_argument
    add("visits", nargs="*", type=at_home, metavar="PATH", help="BEFORE AFTER, more visits in order, or one folder")
    add("--pairs", type=at_home, metavar="CSV", help="a table with the columns before and after")
    add("--out", required=True, type=at_home, metavar="DIR", help="gets changes.csv and changes.html")
    add("--mm-per-pixel", type=float, metavar="X", help="the scale of BEFORE; it never sets the zoom")
    add("--ruler-tick-mm", type=float, metavar="X", help="read the scales from a ruler with ticks X mm apart")
    add("--weights", type=at_home, metavar="FILE", help="a fine-tuned model, in place of the shipped one")
    add("--lesion-id", default="", metavar="NAME", help="all the photographs show this lesion")

    add_for_one = compare.add_argument_group("for one pair").add_argument
    for side in _SIDES:
        add_for_one(f"--{side}-mm-per-pixel", type=float, metavar="X", help="with both scales, they set the zoom")
        add_for_one(f"--{side}-mask", type=at_home, metavar="FILE", help="your own mask of the lesion")
        add_for_one(f"--{side}-date", metavar="YYYY-MM-DD")
    compare.set_defaults(run=run)


def _check(options: Namespace) -> None:
    visits = options.visits
    folders = [path for path in visits if path.is_dir()]
    said_of_one_pair = [value for name, value in vars(options).items() if name.startswith(_SIDES)]
    if bool(options.pairs) == bool(visits) or (folders and len(visits) > 1):
        raise UsageError("Give either two or more images, or one folder, or --pairs pairs.csv.")
    if len(visits) == 1 and not folders:
        raise UsageError(f"{visits[0]} is no folder. Give two or more images, or one folder, or --pairs pairs.csv.")
    if len(visits) != 2 and any(value is not None for value in said_of_one_pair):
        raise UsageError("The --before-… and --after-… flags are for one pair. For more, use columns of --pairs.")
    if len(visits) > 2 and options.mm_per_pixel:
        raise UsageError("--mm-per-pixel would be taken for every visit but the last. Give each its scale in --pairs.")
    if options.pairs and options.lesion_id:
        raise UsageError("--lesion-id does not apply to --pairs. Give the table a column lesion_id.")


def _described(shot: Shot, options: Namespace, side: str) -> Shot:
    """A photograph with what the --before-… or --after-… flags say of it."""
    from skinrepro.data.dates import parse_date
    from skinrepro.imaging.measurements import checked_scale

    day = getattr(options, f"{side}_date")
    return replace(
        shot,
        mm_per_pixel=checked_scale(getattr(options, f"{side}_mm_per_pixel")),
        mask=getattr(options, f"{side}_mask"),
        taken=parse_date(day) if day else shot.taken,
    )


def _listed_pairs(options: Namespace) -> list[Pair]:
    from skinrepro.data.pairs import Pair
    from skinrepro.data.visits import listed_visits

    shots = listed_visits(options.visits)
    if len(shots) == 2:
        shots = [_described(shot, options, side) for shot, side in zip(shots, _SIDES, strict=True)]
    return [Pair(before, after, options.lesion_id) for before, after in pairwise(shots)]


def _with_its_date(shot: Shot) -> str:
    if shot.taken is None or str(shot.taken) in shot.name:
        return shot.name
    return f"{shot.name} ({shot.taken})"


def _pairs_in(folder: Path, lesion_id: str) -> tuple[list[Pair], list[str]]:
    """Group a folder and say how. Returns its pairs, and a sentence on each photograph that is in none."""
    from skinrepro.data.visits import group_visits

    grouping = group_visits(folder, lesion_id)
    for series in grouping.series:
        visits = [_with_its_date(shot) for shot in series.shots]
        print(f"{series.lesion_id}: {len(visits)} visits, {series.how}: {', '.join(visits)}")
    return grouping.pairs(), [f"{name}: {why}." for name, why in sorted(grouping.unplaced.items())]


def run(options: Namespace) -> int:
    _check(options)
    from skinrepro.batch.comparing import FINDINGS, Options, compare_pairs
    from skinrepro.data.pairs import read_pairs

    for_every_pair = Options(options.mm_per_pixel, options.weights, options.ruler_tick_mm)
    left_out = {}
    if options.pairs:
        pairs = read_pairs(options.pairs)
    elif len(options.visits) > 1:
        pairs = _listed_pairs(options)
    else:
        (folder,) = options.visits
        pairs, left_out[shown_path(folder)] = _pairs_in(folder, options.lesion_id)
    problems = [f"not placed: {sentence}" for sentences in left_out.values() for sentence in sentences]
    if not pairs:
        advice = "Name the photographs like p12_back_2024-03-01.jpg, or list the pairs in a table for --pairs."
        return complain([*problems, f"no lesion has two visits, so nothing was compared. {advice}"])

    entries = compare_pairs(pairs, options.out, for_every_pair, left_out)
    for entry in entries:
        if entry.failed:
            problems.append(entry.sentence())
        else:
            print(entry.sentence())
    if len(entries) > 1:
        counts = Counter(entry.finding for entry in entries)
        print(f"{len(entries)} pairs: {', '.join(f'{counts[finding]} {finding}' for finding in FINDINGS)}.")
    if not all(entry.failed for entry in entries):
        print(f"See {options.out / 'changes.csv'} and {options.out / 'changes.html'}")
    return complain(problems)
