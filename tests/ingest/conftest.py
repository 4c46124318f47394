import pytest

from tfidf_store import Store
from tfidf_store.ingest.sync import contents


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "store.db") as store:
        yield store
        assert store.check() == []


@pytest.fixture
def write(tmp_path):
    """Write a file beside the store, so that its id is the name given."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def notes(tmp_path, write):
    write("notes/a.txt", "apple one.\n\napple two.")
    write("notes/b.md", "# Bees\nbanana")
    write("notes/sub/c.txt", "cherry one.\n\ncherry two.")
    return tmp_path / "notes"


@pytest.fixture
def reads(monkeypatch):
    """The paths that are read from now on."""
    paths, read_file = [], contents.read_file

    def spy(path, **options):
        paths.append(path)
        return read_file(path, **options)

    monkeypatch.setattr(contents, "read_file", spy)
    return paths
