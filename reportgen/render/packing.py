"""Compresses the scripts and data that a page embeds. It imports little, so that the command can start it early."""

import base64
import hashlib
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from zlib_ng import zlib_ng

GZIP_FORMAT = 31  # The value of `wbits` that selects it.


@cache
def pack_plotly() -> "Future[tuple[str, str]]":
    """Start packing plotly.js, which takes a while and can go on beside other work. Gives it, and its hash."""
    pool = ThreadPoolExecutor(1)
    packing = pool.submit(_packed_plotly)
    pool.shutdown(wait=False)
    return packing


def _packed_plotly() -> tuple[str, str]:
    """Read plotly.js from the installed package without importing it, and return it compressed, with its hash."""
    package = find_spec("plotly")
    assert package is not None and package.origin is not None
    script = (Path(package.origin).parent / "package_data" / "plotly.min.js").read_bytes()
    return packed(script, level=9), policy_hash(script)  # It is most of a page, and is packed beside other work.


def packed(data: bytes, level: int = 5) -> str:
    return base64.b64encode(zlib_ng.compress(data, level, GZIP_FORMAT)).decode()


def policy_hash(script: bytes) -> str:
    """Return the hash that admits a script under the page's Content-Security-Policy."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script).digest()).decode()}'"
