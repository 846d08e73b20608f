"""Published class splits, from a local copy or downloaded once from their pinned homes."""

import hashlib
import http.client
import re
import urllib.request
import uuid
from dataclasses import dataclass
from pathlib import Path

from zsar.datasets.names import name_key
from zsar.datasets.tables import read_text
from zsar.errors import ZsarError
from zsar.evaluation.split_file import NamedSplit
from zsar.store.folders import cache_folder

MAX_DOWNLOAD_BYTES = 8 * 2**20
TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Source:
    url: str
    sha256: str


_GITHUB = "https://raw.githubusercontent.com"
_XU = (
    f"{_GITHUB}/alex-xun-xu/alex-xun-xu.github.io/2a93f5796bbcf81504c2bc105bf60844b3a4acaa"
    "/ProjectPage/IJCV_17"
)
_TRUZE = f"{_GITHUB}/kini5gowda/TruZe/c59e2160343052eab9f127ab9f734b89d96a3cc3"

SOURCES = {
    "Split.mat": Source(
        f"{_XU}/Split.mat", "33a46a4ea99f3f7c07733e64dea6b1c42c192f70efa9dd4b9a5f02c92e2c707a"
    ),
    "Label.mat": Source(
        f"{_XU}/Label.mat", "93d3bed4fb32ee54d03e3c6562891f7a9c6813eaf9a2a7df8a030cf2d4da9a3d"
    ),
    "ZSL.txt": Source(
        f"{_TRUZE}/ZSL.txt", "c062d543e083bdf1dbb28166250b95e50880374e95cff3616acaa726a53f9e75"
    ),
}

_FOLDER_NAMES = {
    "gymnasticvault": "vault",
    "basketballshooting": "Basketball",
    "salsaspins": "SalsaSpin",
    "swingbasketball": "swing_baseball",
}
"""Where a published file calls a class something other than its folder."""

_XU_SECTIONS = {"ucf101": "UCF101", "hmdb51": "HMDB51", "olympic": "OlympicSports"}

Published = dict[str, list[NamedSplit]]
"""Splits by benchmark."""


def read_xu(local: Path | None) -> Published:
    """Xu et al.'s 50 splits. `local` is Split.mat, beside Label.mat, or its folder."""
    from scipy.io import loadmat

    split_file = _locate("Split.mat", local)
    label_file = _locate("Label.mat", split_file.parent if local else None)
    try:
        splits = loadmat(split_file, simplify_cells=True)["Split"]
        labels = loadmat(label_file, simplify_cells=True)["VideoLabel"]
        published = {}
        for benchmark, section in _XU_SECTIONS.items():
            names = dict(enumerate(map(_folder_name, labels[section]["ClassName"]), start=1))
            published[benchmark] = [
                NamedSplit(seen=[names[n] for n in train], unseen=[names[n] for n in test])
                for train, test in zip(
                    splits[section]["Train"], splits[section]["Test"], strict=True
                )
            ]
    except Exception as error:  # scipy has no one error type for a damaged file
        raise ZsarError(
            f"{split_file} and {label_file} are not Xu's split files ({error!r}). "
            f"Fetch both again from {_XU}/."
        ) from None
    return published


def read_truze(local: Path | None) -> Published:
    """Gowda et al.'s one split each of UCF101 and HMDB51. `local` is ZSL.txt or its folder."""
    path = _locate("ZSL.txt", local)
    side = r"\s*\(\d+ classes\):([^.]+)\.\s*"
    sections = re.findall(rf"##\s*(\w+)\s+Training{side}Testing{side}", read_text(path), re.I)
    if not sections:
        raise ZsarError(
            f"{path} is not TruZe's ZSL.txt. Fetch it from {SOURCES['ZSL.txt'].url}, "
            "or use protocol `file` for a split of your own."
        )
    return {
        title.lower(): [NamedSplit(*([*map(_folder_name, names.split(","))] for names in sides))]
        for title, *sides in sections
    }


def _folder_name(name: str) -> str:
    return _FOLDER_NAMES.get(name_key(name), name.strip())


def _locate(name: str, local: Path | None) -> Path:
    if local is None:
        return _download(name)
    path = local / name if local.is_dir() else local
    if not path.is_file():
        raise ZsarError(f"{path} does not exist. Fetch it from {SOURCES[name].url}.")
    return path


def _download(name: str) -> Path:
    """The cached file, fetched again if it is absent or damaged."""
    source = SOURCES[name]
    path = cache_folder() / "splits" / name
    if path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == source.sha256:
        return path
    remedy = "Fetch it yourself and set `splits.file` to its folder."
    partial = path.with_name(f"{name}.{uuid.uuid4().hex}.part")
    try:
        with urllib.request.urlopen(source.url, timeout=TIMEOUT_SECONDS) as response:
            content = response.read(MAX_DOWNLOAD_BYTES)
        if hashlib.sha256(content).hexdigest() != source.sha256:
            raise ZsarError(f"The download of {source.url} has the wrong checksum. {remedy}")
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content)
        partial.replace(path)
    except (OSError, http.client.HTTPException) as error:
        if partial.exists():
            partial.unlink()
        raise ZsarError(f"Cannot download {source.url} to {path}: {error}. {remedy}") from None
    return path
