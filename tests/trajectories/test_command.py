import io
import subprocess
import sys

import av
import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from tests.trajectories.plain import two_motions
from zsar.cli.trajectories import trajectories
from zsar.errors import ZsarError
from zsar.trajectories import Settings, extract

FRAMES = two_motions(24, 80, 96)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "a [clip].mkv"
    with av.open(path, "w") as container:
        stream = container.add_stream("ffv1", 25, width=96, height=80, pix_fmt="gray")
        for frame in FRAMES:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "gray")))
        container.mux(stream.encode())
    return path


def run(*arguments):
    app = typer.Typer()
    app.command()(trajectories)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize(
    ("options", "improved", "settings"),
    [
        ("", False, Settings()),
        ("--improved", True, Settings()),
        (
            "-S 1 -E 20 -L 10 -W 7 -N 24 -s 3 -t 5 -A 2 -I 4",
            False,
            Settings(1, 20, 10, 7, 24, space_cells=3, time_cells=5, levels=2, interval=4),
        ),
    ],
)
def test_file_and_text_hold_the_extracted_rows(video, tmp_path, options, improved, settings):
    expected = extract(FRAMES, improved, settings=settings)
    assert len(expected) > 0
    assert run(video, "-o", tmp_path / "out.npz", *options.split()).stdout == ""
    np.testing.assert_array_equal(np.load(tmp_path / "out.npz")["rows"], expected)
    text = run(video, *options.split()).stdout
    np.testing.assert_allclose(np.loadtxt(io.StringIO(text)), expected, rtol=0, atol=6e-7)


def test_box_file(video, tmp_path):
    lines = [f"{t} 0 0 60.5 40 0.9 10 30 95 79 0.8" if t % 2 else f"{t}" for t in range(24)]
    (tmp_path / "boxes.bb").write_text("\n".join(lines))
    run(video, "--improved", "-H", tmp_path / "boxes.bb", "-o", tmp_path / "out.npz")
    rows = np.load(tmp_path / "out.npz")["rows"]
    boxes = [[], [[0, 0, 60.5, 40], [10, 30, 95, 79]]] * 12
    np.testing.assert_array_equal(rows, extract(FRAMES, True, boxes=boxes))
    assert len(rows) != len(extract(FRAMES, True))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot be read"),
        ("0\n1 2 3 4 5", "line 2"),
        ("x", "line 1"),
        ("0\n1", "end after 2"),
    ],
)
def test_bad_box_file(video, tmp_path, content, message):
    if content is not None:
        (tmp_path / "boxes.bb").write_text(content)
    with pytest.raises(ZsarError, match=message):
        run(video, "--improved", "-H", tmp_path / "boxes.bb")


def test_a_bad_video_is_named_and_leaves_no_file(tmp_path):
    with pytest.raises(ZsarError, match=r"absent\.avi"):
        run(tmp_path / "absent.avi", "-o", tmp_path / "out.npz")
    assert list(tmp_path.iterdir()) == []


def test_output_must_be_an_npz_file(video):
    with pytest.raises(ZsarError, match=r"end in \.npz"):
        run(video, "-o", video)


def test_a_closed_pipe_ends_the_command_quietly(video):
    script = "import zsar.cli; zsar.cli.main()"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "-c", script, "trajectories", video]
    with subprocess.Popen(command, **pipes) as process:
        assert process.stdout.readline().startswith(b"15\t")
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0
