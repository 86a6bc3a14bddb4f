"""Writing files: checked before the work starts, and put in their places all at once."""

import os
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from reportgen.errors import InputError
from reportgen.formats import FORMATS
from reportgen.options import Options
from reportgen.wording import listed

ITEM_EXTENSIONS = (".csv", ".parquet")


def check_outputs(options: Sequence[Options], inputs: Sequence[Path]) -> None:
    """Find out whether what a report and its data sets ask for can be written."""
    files = [path for own in options for path in own.output]
    ledgers = list(dict.fromkeys(own.ledger for own in options if own.ledger))
    folders = [own.figures for own in options if own.figures]
    for path in files:
        if path.suffix.lower() not in FORMATS:
            raise InputError(f"-o {path}: the extension must be {listed(FORMATS, 9, 'or')}.")
    tables = list(dict.fromkeys(own.items for own in options if own.items))
    for path in tables:
        if path.suffix.lower() not in ITEM_EXTENSIONS:
            raise InputError(f"--items {path}: the extension must be {listed(ITEM_EXTENSIONS, last='or')}.")
        _check_place(path, files, is_folder=False)
    for path in (*files, *tables, *folders):
        _check_place(path, [*inputs, *ledgers], is_folder=path in folders)
    for path in ledgers:
        if not os.path.exists(Path(os.path.realpath(path)).parent):
            raise InputError(f"{path} cannot be written: the folder {path.parent} does not exist. Create it first.")
        _check_place(path, inputs, is_folder=False)
    for path in files:
        FORMATS[path.suffix.lower()].prepare()
    if folders:
        FORMATS[".pdf"].prepare()


def _check_place(path: Path, taken: Sequence[Path], *, is_folder: bool) -> None:
    real = Path(os.path.realpath(path))
    if any(real == Path(os.path.realpath(o)) or _is_same(real, o) or _is_same(real.parent, o) for o in taken):
        raise InputError(
            f"{path} would overwrite an input or another output, or lie among its shards. Choose another path."
        )
    if os.path.exists(real) and os.path.isdir(real) != is_folder:
        raise InputError(f"{path} is a {'folder' if os.path.isdir(real) else 'file'}. Choose another path.")
    home = next(parent for parent in real.parents if os.path.exists(parent))
    if not home.is_dir() or not os.access(home, os.W_OK) or (os.path.exists(real) and not os.access(real, os.W_OK)):
        raise InputError(f"{path} cannot be written: there is no folder with permission to write there.")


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
