"""Any history of adds, imports, syncs, renames and removals, against a model of who owns each document."""

import json
import shutil
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from tfidf_store import Document, InvalidInputError, Store
from tfidf_store.ingest import reading

FILES = ["f/a", "f/b", "f/in/c", "f/out/c"]
IDS = st.sampled_from(["f/a", "f/a#2", "f/in/c", "f", "f/in", ".", "p", "p#1", "one.jsonl"])
IMPORTS = st.sampled_from(["one.jsonl", "two.jsonl"])
WORD_COUNTS = st.integers(1, 3)


class Held(NamedTuple):
    word: str
    owner: str | None
    """The file or import that brought it."""
    source: str | None
    is_chunk: bool = False


class Owners(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp())
        self.store = Store(self.home / "store.db")
        self.held = {}
        self.on_disk = {}
        self.serial = count()
        self.write("f/anchor", 1)

    def teardown(self):
        self.store.close()
        shutil.rmtree(self.home)

    def words(self, number):
        return [f"w{next(self.serial)}" for _ in range(number)]

    def parts(self, id, words, is_chunked, owner=None, source=None):
        if not is_chunked:
            return {id: Held(" ".join(words), owner, source)}
        return {f"{id}#{n}": Held(word, owner, id, True) for n, word in enumerate(words, 1)}

    def text_of(self, id):
        return {key for key, each in self.held.items() if key == id or (each.is_chunk and each.source == id)}

    def drop(self, ids):
        for id in list(ids):
            del self.held[id]

    def owned_by(self, *owners):
        return {id for id, each in self.held.items() if each.owner in owners}

    @rule(id=IDS, number=WORD_COUNTS, is_chunked=st.booleans(), source=st.none() | IDS)
    def add(self, id, number, is_chunked, source):
        words = self.words(number)
        parts = self.parts(id, words, is_chunked, source=source)
        in_the_way = {key for part in parts.keys() - {id} for key in self.text_of(part)} - self.text_of(id)

        def add():
            if is_chunked:
                self.store.add(" ".join(words), id=id, chunk=1)
            else:
                self.store.add_many([Document(" ".join(words), id=id, source=source)])

        if in_the_way or (id in self.held and self.held[id].is_chunk):
            with pytest.raises(InvalidInputError, match="chunk"):
                add()
        else:
            add()
            self.drop(self.text_of(id))
            self.held |= parts

    @rule(
        name=IMPORTS,
        ids=st.lists(IDS.filter(lambda id: "#" not in id), min_size=1, max_size=2, unique=True),
        is_chunked=st.booleans(),
    )
    def import_records(self, name, ids, is_chunked):
        records = {id: self.words(2) for id in ids}
        path = self.home / name
        path.write_text(
            "\n".join(json.dumps({"id": id, "text": " ".join(words)}) for id, words in records.items())
        )
        parts = {}
        for id, words in records.items():
            parts |= self.parts(id, words, is_chunked, name, name)
        if {key for id in [*ids, *parts] for key in self.text_of(id)} - self.owned_by(name):
            with pytest.raises(InvalidInputError, match=name):
                self.store.import_records(path, chunk=1 if is_chunked else None)
        else:
            self.store.import_records(path, chunk=1 if is_chunked else None)
            self.drop(self.owned_by(name))
            self.held |= parts

    @rule(name=st.sampled_from(FILES), number=WORD_COUNTS)
    def write(self, name, number):
        self.on_disk[name] = self.words(number)
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(" ".join(self.on_disk[name]))

    @precondition(lambda self: len(self.on_disk) > 1)
    @rule(data=st.data(), target_name=st.none() | st.sampled_from(FILES))
    def rename_or_delete(self, data, target_name):
        name = data.draw(st.sampled_from(sorted(self.on_disk.keys() - {"f/anchor"})))
        words, path = self.on_disk.pop(name), self.home / name
        if target_name:
            (self.home / target_name).parent.mkdir(exist_ok=True)
            path.replace(self.home / target_name)
            self.on_disk[target_name] = words
        else:
            path.unlink()
        with suppress(OSError):
            path.parent.rmdir()

    @rule(is_chunked=st.booleans())
    def sync(self, is_chunked):
        with patch.object(reading, "_wait_for_next_tick"):  # The size or the options tell every change here.
            self.store.sync(
                self.home / "f",
                chunk=1 if is_chunked else None,
                reset=True,
                metadata={"n": next(self.serial)},
            )
        self.drop(self.owned_by(*set(FILES) - self.on_disk.keys()))
        for name, words in self.on_disk.items():
            parts = self.parts(name, words, is_chunked, name, name)
            if not {key for id in [name, *parts] for key in self.text_of(id)} - self.owned_by(name):
                self.drop(self.owned_by(name))
                self.held |= parts

    @rule(id=IDS)
    def remove(self, id):
        imported = self.owned_by(id) if id.endswith(".jsonl") else set()
        taken = self.text_of(id) or imported or {key for key, each in self.held.items() if each.source == id}
        assert self.store.remove(id) == len(taken)
        self.drop(taken)

    @rule(name=st.sampled_from(["f", "f/in", "f/a", "one.jsonl", "p"]))
    def remove_files(self, name):
        taken = {id for id, each in self.held.items() if f"{each.owner}/".startswith(f"{name}/")}
        assert self.store.remove_files(self.home / name) == len(taken)
        self.drop(taken)

    @invariant()
    def the_store_holds_what_the_model_does(self):
        found = {each.id: (each.text.strip(), each.source, each.is_chunk) for each in self.store.documents()}
        assert found == {id: (each.word, each.source, each.is_chunk) for id, each in self.held.items()}


TestOwners = Owners.TestCase
TestOwners.settings = settings(max_examples=30, stateful_step_count=30)
