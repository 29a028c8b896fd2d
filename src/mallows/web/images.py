"""Items that are pictures in a folder."""

import io
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from xml.etree import ElementTree

from mallows.base.errors import InputError
from mallows.base.extras import require
from mallows.base.phrases import listing
from mallows.base.types import Label

MEDIA_TYPES = {
    ".avif": "image/avif",
    ".bmp": "image/bmp",
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}
_KINDS = ", ".join(MEDIA_TYPES)
# What Pillow calls the formats that browsers show. They go by a file's content, not by its name.
_FORMATS = ("AVIF", "BMP", "GIF", "JPEG", "PNG", "WEBP")
# A larger file is shown from a reduced copy until the judge zooms in. This many bytes take a second at 4 Mbit/s.
_LIGHT_BYTES = 500_000
# The longer side of that copy: half of a wide screen at two device pixels to a point.
_PREVIEW_PIXELS = 1400
_PREVIEW_QUALITY = 88


def image_names(folder: Path) -> tuple[list[str], list[str]]:
    """The names of the images directly in `folder`, and those of its other visible files."""
    try:
        names = sorted(path.name for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    except OSError as error:
        raise InputError(f"Cannot open the folder {folder}: {error.strerror}. Give a folder of images.") from None
    images = [name for name in names if Path(name).suffix.lower() in MEDIA_TYPES]
    if not images:
        raise InputError(f"The folder {folder} holds no image. A browser shows {_KINDS}.")
    return images, [name for name in names if Path(name).suffix.lower() not in MEDIA_TYPES]


def image_file(folder: Path, item: Label) -> Path | None:
    """The image that `item` names, unless that is missing or leads out of `folder`, by dots or by a link."""
    try:
        path = (folder / str(item)).resolve()
        is_image = path.is_relative_to(folder.resolve()) and path.suffix.lower() in MEDIA_TYPES and path.is_file()
    except (OSError, RuntimeError, ValueError):
        return None
    return path if is_image else None


def check_images(folder: Path, items: Sequence[Label]) -> None:
    """Refuse items that could not be shown."""
    if wrong := [item for item in items if image_file(folder, item) is None]:
        raise InputError(
            f"The folder {folder} holds no image for {listing(wrong)}. Each item must name a file in it "
            f"({_KINDS}), and not a link that leads out of it."
        )
    if broken := [item for item in items if not _is_whole(path := folder / str(item), _stamp(path))]:
        raise InputError(
            f"A browser could not show {listing(broken)} in the folder {folder}: empty, cut short, too large or not a "
            "picture. Replace each such file, or leave it out of a new study."
        )


def reduced_copy(path: Path) -> bytes | None:
    """A quicker WebP copy of a heavy picture. None if the file serves as well, or a copy would look unlike it."""
    is_light = path.stat().st_size <= _LIGHT_BYTES or path.suffix.lower() == ".svg"
    return None if is_light or not _is_whole(path, _stamp(path)) else _reduced(path, _stamp(path))


def _stamp(path: Path) -> tuple[int, int]:
    """Part of a cache's key, so that a file that is replaced is read again."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns


@lru_cache(maxsize=100_000)
def _is_whole(path: Path, stamp: tuple[int, int]) -> bool:
    if path.suffix.lower() == ".svg":
        try:
            return ElementTree.parse(path).getroot().tag == "{http://www.w3.org/2000/svg}svg"
        except (OSError, ElementTree.ParseError, LookupError, ValueError):
            return False
    images = require("PIL.Image", "Showing pictures")
    try:
        with images.open(path, formats=_FORMATS) as image:
            image.draft(None, (1, 1))  # A JPEG is still read to its end, but at an eighth of its size.
            image.load()
    except (OSError, SyntaxError, ValueError, images.DecompressionBombError):
        return False
    return True


@lru_cache(maxsize=256)
def _reduced(path: Path, stamp: tuple[int, int]) -> bytes | None:
    from PIL import Image, ImageOps

    with Image.open(path, formats=_FORMATS) as image:
        # A camera's JPEG may hold further frames, which no browser plays.
        is_moving = getattr(image, "is_animated", False) and image.format != "MPO"
        # WebP has no grey mode, and so no place for a grey picture's profile.
        is_plain_grey = image.mode == "L" and "icc_profile" not in image.info
        if is_moving or not (is_plain_grey or image.mode in ("RGB", "RGBA")) or "transparency" in image.info:
            return None
        image.thumbnail((_PREVIEW_PIXELS, _PREVIEW_PIXELS), Image.Resampling.LANCZOS)
        copy, profile = io.BytesIO(), image.info.get("icc_profile")
        ImageOps.exif_transpose(image).save(copy, "WEBP", quality=_PREVIEW_QUALITY, method=1, icc_profile=profile)
    return copy.getvalue() if copy.tell() < stamp[0] else None
