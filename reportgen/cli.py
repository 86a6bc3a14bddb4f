"""The command. It loads nothing heavy until there is work to do."""

import gc
import os
import signal
import sys
import warnings
from dataclasses import fields
from typing import Any

import click

from reportgen.console import open_streams, say
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.version import __version__

BAD_INPUT, GATE_FAILED, INTERRUPTED, TERMINATED = 2, 3, 130, 143
EXAMPLES = """\b
Examples:
  reportgen resnet.csv vit.csv
  reportgen ResNet=a.npy ViT=b.npy --truth y.npy --classes names.txt -o r.html -o r.pdf
  reportgen 'ours=seeds/*.csv' theirs=base.csv --slice site
  reportgen 'runs/{model}/{dataset}/seed{run}.csv' -o main.tex
  reportgen m@val=val.csv m=test.csv --threshold max-f1
  reportgen new.csv old.csv --baseline old --require 'accuracy>=baseline-0.01'

\b
Exit codes: 0 done; 2 bad usage or input, nothing written; 3 the gate failed, everything written.
"""


def _flags() -> list[click.Parameter]:
    flags: list[click.Parameter] = [click.Argument(["results"], nargs=-1, metavar="[NAME][@SPLIT]=PATH...")]
    for option in fields(Options):
        if about := option.metadata if "help" in option.metadata else None:
            names = [f"--{option.name.replace('_', '-')}", *(["-o"] if option.name == "output" else [])]
            text = about["help"] + " Repeats." * about["repeats"]
            is_switch = not about["metavar"]
            flags.append(
                click.Option(
                    names,
                    metavar=about["metavar"] or None,
                    help=text,
                    multiple=about["repeats"],
                    is_flag=is_switch or None,
                )
            )
    return [*flags, click.Option(["--config"], metavar="PATH", help="A TOML file of these options. Flags win.")]


@click.command(
    params=_flags(),
    epilog=EXAMPLES,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="reportgen")
def main(**given: Any) -> None:
    """Turn classifiers' result files into a scorecard.

    Each argument is a file of one model's predictions (CSV, Parquet, npy, npz, JSON and more) or a folder of its
    shards. The same NAME on several files makes them runs of one model.
    """
    values = {name: value for name, value in given.items() if value not in (None, (), False)}
    if str(values.get("jobs")).isdecimal():
        os.environ.setdefault("POLARS_MAX_THREADS", values["jobs"])
    gc.set_threshold(1_000_000)  # A report is many small objects and few cycles, so collecting is wasted time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin, and compete with ours.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))  # Unwinding removes the scratch files.
    open_streams()
    warnings.showwarning = lambda message, *_: say(f"warning: {message}", err=True)
    try:
        from reportgen.api import run_command
        from reportgen.render import terminal

        if scorecard := run_command(values):
            terminal.show(scorecard._report, scorecard._options.output, scorecard._options.quiet)
    except InputError as error:
        for line in (f"error: {error.lines[0]}", *error.details):
            say(line, err=True)
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        say("interrupted", err=True)
        sys.exit(INTERRUPTED)
    gc.freeze()  # Otherwise Python searches every object for cycles as it exits.
    sys.exit(GATE_FAILED if scorecard and not scorecard.passed else 0)
