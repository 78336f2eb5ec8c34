"""`skinrepro compare`."""

from argparse import ArgumentParser, Namespace
from itertools import pairwise

from skinrepro.cli.output import complain
from skinrepro.support.errors import UsageError
from skinrepro.support.files import at_home


def add_arguments(compare: ArgumentParser) -> None:
    compare.add_argument(
        "visits", nargs="*", type=at_home, metavar="IMAGE", help="BEFORE AFTER, or more visits in order"
    )
    compare.add_argument("--pairs", type=at_home, metavar="CSV", help="a table with the columns before and after")
    compare.add_argument("--lesion-id", default="", metavar="NAME")
    for side in ("before", "after"):
        compare.add_argument(
            f"--{side}-mm-per-pixel", type=float, metavar="X", help="with both scales, they set the zoom"
        )
        compare.add_argument(f"--{side}-mask", type=at_home, metavar="FILE")
        compare.add_argument(f"--{side}-date", default="", metavar="YYYY-MM-DD")
    compare.add_argument("--out", required=True, type=at_home, metavar="DIR")
    compare.add_argument("--mm-per-pixel", type=float, metavar="X", help="the scale of BEFORE; it never sets the zoom")
    compare.set_defaults(run=run)


def run(options: Namespace) -> int:
    from skinrepro.batch.comparing import UNREADABLE, compare_pairs
    from skinrepro.data.dates import parse_date
    from skinrepro.data.pairs import Pair, Shot, read_pairs
    from skinrepro.imaging.measurements import checked_scale

    said = {
        side: [getattr(options, f"{side}_{name}") for name in ("mm_per_pixel", "mask", "date")]
        for side in ("before", "after")
    }
    if bool(options.pairs) == bool(options.visits) or len(options.visits) == 1:
        raise UsageError("Give either two or more images, or --pairs pairs.csv.")
    if len(options.visits) != 2 and any(said["before"] + said["after"]):
        raise UsageError("The --before-… and --after-… flags are for one pair. For more, use columns of --pairs.")
    if len(options.visits) > 2 and options.mm_per_pixel:
        raise UsageError("--mm-per-pixel would be taken for every visit but the last. Give each its scale in --pairs.")
    pairs = read_pairs(options.pairs) if options.pairs else []
    for paths in pairwise(options.visits):
        facts = zip(paths, said.values(), strict=True)
        before, after = (
            Shot(str(path), path, checked_scale(mm), mask, parse_date(day) if day else None)
            for path, (mm, mask, day) in facts
        )
        pairs.append(Pair(before, after, options.lesion_id))
    rows = compare_pairs(pairs, options.out, checked_scale(options.mm_per_pixel))
    unreadable = rows["reason"].str.startswith(UNREADABLE)
    for row in rows[~unreadable].fillna({"diameter_uncertainty_percent": 0}).itertuples():
        change = (
            row.diameter_uncertainty_percent
            and f"diameter {row.diameter_change_percent:+.1f}% ± {row.diameter_uncertainty_percent:.1f}"
        )
        print(f"{row.before} -> {row.after}: {'; '.join(filter(None, (change, row.reason)))}")
    print(f"See {options.out / 'changes.csv'} and {options.out / 'changes.html'}")
    return complain(rows[unreadable]["reason"])
