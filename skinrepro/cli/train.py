"""`skinrepro train`."""

import math
import time
from argparse import ArgumentParser, Namespace

from skinrepro.cli.output import complain
from skinrepro.support.errors import UsageError
from skinrepro.support.files import at_home

_CHECK_ROW = "{:<22}{:>10}{:>12}{:>11}{:>14}"
_ONLY_FOR_TRAINING = ("data", "set", "name", "minutes", "tensorboard")


def add_arguments(train: ArgumentParser) -> None:
    train.add_argument(
        "networks", nargs="*", metavar="NETWORK", help="such as detector, skinnet-crops-tuned or compact"
    )
    train.add_argument("--out", type=at_home, metavar="RUN", help="the run folder; a run is started if it holds none")
    train.add_argument("--data", default="", metavar="FOLDER", help="the dataset of a new run")
    train.add_argument("--profile", default="", help="of a new run (default: cpu), or to --check (default: paper)")
    train.add_argument(
        "--set",
        action="extend",
        nargs="+",
        default=[],
        metavar="NAME=VALUE",
        help="train a variant with this setting, such as learning_rate=1e-4 or size=128,96",
    )
    train.add_argument("--name", default="", metavar="LABEL", help="the variant's name, by which it is a method")
    train.add_argument("--epochs", type=int, default=0, help="default: the profile's")
    train.add_argument(
        "--minutes", type=float, metavar="N", help="store a checkpoint and stop after N minutes; run again to go on"
    )
    train.add_argument("--tensorboard", action="store_true", help="also write the curves into RUN/tensorboard")
    instead = train.add_mutually_exclusive_group()
    instead.add_argument(
        "--check",
        action="store_true",
        help="train nothing: try a few steps of each network, and print its memory and the estimated time",
    )
    instead.add_argument(
        "--compare",
        nargs="+",
        type=at_home,
        metavar="RUN",
        help="train nothing: set these runs' trainings side by side",
    )
    train.add_argument("--report", type=at_home, metavar="DIR", help="where --compare writes its chart and table")
    train.set_defaults(run=run)


def _refuse(options: Namespace, names: tuple[str, ...], reason: str) -> None:
    """An option that would be passed over is a wrong call."""
    for name in names:
        if getattr(options, name):
            raise UsageError(f"--{name} has no effect {reason}. Leave it out.")


def run(options: Namespace) -> int:
    if options.minutes is not None and not options.minutes > 0:
        raise UsageError(f"--minutes is {options.minutes:g}; expected a number above 0.")
    if options.compare:
        _refuse(options, (*_ONLY_FOR_TRAINING, "out", "profile", "epochs"), "with --compare")
        return _compare(options)
    _refuse(options, ("report",), "without --compare")
    if options.check:
        _refuse(options, _ONLY_FOR_TRAINING, "with --check")
        return _check(options)
    if not options.networks or not options.out:
        raise UsageError("Name the networks and their run, as in `skinrepro train detector --out runs/paper`.")
    if (options.set or options.name) and len(options.networks) > 1:
        raise UsageError(f"A variant is of one network, but {len(options.networks)} are named. Train each on its own.")
    return _train(options)


def _changes(assignments: list[str]) -> dict[str, str]:
    changes = {}
    for assignment in assignments:
        name, equals_sign, value = assignment.partition("=")
        if not equals_sign or name in changes:
            raise UsageError(f"--set has {assignment!r}; expected NAME=VALUE, and each name only once.")
        changes[name] = value
    return changes


def _train(options: Namespace) -> int:
    deadline = time.monotonic() + 60 * (options.minutes or math.inf)  # the slow imports count too
    changes = _changes(options.set)

    from skinrepro.learning.records import weights_file
    from skinrepro.learning.training import TimeIsUp
    from skinrepro.runs import Run
    from skinrepro.runs.profiles import profile_named
    from skinrepro.workbench.training import profile_for, train

    profile = profile_for(options.out, options.data, options.profile)
    for network in options.networks:  # every name is checked before any is trained
        profile_named(profile).settings_of(network, options.epochs)
    for network in options.networks:
        try:
            curves = train(
                network,
                options.out,
                options.data,
                changes,
                options.name,
                profile=profile,
                epochs=options.epochs,
                tensorboard=options.tensorboard,
                deadline=deadline,
            )
        except TimeIsUp as reached:
            print(f"The time is up. {reached} Run the same command again to go on.")
            return 0
        name = curves["network"].iloc[0]
        for fold, last in curves.groupby("fold").last().iterrows():
            path = weights_file(options.out, name, fold)
            print(f"{path}: {last['validation']:.3f} on the validation images, after epoch {last['epoch']}")
        if name != network:
            print(f"It is now a method: --method {name} --weights {options.out}")
    print(f"Trained on {Run.open(options.out).caption}.")
    return 0


def _compare(options: Namespace) -> int:
    from skinrepro.report.trainings import compare_runs

    trainings = compare_runs(*options.compare, networks=options.networks)
    print(f"{trainings.table.to_string(index=False)}\n{trainings.caption}.")
    if options.report:
        trainings.save(options.report)
        print(f"See {options.report}")
    return 0


def _duration(hours: float) -> str:
    return f"{hours:.1f} h" if hours >= 1 else f"{60 * hours:.1f} min"


def _check(options: Namespace) -> int:
    from skinrepro.experiments import checking
    from skinrepro.runs import Run
    from skinrepro.runs.profiles import profile_named

    if options.out:
        _refuse(options, ("profile",), "on a run folder, which has its own")
        started = Run.open(options.out)
        plan = checking.Plan.of_run(started)
        subject = started.caption
    else:
        profile = options.profile or "paper"
        plan = checking.Plan.of_profile(profile_named(profile))
        subject = f"the {profile} profile on ISIC 2017"
    plan = plan.only(options.networks, options.epochs)

    print(f"Trying {subject}, on {checking.device_description()}.")
    print(_CHECK_ROW.format("network", "a step", "memory", "trainings", "all of them"), flush=True)
    total_hours = 0.0
    problems = []
    for name, trial in checking.check(plan):
        if trial.problem:
            problems.append(f"{name} cannot be trained here: {trial.problem}")
            continue
        hours = checking.estimated_hours(plan, name, trial)
        total_hours += hours
        step = f"{trial.step_seconds:.2f} s"
        memory = f"{trial.memory_gb:.1f} GB" if math.isfinite(trial.memory_gb) else "unknown"
        print(_CHECK_ROW.format(name, step, memory, len(plan.trainings(name)), _duration(hours)), flush=True)
    if not problems:
        print(f"Estimated time in all: {_duration(total_hours)}, from the start and in one process.")
    return complain(problems)
