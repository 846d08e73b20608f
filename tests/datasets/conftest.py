import pytest


@pytest.fixture
def tree(tmp_path):
    """Makes empty files: a catalog never opens a video."""

    def tree(names, under="clips"):
        paths = [tmp_path / under / name for name in names]
        for folder in {path.parent for path in paths}:
            folder.mkdir(parents=True, exist_ok=True)
        for path in paths:
            path.write_bytes(b"")
        return tmp_path / under

    return tree


@pytest.fixture
def write(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write
