import io
import random
import struct
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from zsar.errors import ZsarError
from zsar.video.reader import VideoInfo, probe
from zsar.video.seq import read_seq, seq_header

PIXELS = 10**6
FRAMES = np.random.default_rng(0).integers(0, 256, (4, 10, 14, 3), dtype=np.uint8)
GREY = FRAMES[..., 0]
OFFSETS = {"version": 28, "width": 548, "height": 552, "bits": 556, "used_bits": 560}
OFFSETS |= {"image_bytes": 564, "kind": 568, "frames": 572, "record": 580, "packing": 620}


def header(fps=25.0, **fields):
    data = bytearray(1024)
    data[:24] = struct.pack("<I", 0xFEED) + "Norpix seq".encode("utf-16-le")
    struct.pack_into("<I", data, 32, 1024)
    struct.pack_into("<d", data, 584, fps)
    defaults = {"version": 3, "width": 14, "height": 10, "bits": 24, "used_bits": 8, "frames": 4}
    for name, value in (defaults | fields).items():
        struct.pack_into("<I", data, OFFSETS[name], value)
    return bytes(data)


def jpeg(frame):
    buffer = io.BytesIO()
    Image.fromarray(frame).save(buffer, "JPEG")
    return buffer.getvalue()


def jpeg_seq(images=FRAMES, gap=8, start=1024, **fields):
    records = [struct.pack("<I", len(data) + 4) + data + bytes(gap) for data in map(jpeg, images)]
    return header(**{"kind": 201} | fields).ljust(start, b"\0") + b"".join(records)


def raw_seq(images=FRAMES[..., ::-1], start=1024, **fields):
    sizes = {"kind": 200, "image_bytes": images[0].nbytes, "record": 512}
    records = [image.tobytes().ljust(512, b"\0") for image in images]
    return header(**sizes | fields).ljust(start, b"\0") + b"".join(records)


def decoded(frames):
    return np.stack([Image.open(io.BytesIO(jpeg(frame))).convert("RGB") for frame in frames])


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "clip.seq").write_bytes(data)
        return list(read_seq(tmp_path / "clip.seq", PIXELS))

    return read


GREY_AS_RGB = np.repeat(GREY[..., None], 3, axis=-1)
GOOD = {
    "jpeg": (jpeg_seq(), decoded(FRAMES)),
    "padded jpeg": (jpeg_seq(gap=16), decoded(FRAMES)),
    "grey jpeg": (jpeg_seq(GREY, kind=102, bits=8), decoded(GREY)),
    "version 5 jpeg": (jpeg_seq(version=5, kind=200, packing=1), decoded(FRAMES)),
    "aligned jpeg": (jpeg_seq(start=8192, version=5, kind=200, packing=1), decoded(FRAMES)),
    "jpeg, count unset": (jpeg_seq(frames=0), decoded(FRAMES)),
    "jpeg, count too high": (jpeg_seq(gap=16, frames=2**32 - 1), decoded(FRAMES)),
    "jpeg, then junk": (jpeg_seq() + b"junk" * 9, decoded(FRAMES)),
    "bgr": (raw_seq(), FRAMES),
    "bgr, count too high": (raw_seq(frames=2**32 - 1), FRAMES),
    "bgr, last padding absent": (raw_seq()[:-92], FRAMES),
    "grey": (raw_seq(GREY, kind=100, bits=8), GREY_AS_RGB),
    "version 5 grey": (raw_seq(GREY, 8192, kind=100, bits=8, version=5), GREY_AS_RGB),
    "12-bit grey": (raw_seq(GREY.astype("<u2") * 16, kind=100, bits=16, used_bits=12), GREY_AS_RGB),
}


@pytest.mark.parametrize("name", GOOD)
def test_frames_are_what_was_written(read, name):
    data, expected = GOOD[name]
    frames = read(data)
    np.testing.assert_array_equal(np.stack(frames), expected, strict=True)
    assert all(frame.flags.writeable and frame.flags.c_contiguous for frame in frames)


@pytest.mark.parametrize(("stated", "fps"), [(29.97, 29.97), (0, 30), (-1, 30), (np.nan, 30)])
def test_header(tmp_path, stated, fps):
    (tmp_path / "clip.seq").write_bytes(jpeg_seq(fps=stated))
    found = seq_header(tmp_path / "clip.seq")
    assert (found.width, found.height, found.frames, found.fps) == (14, 10, 4, fps)


@pytest.mark.shared
def test_file_written_by_streampix(shared):
    path = shared / "originals/sample_norpix6.seq"
    blocks = np.fromfile(path, np.uint8).reshape(7, 8192)
    frames = np.stack(list(read_seq(path, PIXELS)))
    np.testing.assert_array_equal(frames[..., 1], blocks[1:, : 32 * 36].reshape(6, 32, 36))
    assert seq_header(path).fps == 10


HUGE = {"width": 1000, "height": 1000, "image_bytes": 3 * 10**6, "record": 2**31}
BAD = {
    "empty": (b"", "not a Norpix"),
    "another format": (b"RIFF" * 999, "not a Norpix"),
    "header alone": (header(kind=201), "after 0 frames"),
    "cut jpeg": (jpeg_seq()[:-60], "after 3 frames"),
    "cut pixels": (raw_seq()[:-200], "after 3 frames"),
    "cut in padding": (raw_seq()[:-530], "after 3 frames"),
    "too many pixels": (jpeg_seq(width=60_000, height=60_000), "exceed the limit"),
    "size the file cannot hold": (raw_seq(**HUGE), "after 0 frames"),
    "record of 4 GB": (jpeg_seq()[:1024] + b"\xff" * 4 + jpeg(GREY[0]), "after 0 frames"),
    "jpeg of another size": (jpeg_seq(width=15), "unlike the header"),
    "no width": (raw_seq(width=0), "damaged header"),
    "overlapping records": (raw_seq(record=0), "damaged header"),
    "bayer": (raw_seq(kind=101), "format 101"),
    "h264": (raw_seq(version=5, packing=8), "compression 8"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_file_is_refused_without_believing_its_header(read, name):
    data, message = BAD[name]
    tracemalloc.start()
    with pytest.raises(ZsarError, match=message):
        read(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**20


def test_the_video_reader_takes_seq_files(tmp_path):
    (tmp_path / "clip.SEQ").write_bytes(jpeg_seq(fps=8.0))
    assert probe(tmp_path / "clip.SEQ") == VideoInfo(frames=4, width=14, height=10, seconds=0.5)


def test_missing_file(tmp_path):
    with pytest.raises(ZsarError, match="cannot be read"):
        seq_header(tmp_path / "absent.seq")


def mutate(rng):
    data = bytearray(rng.choice(list(GOOD.values()))[0])
    for _ in range(rng.randint(1, 4)):
        kind = rng.random()
        if kind < 0.3:
            value = rng.choice([0, 1, 5, 8, 16, 24, 100, 201, 2**16, 2**31, 2**32 - 1])
            struct.pack_into("<I", data, rng.choice([*OFFSETS.values(), 588, 1024]), value)
        else:
            position = rng.randrange(1024, len(data))
            data[position : position + rng.choice([0, 1, 1, 1, 9])] = rng.randbytes(1)
    return bytes(data[: rng.randrange(len(data))] if rng.random() < 0.2 else data)


def test_fuzzed_files_give_frames_or_one_error(read, tmp_path):
    rng, refused = random.Random(0), 0
    for _ in range(1500):
        try:
            frames = read(mutate(rng))
        except ZsarError:
            refused += 1
        else:
            found = seq_header(tmp_path / "clip.seq")
            assert {frame.shape for frame in frames} == {(found.height, found.width, 3)}
    assert 100 < refused < 1400
