"""Defines the command. Slow imports are delayed, so that `--help` and `--version` answer at once."""

import gc
import os
import signal
import sys
import warnings
from typing import Any

import click

from reportgen.console import open_streams, say
from reportgen.errors import InputError
from reportgen.options import FLAGS
from reportgen.platforms import TERMINATION_SIGNALS
from reportgen.version import __version__

BAD_INPUT, GATE_FAILED, INTERRUPTED, TERMINATED = 2, 3, 130, 143
EXIT_CODES = (
    "The exit code is 0 on success. It is 2 if the usage or the input is invalid, and then nothing is written. "
    "It is 3 if --require or --fail-on fails, and then the outputs are still written."
)
FLAG_WIDTH = 21  # The descriptions of all groups start in the same column.


def _flag(name: str) -> click.Option:
    metadata = FLAGS[name]
    description, bracket, default = metadata["help"].partition(" [default")
    if metadata["repeats"] and "Repeat" not in description:
        description += " The flag can be repeated."
    return click.Option(
        [f"--{name.replace('_', '-')}", *(["-o"] if name == "output" else [])],
        metavar=metadata["metavar"] or None,
        help=description + bracket + default,
        multiple=metadata["repeats"],
        is_flag=not metadata["metavar"] or None,
    )


class GroupedCommand(click.Command):
    """A command whose help lists the flags in groups."""

    def main(self, *arguments: Any, **keywords: Any) -> Any:
        """Run the command without click's expansion of wildcards on Windows.

        The readers expand path patterns on every system. click would also expand values such as `--show "*"`.
        """
        return super().main(*arguments, windows_expand_args=False, **keywords)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the flags under their groups. Flags that are not in `Options`, such as --help, join the last group."""
        groups: dict[str, list[tuple[str, str]]] = {metadata["group"]: [] for metadata in FLAGS.values()}
        for flag in self.get_params(ctx):
            if isinstance(flag, click.Option) and (record := flag.get_help_record(ctx)):
                group = FLAGS[flag.name]["group"] if flag.name in FLAGS else list(groups)[-1]
                groups[group].append((record[0].ljust(FLAG_WIDTH), record[1]))
        for group, records in groups.items():
            with formatter.section(group):
                formatter.write_dl(records)


@click.command(
    cls=GroupedCommand,
    params=[
        click.Argument(["results"], nargs=-1, metavar="[NAME[@SPLIT]=]PATH..."),
        *map(_flag, FLAGS),
        click.Option(["--config"], metavar="PATH", help="Read options from this TOML file. Flags override its values."),
    ],
    epilog=EXIT_CODES,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="reportgen")
def main(**given: Any) -> None:
    """Evaluate and compare classifiers from their result files, and write a report (the scorecard).

    \b
    Examples:
      reportgen resnet.csv vit.csv -o scorecard.html -o scorecard.pdf
      reportgen "runs/{model}/{dataset}/seed{run}.csv" -o table.tex
      reportgen new.csv old.csv --baseline old --require "accuracy>=baseline-0.01" -o summary.md

    Each PATH holds one model's results, as CSV, Parquet, JSON, npy or another format. A file has one row per test
    item, with the true label and the model's prediction or scores.

    NAME=PATH names the model. Files with the same NAME are training runs of one model, such as different seeds.
    NAME@val=PATH gives the model's results on another split, here "val". A PATH can contain the wildcard * and the
    placeholders {model}, {dataset}, {run}, {split}, {fold} and {repeat}, which take their values from the file paths.
    """
    values = {name: value for name, value in given.items() if value not in (None, (), False)}
    if str(values.get("jobs")).isdecimal():
        os.environ.setdefault("POLARS_MAX_THREADS", values["jobs"])
    gc.set_threshold(1_000_000)  # A report has many small objects and few cycles, so collection wastes time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Idle OpenBLAS threads busy-wait, and slow down our threads.
    for number in TERMINATION_SIGNALS:
        signal.signal(number, lambda *_: sys.exit(TERMINATED))  # Unwinding the stack removes the temporary files.
    open_streams()
    warnings.showwarning = lambda message, *_: say(f"warning: {message}", err=True)
    try:
        if not given["output"] or any(path.endswith(".html") for path in given["output"]):
            from reportgen.render.packing import pack_plotly

            pack_plotly()  # It uses a second core, which is idle during the imports below.
        from reportgen.api import run_command
        from reportgen.render import terminal

        if scorecard := run_command(values):
            terminal.show(scorecard._report, scorecard._options.output, quiet=scorecard._options.quiet)
    except InputError as error:
        for line in (f"error: {error.lines[0]}", *error.details):
            say(line, err=True)
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        say("interrupted", err=True)
        sys.exit(INTERRUPTED)
    gc.freeze()  # Otherwise Python searches every object for cycles as it exits.
    sys.exit(GATE_FAILED if scorecard and not scorecard.passed else 0)
