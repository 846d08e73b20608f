"""`zsar predict` on 100 clips, as a whole process with an empty cache, beside the usual script."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Row, sample_clips, timed
from zsar.names import phrase_of

CLIPS = 100


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, names, clips = Path(scratch, "clips"), Path(scratch, "names"), sample_clips(CLIPS)
        for clip in clips:
            (folder / clip.parent.name).mkdir(parents=True, exist_ok=True)
            (folder / clip.parent.name / clip.name).symlink_to(clip.absolute())
        classes = sorted({phrase_of(clip.parent.name) for clip in clips})
        names.write_text("\n".join(classes))

        def label(cache: str, *command: str | Path) -> tuple[int, float]:
            environment = os.environ | {"ZSAR_CACHE": str(Path(scratch, cache))}
            output, seconds = timed(lambda: subprocess.check_output(command, env=environment))
            pairs = [(Path(r["video"]).parent.name, r["labels"][0]) for r in json.loads(output)]
            return sum(phrase_of(truth) == best["label"] for truth, best in pairs), seconds

        peer_right, peer_seconds = label(
            "", sys.executable, "-m", "benchmarks.plain", folder, names
        )
        zsar = [Path(sys.executable).with_name("zsar"), "predict", folder, "--json"]
        for work, cache, options in [
            ("`zsar predict`", "default", []),
            ("`zsar predict --fast`", "fast", ["--fast"]),
            ("`zsar predict`, asked again", "default", []),
        ]:
            right, seconds = label(cache, *zsar, "--classes-file", names, *options)
            note = f"{CLIPS} clips, {len(classes)} classes: {right} right, the peer {peer_right}"
            yield Row(work, "8 frames through SigLIP 2", seconds, peer_seconds, note)
