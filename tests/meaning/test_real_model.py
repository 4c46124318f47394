"""The default model, and what may and may not be downloaded."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import huggingface_hub
import pytest

from tests.cli.conftest import cli, empty_folder  # noqa: F401
from tfidf_store import ModelError, Store
from tfidf_store.meaning import model

TEXTS = [
    "A new artificial heart valve was put in by robotic surgery.",
    "Shares fell sharply as markets opened.",
    "The probe has sent pictures from Mars.",
]


@pytest.fixture
def folder(real_model, tmp_path):
    cached = Path(huggingface_hub.try_to_load_from_cache(real_model, "tokenizer.json")).parent
    (tmp_path / "model").mkdir()
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        shutil.copy(cached / name, tmp_path / "model")
    return tmp_path / "model"


@pytest.fixture
def downloads(monkeypatch):
    """The names that the hub was asked about. It knows none."""

    def refuse(name, *others):
        asked.append(name)
        raise OSError("not found")

    asked = []
    monkeypatch.setattr(huggingface_hub, "list_repo_files", refuse)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    return asked


def test_the_command_finds_a_text_that_shares_no_word(real_model, cli):  # noqa: F811
    for number, text in enumerate(TEXTS):
        Path(f"{number}.txt").write_text(text)
    cli("add", ".")
    assert "embedded 3 passages" in cli("embed").err
    assert [hit["id"] for hit in json.loads(cli("search", "cardiac operation", "--json").out)] == ["0.txt"]
    assert cli("count", "cardiac operation", "--meaning", "0").out == "0\n"
    assert "nearest passage" in cli("explain", "cardiac operation", "0.txt").out
    assert "0.txt" in cli("similar", "--text", "cardiac", "--meaning", "1").out
    assert real_model in cli("stats").out
    cli("embed", "--drop")
    assert cli("count", "cardiac operation").out == "0\n"


def test_scores_do_not_depend_on_what_was_embedded_together(real_model):
    with Store(":memory:") as together, Store(":memory:") as apart:
        together.add_many(TEXTS)
        together.embed()
        apart.embed()
        for text in TEXTS:
            apart.add(text)
        [a], [b] = together.search("spacecraft photos"), apart.search("spacecraft photos")
        assert (a.text, a.score) == (TEXTS[2], b.score)


def test_a_model_that_changes_or_moves_is_never_used_silently(folder, tmp_path):
    def refused(cause):
        model._loaded.cache_clear()  # As in a new process.
        with pytest.raises(ModelError, match=f"{cause}.*embed.*meaning=0"):
            store.search("cardiac operation")

    with Store(":memory:") as store:
        store.add_many(TEXTS[:2])
        store.embed(folder)
        moved = folder.rename(tmp_path / "moved")
        refused("not on this machine")
        store.add(TEXTS[2])
        assert store.embed(moved) == 1
        with (moved / "tokenizer.json").open("a") as file:
            file.write("\n")
        refused("differ")
        assert (store.embed(), store.search("cardiac operation")[0].text) == (3, TEXTS[0])
        (moved / "model_quantized.onnx").write_bytes(b"cut short")
        with pytest.raises(ModelError, match="cannot be loaded"):
            store.embed()


def test_a_name_in_the_file_causes_no_download(store, tmp_path, downloads):
    with closing(sqlite3.connect(tmp_path / "store.db")) as connection, connection:
        connection.execute("UPDATE tfidf_models SET name = 'someone/else'")
    store.add("storm")
    for call in (store.embed, lambda: store.search("storm")):
        with pytest.raises(ModelError, match="'someone/else' is not on this machine"):
            call()
    assert downloads == []
    with pytest.raises(ModelError, match="check the name and the network"):
        store.embed("someone/else")
    assert downloads == ["someone/else"]


def test_a_folder_that_is_missing_or_empty_is_named(store, tmp_path, downloads):
    with pytest.raises(ModelError, match="there is no folder"):
        store.embed(tmp_path / "absent")
    with pytest.raises(ModelError, match=r"lacks tokenizer\.json"):
        store.embed(str(tmp_path))
    assert downloads == []
