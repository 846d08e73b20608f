import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from zsar.errors import ZsarError
from zsar.evaluation import published
from zsar.evaluation.protocols import make_splits
from zsar.params.splits import SplitsParams

PINNED = dict(published.SOURCES)
TEXT = b"##UCF101\n\nTraining (2 classes): Hop, Skip.\n\nTesting (2 classes): Big Jump,\nRun.\n"


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Every published file's home, moved to loopback. It serves what a test puts in `files`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            home.requests += 1
            body = home.files.get(self.path[1:])
            self.send_response(200 if body else 404)
            self.end_headers()
            self.wfile.write(body or b"")

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as home:
        home.files, home.requests = {}, 0
        threading.Thread(target=home.serve_forever, args=(0.005,), daemon=True).start()
        monkeypatch.setenv("no_proxy", "*")
        for name, source in PINNED.items():
            local = published.Source(f"http://127.0.0.1:{home.server_port}/{name}", source.sha256)
            monkeypatch.setitem(published.SOURCES, name, local)
        yield home
        home.shutdown()


@pytest.fixture
def small_truze(server, monkeypatch):
    source = published.Source(published.SOURCES["ZSL.txt"].url, hashlib.sha256(TEXT).hexdigest())
    monkeypatch.setitem(published.SOURCES, "ZSL.txt", source)
    server.files["ZSL.txt"] = TEXT


def unseen_names(classes, benchmark=None, **settings):
    params = SplitsParams(**settings)
    splits = make_splits(params, classes, range(len(classes)), classes, classes, benchmark)
    return [{classes[label] for label in split.unseen} for split in splits]


def small(**settings):
    return unseen_names(["BigJump", "hop", "run", "skip"], protocol="truze", **settings)


def test_download_happens_once_and_mends_a_damaged_copy(server, small_truze, cache_folder):
    assert small() == small() == [{"BigJump", "run"}]
    assert server.requests == 1
    (cache_folder / "splits/ZSL.txt").write_bytes(TEXT[:-9])
    assert small() == [{"BigJump", "run"}]
    assert server.requests == 2


@pytest.mark.parametrize(("body", "message"), [(TEXT + b" ", "wrong checksum"), (None, "404")])
def test_failed_download_keeps_nothing(server, small_truze, cache_folder, body, message):
    server.files["ZSL.txt"] = body
    with pytest.raises(ZsarError, match=f"{message}.*splits.file"):
        small()
    assert not list(cache_folder.rglob("*.*"))


def test_local_copy_needs_no_server(server, tmp_path):
    (tmp_path / "ZSL.txt").write_bytes(TEXT.replace(b"\n", b"\r\n"))
    assert small(file=tmp_path) == small(file=tmp_path / "ZSL.txt") == [{"BigJump", "run"}]
    assert server.requests == 0


def test_benchmark_without_a_published_split(small_truze):
    with pytest.raises(ZsarError, match="only for ucf101"):
        small(benchmark="olympic")


@pytest.mark.parametrize(("protocol", "message"), [("xu", "not Xu's"), ("truze", "not TruZe's")])
def test_wrong_or_absent_local_file(tmp_path, protocol, message):
    with pytest.raises(ZsarError, match="does not exist"):
        unseen_names(list("abcd"), protocol=protocol, file=tmp_path)
    for name in PINNED:
        (tmp_path / name).write_text("<html>")
    with pytest.raises(ZsarError, match=message):
        unseen_names(list("abcd"), protocol=protocol, file=tmp_path)


@pytest.fixture
def real_files(server, shared):
    for name in PINNED:
        server.files[name] = next((shared / "benchmarks").glob(f"*/{name}")).read_bytes()
    return shared / "benchmarks"


@pytest.mark.shared
@pytest.mark.parametrize(
    ("benchmark", "title"),
    [("ucf101", "UCF101"), ("hmdb51", "HMDB51"), ("olympic", "OlympicSports")],
)
def test_xu_splits_are_mapped_by_name(real_files, benchmark, title):
    reference = json.loads((real_files / "xu_splits/splits.json").read_text())[title]
    names = [name.replace("gymnastic_vault", "vault") for name in reference["classes"]]
    expected = [{names[label] for label in row} for row in reference["unseen_0based"]]
    assert unseen_names(sorted(names), benchmark, protocol="xu") == expected[:30]


@pytest.mark.shared
def test_xu_has_fifty_splits(real_files):
    with pytest.raises(ZsarError, match="published 50"):
        unseen_names(["run"], protocol="xu", count=51, file=real_files / "xu_splits/Split.mat")


@pytest.mark.shared
@pytest.mark.parametrize("title", ["UCF101", "HMDB51"])
def test_truze(real_files, title):
    reference = json.loads((real_files / "truze/truze.json").read_text())[title]
    seen, unseen = reference["seen"], reference["unseen"]
    assert unseen_names(sorted(seen + unseen), title.lower(), protocol="truze") == [set(unseen)]
    sample = seen[:3] + unseen[:3]
    with pytest.raises(ZsarError, match="lacks"):
        unseen_names(sample, protocol="truze")
    assert unseen_names(sample, protocol="truze", unmatched_classes="drop") == [set(unseen[:3])]
