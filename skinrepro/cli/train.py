"""`skinrepro train`."""

import math
import time
from argparse import ArgumentParser, Namespace

from skinrepro.cli.output import complain
from skinrepro.support.errors import UsageError
from skinrepro.support.files import at_home

_CHECK_ROW = "{:<22}{:>10}{:>12}{:>11}{:>14}"


def add_arguments(train: ArgumentParser) -> None:
    train.add_argument(
        "networks", nargs="*", metavar="NETWORK", help="such as detector, skinnet-crops-tuned or compact"
    )
    train.add_argument("--out", type=at_home, metavar="RUN", help="a run folder that 01_data has started")
    train.add_argument("--epochs", type=int, default=0, help="default: the profile's")
    train.add_argument(
        "--minutes", type=float, metavar="N", help="store a checkpoint and stop after N minutes; run again to go on"
    )
    train.add_argument(
        "--check",
        action="store_true",
        help="train nothing: try a few steps of each network, and print its memory and the estimated time",
    )
    train.add_argument("--profile", help="what --check tries when there is no --out; default: paper")
    train.set_defaults(run=run)


def run(options: Namespace) -> int:
    if options.profile and (options.out or not options.check):
        raise UsageError("--profile is only for --check without --out. A run folder has its own profile.")
    if options.minutes is not None and not options.minutes > 0:
        raise UsageError(f"--minutes is {options.minutes:g}; expected a number above 0.")
    if options.check:
        return _check(options)
    if not options.networks or not options.out:
        raise UsageError("Name the networks and their run, as in `skinrepro train detector --out runs/paper`.")
    return _train(options)


def _train(options: Namespace) -> int:
    deadline = time.monotonic() + 60 * (options.minutes or math.inf)  # the slow imports count too

    from skinrepro.experiments.training import train_folds
    from skinrepro.learning.training import TimeIsUp
    from skinrepro.runs import Run

    started = Run.open(options.out)
    for name in options.networks:  # every name is checked before any is trained
        started.settings(name, options.epochs)
    try:
        for name in options.networks:
            print(*train_folds(started, name, options.epochs, deadline), sep="\n")
    except TimeIsUp as reached:
        print(f"The time is up. {reached} Run the same command again to go on.")
    return 0


def _duration(hours: float) -> str:
    return f"{hours:.1f} h" if hours >= 1 else f"{60 * hours:.1f} min"


def _check(options: Namespace) -> int:
    from skinrepro.experiments import checking
    from skinrepro.runs import Run
    from skinrepro.runs.profiles import profile_named

    if options.out:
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
