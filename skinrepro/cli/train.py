"""`skinrepro train`."""

from argparse import ArgumentParser, Namespace

from skinrepro.support.files import at_home


def add_arguments(train: ArgumentParser) -> None:
    train.add_argument(
        "networks", nargs="+", metavar="NETWORK", help="such as detector, skinnet-crops-tuned or compact"
    )
    train.add_argument(
        "--out", required=True, type=at_home, metavar="RUN", help="a run folder that 01_data has started"
    )
    train.add_argument("--epochs", type=int, default=0, help="default: the profile's")
    train.set_defaults(run=run)


def run(options: Namespace) -> int:
    from skinrepro.experiments.training import train_folds
    from skinrepro.runs import Run

    started = Run.open(options.out)
    for name in options.networks:  # every name is checked before any is trained
        started.settings(name, options.epochs)
    for name in options.networks:
        print(*train_folds(started, name, options.epochs), sep="\n")
    return 0
