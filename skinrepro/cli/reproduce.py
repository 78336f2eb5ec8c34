"""`skinrepro reproduce`."""

from argparse import ArgumentParser, Namespace

from skinrepro.support.files import at_home


def add_arguments(reproduce: ArgumentParser) -> None:
    reproduce.add_argument("--profile", help="demo (minutes; the default), cpu (hours), or gpu and paper (for a GPU)")
    reproduce.add_argument("--data", default="", metavar="FOLDER", help="a dataset's folder; default: phantoms")
    reproduce.add_argument("--out", metavar="DIR", help="default: runs/PROFILE-DATA")
    reproduce.add_argument(
        "-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="a notebook parameter"
    )
    reproduce.add_argument(
        "--method", action="append", metavar="MODULE:FUNCTION", help="score your own method too; may be repeated"
    )
    reproduce.add_argument("--until", default="09", metavar="NN", help="stop after this notebook")
    reproduce.add_argument("--notebooks", type=at_home, metavar="FOLDER", help="your own copies of the notebooks")
    reproduce.set_defaults(run=run)


def run(options: Namespace) -> int:
    from skinrepro.runs import chain
    from skinrepro.runs.profiles import SHIPPED_PROFILE
    from skinrepro.runs.record import SHIPPED

    parameters = {"profile": options.profile, "data": options.data, "out": options.out} | dict(options.p)
    if options.method:
        parameters["methods"] = options.method
    is_shipped = parameters.get("weights") == SHIPPED
    if parameters["profile"] is None:
        parameters["profile"] = SHIPPED_PROFILE if is_shipped else "demo"
    source = parameters["data"] or parameters.get("download_to", "")
    if not parameters["out"]:
        parameters["out"] = chain.default_folder(parameters["profile"], source, is_shipped)
    if not source:
        networks = "the shipped weights" if is_shipped else "small backbones with random weights"
        print(f"No data given: using synthetic phantoms, and {networks}.")
    out = chain.reproduce(parameters, options.notebooks, options.until, lambda line: print(line, flush=True))
    report = out / "report.html"
    print(f"Report: {report}" if report.exists() else f"Run folder: {out}")
    return 0
