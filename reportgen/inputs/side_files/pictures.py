"""Finds each item's image, and makes its thumbnail."""

import io
import math
import os
import threading
from collections.abc import Iterator
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np
import polars as pl
from PIL import Image, ImageOps

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.records import Record

SIDE = 112
PIXELATED = 20
MAX_PIXELS = 80_000_000  # Below Pillow's own limit, at which it only warns.
LARGE_PIXELS = 8_000_000
ONE_LARGE_PICTURE = threading.Lock()  # Larger pictures are decoded one at a time, however many threads there are.
WORKING_SIDE = 8 * SIDE  # A picture is subsampled to this size before any conversion, since each one makes a copy.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "PPM")
EXTENSIONS = ("", ".jpg", ".png", ".jpeg", ".JPEG", ".JPG", ".PNG", ".webp", ".tif", ".tiff", ".bmp")


class Pictures(Protocol):
    def open(self, item: int) -> Image.Image:
        """Open an item's image, or raise an exception if there is none."""


class InFolder(Record):
    """Images in a folder. An id is a path from that folder or the current one, or a unique file name inside it."""

    folder: Path
    ids: pl.Series

    def open(self, item: int) -> Image.Image:
        home, name = Path(os.path.realpath(self.folder)), str(self.ids[item]).replace("\\", "/")
        for path in map(Path, map(os.path.realpath, self._places(name))):
            if path.is_relative_to(home) and path.is_file():
                return Image.open(path, formats=FORMATS)
        raise FileNotFoundError(self.ids[item])

    def _places(self, name: str) -> Iterator[Path]:
        """Yield the paths that an id may refer to. The id may omit the extension."""
        names = [f"{name}{extension}" for extension in EXTENSIONS]
        yield from (start / file for start in (self.folder, Path()) for file in names)
        yield from (paths[0] for file in names if len(paths := self._by_name.get(file, [])) == 1)

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for folder, _, names in os.walk(self.folder):
            for name in names:
                found.setdefault(name, []).append(Path(folder, name))
        return found


class InColumn(Record):
    files: pl.Series

    def open(self, item: int) -> Image.Image:
        return Image.open(io.BytesIO(self.files[item] or b""), formats=FORMATS)


class InArray(Record):
    pixels: Array  # (pictures, height, width, channels)
    rows: Array

    def open(self, item: int) -> Image.Image:
        step = math.ceil(max(self.pixels.shape[1:3]) / WORKING_SIDE)
        pixels = _as_bytes(self.pixels[self.rows[item], ::step, ::step])
        return Image.fromarray(pixels[:, :, 0] if pixels.shape[2] == 1 else pixels)


def read_pixels(path: Path) -> Array:
    """Map an .npy file of images as (images, height, width, channels). Flat rows are square greyscale images."""
    try:
        pixels: Array = np.lib.format.open_memmap(path, "r")
    except OSError as error:
        raise InputError(f"--images {path} cannot be read: {error.strerror}.") from None
    except ValueError:
        fix = "For pictures in a column of a result or truth file, use --show COLUMN."
        raise InputError(f"--images {path} is neither a folder nor an .npy of numbers. {fix}") from None
    shape = pixels.shape
    if pixels.ndim == 2 and (side := math.isqrt(shape[1])) ** 2 == shape[1]:
        pixels = pixels.reshape(len(pixels), side, side)
    if pixels.ndim == 3:
        pixels = pixels[..., None]
    if pixels.ndim == 4 and shape[1] in (1, 3, 4) and pixels.shape[3] not in (1, 3, 4):
        pixels = pixels.transpose(0, 2, 3, 1)
    if pixels.ndim != 4 or pixels.shape[3] not in (1, 3, 4) or pixels.dtype.kind not in "biuf":
        raise InputError(
            f"--images {path} holds {pixels.dtype} values of the shape {shape}. Save numbers as (items, height, "
            "width), optionally with an axis of 1, 3 or 4 channels before the height or after the width."
        )
    return pixels


def _as_bytes(pixels: Array) -> Array:
    """Convert to uint8. Other types are rescaled from their range to 0–255, which undoes a normalization."""
    if pixels.dtype == np.uint8:
        return np.ascontiguousarray(pixels)
    values = np.nan_to_num(pixels.astype(np.float64), posinf=0, neginf=0)
    stretched: Array = (255 * (values - values.min()) / (np.ptp(values) or 1)).round().astype(np.uint8, order="C")
    return stretched


def thumbnail(pictures: Pictures, item: int) -> bytes | None:
    """Return a small WebP image without the file's metadata, or None if the image is missing or damaged."""
    try:
        with pictures.open(item) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                return None
            picture.draft("RGB", (SIDE, SIDE))
            with ONE_LARGE_PICTURE if picture.width * picture.height > LARGE_PIXELS else nullcontext():
                picture.thumbnail((WORKING_SIDE, WORKING_SIDE), Image.Resampling.NEAREST, reducing_gap=None)
            upright = ImageOps.exif_transpose(picture)
        if upright.mode.startswith(("I", "F")):
            upright = Image.fromarray(_as_bytes(np.asarray(upright)))
        small = upright.convert("RGBA" if upright.has_transparency_data else "RGB")
        small.thumbnail((SIDE, SIDE))
        bare, file = Image.new("RGB", small.size, "white"), io.BytesIO()
        bare.paste(small, mask=small if small.mode == "RGBA" else None)
        if max(bare.size) <= PIXELATED:  # Its pixels stay squares when it is drawn larger.
            ImageOps.scale(bare, SIDE // max(bare.size), Image.Resampling.NEAREST).save(file, "WEBP", lossless=True)
        else:
            bare.save(file, "WEBP", quality=85 if max(bare.size) <= SIDE / 2 else 60)
    except Exception:  # Pillow's decoders raise errors of many kinds.
        return None
    return file.getvalue()
