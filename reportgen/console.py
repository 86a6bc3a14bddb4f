"""Printing a line, whatever has become of stdout and stderr."""

import errno
import io
import os
import sys

import click

from reportgen.wording import printable

ASCII = str.maketrans({"−": "-", "–": "-", "·": "|", "…": "~", "†": "+", "±": "+/-"})


def open_streams() -> None:
    """Stand in for a stream that is closed, and escape the characters that a stream's encoding lacks."""
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115 - It lasts as long as the process.
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def say(text: str, colour: str | None = None, bold: bool | None = None, err: bool = False) -> None:
    """A stream that fails is given up on, so that `| head` or a full disk changes no exit code."""
    stream = sys.stderr if err else sys.stdout
    is_unicode = "utf" in (stream.encoding or "").lower()
    try:
        click.secho(printable(text if is_unicode else text.translate(ASCII)), fg=colour, bold=bold, err=err)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # Python flushes what is left when it exits.
        if not err and error.errno != errno.EPIPE:
            say(f"warning: stdout cannot be written: {error.strerror}.", err=True)
