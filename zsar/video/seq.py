"""Norpix `.seq` files, in which Olympic Sports is shipped.

A little-endian header of 1,024 bytes is followed by one record per frame. An uncompressed record
has a fixed size: pixels, a time stamp, padding. A JPEG record is its length (which counts its own
4 bytes), the JPEG, a time stamp of 8 bytes and, from some writers, 8 bytes of padding.

Messages leave the file's name to the caller.
"""

import io
import itertools
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL.JpegImagePlugin import JpegImageFile

from zsar.errors import ZsarError

HEADER_BYTES = 1024
ALIGNED_START = 8192
"""Where version 5 puts its first uncompressed frame."""
DEFAULT_FPS = 30.0

_FIELDS = struct.Struct("<I24xi4x512x7I4xId28xI")
_MAGIC = 0xFEED
_GREY, _BGR = 100, 200
_JPEG_FORMATS = (102, 201)
_JPEG_COMPRESSION = 1
_JPEG_START = b"\xff\xd8\xff"
_RAW_DEPTHS = {_GREY: (8, 16), _BGR: (24,)}


@dataclass(frozen=True)
class SeqHeader:
    width: int
    height: int
    frames: int
    """As the header states it. 0 where the writer did not fill it in."""
    fps: float
    """As the header states it, or DEFAULT_FPS where that is no frame rate."""
    jpeg: bool
    pixel_bits: int
    used_bits: int
    """Bits of a 16-bit grey pixel that hold the picture."""
    record_bytes: int
    """Distance between uncompressed frames."""
    version: int


def seq_header(path: Path) -> SeqHeader:
    with _open(path) as file:
        return _read_header(file)


def read_seq(path: Path, max_pixels: int) -> Iterator[NDArray[np.uint8]]:
    """RGB frames, (height, width, 3), one at a time.

    A file that ends after a whole record is complete, even if its header counts more frames.
    """
    with _open(path) as file:
        header = _read_header(file)
        if header.width * header.height > max_pixels:
            raise ZsarError(
                f"frames of {header.width} x {header.height} exceed the limit of "
                f"{max_pixels:,} pixels"
            )
        read = _jpeg_frames if header.jpeg else _raw_frames
        frames = read(file, header, os.fstat(file.fileno()).st_size)
        yield from itertools.islice(frames, header.frames or None)


@contextmanager
def _open(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise ZsarError(f"cannot be read ({error.strerror})") from None


def _read_header(file: BinaryIO) -> SeqHeader:
    data = file.read(HEADER_BYTES)
    if len(data) < HEADER_BYTES or _FIELDS.unpack_from(data)[0] != _MAGIC:
        raise ZsarError("not a Norpix .seq file, or cut short within its header")
    _, version, width, height, bits, used_bits, image_bytes, kind, frames, record, fps, packing = (
        _FIELDS.unpack_from(data)
    )
    packing = packing if version >= 5 else 0
    jpeg = kind in _JPEG_FORMATS or (kind in _RAW_DEPTHS and packing == _JPEG_COMPRESSION)
    if not jpeg and (packing or bits not in _RAW_DEPTHS.get(kind, ())):
        raise ZsarError(
            f".seq format {kind} at {bits} bits with compression {packing} is not supported; "
            "export it as JPEG, or as uncompressed grey or BGR"
        )
    fits = jpeg or width * height * bits // 8 == image_bytes <= record
    if not (width and height and fits):
        raise ZsarError(f"damaged header: frames of {width} x {height} in {image_bytes} bytes")
    fps = fps if 1e-3 <= fps <= 1e6 else DEFAULT_FPS
    used_bits = used_bits if 8 <= used_bits <= 16 else 16
    return SeqHeader(width, height, frames, fps, jpeg, bits, used_bits, record, version)


def _cut_short(frames: int) -> ZsarError:
    return ZsarError(f"damaged or cut short after {frames} frames")


def _raw_frames(file: BinaryIO, header: SeqHeader, size: int) -> Iterator[NDArray[np.uint8]]:
    image_bytes = header.width * header.height * header.pixel_bits // 8
    start = ALIGNED_START if header.version >= 5 else HEADER_BYTES
    for number in itertools.count():
        position = start + number * header.record_bytes
        if number and (position == size or (position > size and not header.frames)):
            return
        file.seek(position)
        if position + image_bytes > size or len(data := file.read(image_bytes)) < image_bytes:
            raise _cut_short(number)
        if header.pixel_bits == 16:
            pixels = np.minimum(np.frombuffer(data, "<u2") >> (header.used_bits - 8), 255)
        else:
            pixels = np.frombuffer(data, np.uint8)
        rgb = np.empty((header.height, header.width, 3), np.uint8)
        rgb[:] = pixels.reshape(header.height, header.width, -1)[:, :, ::-1]
        yield rgb


def _jpeg_frames(file: BinaryIO, header: SeqHeader, size: int) -> Iterator[NDArray[np.uint8]]:
    longest = 2**20 + 8 * header.width * header.height  # far more than noise takes at quality 100
    places: tuple[int, ...] = (HEADER_BYTES, ALIGNED_START)
    for number in itertools.count():
        position = next((place for place in places if _holds_jpeg(file, place)), None)
        if position is None:
            if number and size <= places[-1]:
                return
            raise _cut_short(number)
        file.seek(position)
        length = int.from_bytes(file.read(4), "little")
        if not 4 < length <= min(longest, size - position):
            raise _cut_short(number)
        yield _decode_jpeg(file.read(length - 4), header, number)
        places = (position + length + 8, position + length + 16)


def _holds_jpeg(file: BinaryIO, position: int) -> bool:
    file.seek(position + 4)
    return file.read(len(_JPEG_START)) == _JPEG_START


def _decode_jpeg(data: bytes, header: SeqHeader, number: int) -> NDArray[np.uint8]:
    try:
        image = JpegImageFile(io.BytesIO(data))
        if image.size != (header.width, header.height):
            raise ValueError(f"it is {image.width} x {image.height}, unlike the header")
        return np.array(image.convert("RGB"))
    except (OSError, SyntaxError, ValueError) as error:
        raise ZsarError(f"frame {number} is a damaged JPEG ({error})") from None
