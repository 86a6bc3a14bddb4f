"""File formats. Each reader gives a `Table` and knows nothing of what its columns mean."""

import csv
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError

import polars as pl

from reportgen.errors import InputError
from reportgen.inputs.containers import arrays, columnar, delimited, records, workbook
from reportgen.inputs.containers.footer import without_footer
from reportgen.inputs.table import Hints, Table

READERS: dict[str, Callable[[Path, Hints], Table]] = {
    ".npy": arrays.read_npy,
    ".npz": arrays.read_npz,
    ".safetensors": arrays.read_safetensors,
    ".parquet": columnar.read_parquet,
    ".pq": columnar.read_parquet,
    ".arrow": columnar.read_arrow,
    ".feather": columnar.read_arrow,
    ".ipc": columnar.read_arrow,
    ".json": records.read_json,
    ".jsonl": records.read_json,
    ".ndjson": records.read_json,
    ".xlsx": workbook.read_xlsx,
    ".xlsm": workbook.read_xlsx,
}
PICKLES = (".pkl", ".pickle", ".pt", ".pth", ".joblib")
UNREAD = (".xls", ".ods", ".h5", ".hdf5", ".mat", ".rds", ".rdata", ".zip", ".bz2", ".xz", ".zst", ".tar")
DAMAGE = (ValueError, EOFError, OverflowError, TokenError, SyntaxError, NotImplementedError, csv.Error, zlib.error)


def extension(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_table(path: Path, hints: Hints) -> Table:
    """An unknown extension is delimited text."""
    kind = extension(path)
    if kind in PICKLES:
        raise arrays.pickle_refusal(str(path))
    if kind in UNREAD:
        raise InputError(f"{path}: {kind} files are not read. Save it as CSV, Parquet, .xlsx or .npz.")
    with reading(path):
        return without_footer(READERS.get(kind, delimited.read_delimited)(path, hints))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the many ways in which libraries report a bad file into one."""
    try:
        yield
    except InputError:
        raise
    except UnicodeError as error:
        encoding = getattr(error, "encoding", "the expected")
        raise InputError(
            f"{path} is not {encoding} text. Name its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from None
    except MemoryError:
        raise InputError(f"{path} does not fit in memory. Save wide scores as .npy, which is read in blocks.") from None
    except (OSError, zipfile.BadZipFile, pl.exceptions.PolarsError, pl.exceptions.PanicException, *DAMAGE) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None
        detail = str(error).partition("\n")[0][:200]
        raise InputError(f"{path} is damaged, or not what its name says ({detail}). Save it again.") from None
