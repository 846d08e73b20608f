import hashlib
import json
import os
import subprocess
import sys
import wave

import cv2
import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.clips import number_of, numbered_frame, numbered_video, write_video
from zsar.errors import ZsarError
from zsar.video.reader import grey_frames, probe, read_frames
from zsar.video.sampling import Framing, sample_clips, time_windows, uniform_frames

WHOLE = Framing(8, 160, None)


@pytest.mark.parametrize(
    ("name", "codec", "pixels"),
    [
        ("h264.mp4", "libx264", "yuv420p"),
        ("ten_bit.mov", "libx265", "yuv420p10le"),
        ("av1.mkv", "libsvtav1", "yuv420p"),
        ("vp9.webm", "libvpx-vp9", "yuv420p"),
        ("broadcast.ts", "libx264", "yuv420p"),
        ("xvid.AVI", "mpeg4", "yuv420p"),
        ("grey.mkv", "ffv1", "gray"),
        ("animation.gif", "gif", "rgb8"),
        ("a [b] (c) & d; #e! it's é %d: f.mp4", "libx264", "yuv420p"),
        (os.fsdecode(b"latin\xe9.mp4"), "libx264", "yuv420p"),
    ],
)
def test_every_format_gives_its_frames_in_order(tmp_path, name, codec, pixels):
    written = numbered_video(tmp_path / f"clip.{name.rpartition('.')[2]}", 30, codec, pixels)
    path = written.rename(tmp_path / name)
    assert [number_of(frame.rgb()) for frame in read_frames(path)] == list(range(30))
    [clip] = sample_clips(path, [range(probe(path).frames)], WHOLE)
    assert [number_of(frame) for frame in clip] == [1, 5, 9, 13, 16, 20, 24, 28]


def test_variable_rate_and_odd_size(tmp_path):
    stamps = [0, 1, 2, 30, 31, 32, 33, 80, 81, 140]
    frames = [numbered_frame(number, 161, 97) for number in range(10)]
    path = write_video(tmp_path / "phone.mp4", frames, pixels="yuv444p", stamps=stamps)
    assert [number_of(frame.rgb()) for frame in read_frames(path)] == list(range(10))
    assert time_windows(path, 1) == {0: range(3), 1: range(3, 7), 3: range(7, 9), 5: range(9, 10)}


@pytest.mark.parametrize("degrees", [90, 180, -90])
def test_rotation_flag_gives_the_upright_frame_as_opencv_does(tmp_path, degrees):
    upright = numbered_frame(5)
    stored = [np.rot90(upright, -degrees // 90)] * 3
    path = write_video(tmp_path / "phone.mp4", stored, rotation=degrees)
    frame = next(read_frames(path)).rgb().astype(int)
    assert np.abs(frame - upright).mean() < 3
    assert np.abs(frame - cv2.VideoCapture(str(path)).read()[1][..., ::-1]).mean() < 1


def test_tags_that_are_not_utf8(tmp_path):
    path = numbered_video(tmp_path / "old.avi", 5, "mpeg4")
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"L\xe9\xff\xfe"))
    assert probe(path).frames == 5


@pytest.mark.shared
@pytest.mark.parametrize(
    "name", ["v_BalanceBeam_g13_c04.avi", "April_09_brush_hair_u_nm_np1_ba_goo_0.avi"]
)
def test_original_clips_equal_opencv_read_in_order(shared, name):
    path = shared / "originals" / name
    capture, expected = cv2.VideoCapture(str(path)), []
    while (image := capture.read()[1]) is not None:
        expected.append(image[..., ::-1])
    assert probe(path).frames == len(expected)
    framing = Framing(16, 112, 128)
    [clip] = sample_clips(path, [range(len(expected))], framing)
    wanted = [framing.fit(expected[n]) for n in uniform_frames(range(len(expected)), 16)]
    assert np.abs(clip.astype(int) - wanted).mean() < 0.5


@pytest.mark.shared
def test_grey_frames_have_the_published_hashes(shared):
    for clip in json.loads((shared / "trajectories/golden.json").read_text()):
        frames = list(grey_frames(shared / "trajectories/clips" / clip["clip"]))
        used = np.stack(frames[: clip["frames_used"]])
        assert hashlib.sha256(used.tobytes()).hexdigest() == clip["grey_sha256"]


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", "libx264", None),
        ("a.mp4", "libx264", {"movflags": "faststart"}),
        ("a.avi", "mpeg4", None),
        ("a.mkv", "libx264", None),
        ("a.webm", "libvpx", None),
    ],
)
@pytest.mark.parametrize("share", [0.5, 0.8])
def test_a_cut_file_is_refused(tmp_path, name, codec, options, share):
    noise = np.random.default_rng(0).integers(0, 256, (60, 48, 64, 3), np.uint8)
    path = write_video(tmp_path / name, noise, codec, options=options)
    assert probe(path).frames == 60
    os.truncate(path, int(path.stat().st_size * share))
    with pytest.raises(ZsarError, match="cut short"):
        probe(path)


def test_files_that_are_no_videos_say_why(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.avi").write_text("not a video\n" * 50)
    with wave.open(str(tmp_path / "sound.mov"), "w") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    reasons = {"empty.mp4": "empty", "text.avi": "not a video", "sound.mov": "no video stream"}
    for name, reason in (reasons | {"absent.mp4": "No such file"}).items():
        with pytest.raises(ZsarError, match=reason):
            probe(tmp_path / name)


def test_a_playlist_posing_as_a_video_reads_no_other_file(tmp_path):
    numbered_video(tmp_path / "other.mp4", 5)
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(ZsarError, match="not a video"):
        probe(tmp_path / "list.mp4")


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_input_past_the_limits_is_refused_under_a_memory_cap(tmp_path):
    huge = tmp_path / "huge.y4m"
    huge.write_bytes(b"YUV4MPEG2 W16000 H16000 F25:1 C420\nFRAME\n" + bytes(1000))
    long = numbered_video(tmp_path / "long.mkv", 2, rate=1, stamps=[0, 90_000])
    script = (
        "import resource, sys, pathlib; from zsar.video.reader import probe;"
        "resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29)); probe(pathlib.Path(sys.argv[1]))"
    )
    for path, reason in ((huge, "limit of 35,389,440 pixels"), (long, "limit of 24 hours")):
        done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
        assert reason in done.stderr.splitlines()[-1]


def test_memory_does_not_grow_with_length(tmp_path):
    script = (
        "import resource, sys, pathlib; from zsar.video.sampling import *;"
        "path, span = pathlib.Path(sys.argv[1]), range(int(sys.argv[2]));"
        "list(sample_clips(path, [span], Framing(8, 64, 64)));"
        "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    )
    peaks = []
    for count in (100, 3000):
        path = numbered_video(tmp_path / f"{count}.avi", count, "mpeg4")
        peaks.append(int(subprocess.check_output([sys.executable, "-c", script, path, str(count)])))
    assert peaks[1] < 1.2 * peaks[0]


def test_a_short_clip_repeats_its_frames_evenly(tmp_path):
    [clip] = sample_clips(numbered_video(tmp_path / "a.mp4", 3), [range(3)], WHOLE)
    assert [number_of(frame) for frame in clip] == [0, 0, 0, 1, 1, 2, 2, 2]


@given(st.integers(0, 50), st.integers(1, 500), st.integers(1, 64))
def test_uniform_frames_are_in_order_and_evenly_spread(start, length, count):
    chosen = np.array(uniform_frames(range(start, start + length), count)) - start
    assert np.all(np.abs(chosen + 0.5 - (np.arange(count) + 0.5) * length / count) <= 0.5 + 1e-9)


@given(st.integers(20, 400), st.integers(20, 400))
def test_fit_equals_torchvision_resize_and_centre_crop(width, height):
    from torchvision.transforms import functional

    image = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    expected = functional.center_crop(functional.resize(PIL.Image.fromarray(image), 64), 56)
    assert np.array_equal(Framing(1, 56, 64).fit(image), expected)


@pytest.mark.parametrize("name", ["a.avi", "a.mkv", "a.mp4"])
def test_a_tag_that_is_not_utf8_does_no_harm(tmp_path, name):
    path = numbered_video(tmp_path / name, 5, "mpeg4")
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"L\xe4vf").replace(b"Lavc", b"L\xe4vc"))
    assert probe(path).frames == 5
