"""`skinrepro segment`."""

from argparse import ArgumentParser, Namespace

from skinrepro.cli.output import complain
from skinrepro.methods import METHODS
from skinrepro.support.files import at_home


def add_arguments(segment: ArgumentParser) -> None:
    methods = []
    for method in METHODS.values():
        needs = ", with --weights" if method.needs_weights else ""
        methods.append(f"{method.name} ({method.summary}{needs})")
    methods.append("or module:function for your own")
    segment.add_argument("paths", nargs="+", metavar="PATH", help="files or folders")
    segment.add_argument("--out", required=True, type=at_home, metavar="DIR")
    segment.add_argument("--method", default="default", help="; ".join(methods).replace("%", "%%"))
    segment.add_argument("--weights", metavar="RUN", help="a run folder, or one weights file")
    segment.add_argument("--mm-per-pixel", type=float, metavar="X", help="gives millimetres")
    segment.set_defaults(run=run)


def run(options: Namespace) -> int:
    from skinrepro.batch.analysis import NO_LESION
    from skinrepro.batch.segmenting import segmented_rows
    from skinrepro.imaging.outline import UNFAMILIAR

    rows = segmented_rows(options.paths, options.out, options.method, options.weights, options.mm_per_pixel)
    for row in rows:
        if row["status"] in (NO_LESION, UNFAMILIAR):
            print(f"{row['image']}: {row['status']}")
    first = rows[0]
    if first["weights"]:
        print(f"Weights: {first['weights']}, trained on {first['trained_on']}.")
    problems = [row["note"] for row in rows if not row["mask"]]
    print(f"Segmented {len(rows) - len(problems)} of {len(rows)}. See {options.out / 'measurements.csv'}")
    return complain(problems)
