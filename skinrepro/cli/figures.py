"""`skinrepro figures`."""

from argparse import ArgumentParser, Namespace

from skinrepro.support.files import at_home


def add_arguments(figures: ArgumentParser) -> None:
    figures.add_argument(
        "--record", type=at_home, metavar="RUN", help="first replace the recorded results with this run's"
    )
    figures.add_argument("--cover", action="store_true", help="also draw cover.jpg, the picture for the README")
    figures.add_argument("--out", type=at_home, default="figures", metavar="DIR", help="default: figures")
    figures.set_defaults(run=run)


def run(options: Namespace) -> int:
    from skinrepro.report import recording

    if options.record:
        recording.record(options.record, options.out)
    else:
        recording.rebuild(options.out)
    if options.cover:
        recording.draw_cover(options.out)
    print(f"See {options.out / 'README.md'}")
    return 0
