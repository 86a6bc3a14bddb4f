"""A finished evaluation, and writing it to files."""

import html
import json
import os
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from reportgen import export
from reportgen.content.blocks import Report
from reportgen.content.report import Context, compose
from reportgen.core.evaluation import Evaluation
from reportgen.core.scores import Workers
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.render import figures, latex, markdown, page, paper, scripts, typesetting
from reportgen.wording import listed


class Scorecard:
    """What `evaluate` returns."""

    def __init__(self, result: Evaluation, options: Options, command: str | None, inputs: Sequence[Path]) -> None:
        self._result, self._options, self._command, self._inputs = result, options, command, inputs

    @property
    def passed(self) -> bool:
        """Whether every rule of the gate holds."""
        return self._result.passed

    def to_dict(self) -> dict[str, Any]:
        """What the JSON file holds."""
        return export.to_dict(self._result, self._options.facts)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write .html, .pdf, .json, .md, .tex or .csv, by the path's extension."""
        check_outputs(Options(output=(Path(path),)), [*self._inputs, *filter(None, [self._options.ledger])])
        with drafted(self._contents([Path(path)], None, Workers())):
            pass

    def __repr__(self) -> str:
        return f"<Scorecard: {self._report.verdict.headline}>"

    def _repr_html_(self) -> str:
        """A frame keeps the page's styles and scripts apart from the notebook's."""
        source = html.escape(page.render(self._report))
        return f'<iframe title="Scorecard" srcdoc="{source}" style="width:100%;height:720px;border:0"></iframe>'

    @cached_property
    def _report(self) -> Report:
        options = self._options
        command = None if options.anonymous else self._command
        title, keeps_given_order = options.title or options.test_set, options.order == "given"
        return compose(Context(self._result, title, options.facts, command, keeps_given_order), options.sections)

    def _contents(self, paths: Sequence[Path], folder: Path | None, workers: Workers) -> dict[Path, str | bytes]:
        contents = {path: FORMATS[path.suffix.lower()](self) for path in workers.track("Writing", paths, len(paths))}
        if folder:
            contents |= {folder / name: content for name, content in figures.render(self._report).items()}
        return contents


FORMATS: dict[str, Callable[[Scorecard], str | bytes]] = {
    ".html": lambda card: page.render(card._report),
    ".pdf": lambda card: paper.render(card._report, card._options.paper),
    ".json": lambda card: json.dumps(card.to_dict(), allow_nan=False, ensure_ascii=False) + "\n",
    ".md": lambda card: markdown.render(card._report),
    ".tex": lambda card: latex.render(card._report),
    ".csv": lambda card: export.to_csv(card._result),
}


def check_outputs(options: Options, inputs: Sequence[Path]) -> None:
    """Find out before the work starts whether its results can be written."""
    for path in options.output:
        if path.suffix.lower() not in FORMATS:
            raise InputError(f"-o {path}: the extension must be {listed(FORMATS, 9, 'or')}.")
    ledger, folder = [*filter(None, [options.ledger])], [*filter(None, [options.figures])]
    for path in (*options.output, *ledger, *folder):
        real = Path(os.path.realpath(path))
        others = [*inputs, *(ledger if path is not options.ledger else [])]
        if any(
            real == Path(os.path.realpath(other)) or _is_same(real, other) or _is_same(real.parent, other)
            for other in others
        ):
            raise InputError(f"{path} would overwrite an input, or lie among its shards. Choose another path.")
        if os.path.exists(real) and os.path.isdir(real) != (path is options.figures):
            raise InputError(f"{path} is a {'folder' if os.path.isdir(real) else 'file'}. Choose another path.")
        home = next(parent for parent in real.parents if os.path.exists(parent))
        if home != real.parent and path is options.ledger:
            raise InputError(f"{path} cannot be written: the folder {path.parent} does not exist. Create it first.")
        if not home.is_dir() or not os.access(home, os.W_OK) or (os.path.exists(real) and not os.access(real, os.W_OK)):
            raise InputError(f"{path} cannot be written: there is no folder with permission to write there.")
    if folder or any(path.suffix.lower() == ".pdf" for path in options.output):
        typesetting.load_weasyprint()
    if any(path.suffix.lower() == ".html" for path in options.output):
        scripts.pack_plotly()


def _is_same(a: Path, b: Path) -> bool:
    return os.path.exists(a) and os.path.exists(b) and os.path.samefile(a, b)


@contextmanager
def drafted(contents: Mapping[Path, str | bytes]) -> Iterator[None]:
    """Write every file beside its place, and move them in after the block. A failure leaves the earlier ones whole."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            real = Path(os.path.realpath(path))
            real.parent.mkdir(parents=True, exist_ok=True)
            drafts[real] = real.with_name(f".{secrets.token_hex(6)}.part")
            drafts[real].write_bytes(content if isinstance(content, bytes) else content.encode("utf-8", "replace"))
        yield
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
