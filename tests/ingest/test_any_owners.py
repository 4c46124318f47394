"""Any history of adds, imports, syncs, renames and removals, against models of owners and labels."""

import json
import shutil
import tempfile
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from tfidf_store import Document, InvalidInputError, Store
from tfidf_store.ingest.sync import contents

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

    @rule(is_chunked=st.booleans())
    def sync(self, is_chunked):
        with patch.object(contents, "_wait_for_next_tick"):  # The size or the options tell every change here.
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
        taken = self.text_of(id)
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


@dataclass
class Note:
    folder: int
    name: str
    text: str
    acl: str | None = None
    is_away: bool = False
    is_edited: bool = True
    is_moved: bool = True
    """Whether the store has yet to see it under this name, or with this inode."""


class Labels(RuleBasedStateMachine):
    """The model knows only what a user does: a key belongs to a note, and a team to a folder."""

    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp())
        self.store = Store(self.home / "store.db")
        self.serial = count()
        self.folders = [self.home / "f", self.home / "f/one", self.home / "f/two"]
        for team, folder in enumerate(self.folders):
            folder.mkdir()
            for name in ("anchor", f"hidden{team}"):
                (folder / name).write_text(f"{name} {team}")
            self.store.add_files(folder, metadata={"team": team, "acl": "all"}, exclude=[f"hidden{team}"])
        self.notes = []
        for team in range(3):
            self.create(team)
        self.sync()
        for place in range(2):
            self.set_key(place)

    def teardown(self):
        try:
            self.sync()
        finally:
            self.store.close()
            shutil.rmtree(self.home)

    def fresh(self):
        return f"w{next(self.serial)}"

    def path(self, note):
        return self.folders[note.folder] / note.name

    def present(self, place):
        """Return a note, after bringing it back as a checkout would."""
        note = self.notes[place % len(self.notes)]
        if note.is_away:
            self.path(note).write_text(note.text)
            note.is_away, note.is_moved, note.is_edited = False, True, True
            self.sync()
        return note

    @rule(folder=st.integers(0, 2))
    def create(self, folder):
        self.notes.append(note := Note(folder, self.fresh(), self.fresh()))
        self.path(note).write_text(note.text)

    @rule(place=st.integers(0, 9))
    def set_key(self, place):
        note = self.present(place)
        if note.text:
            self.sync()
            note.acl = self.fresh()
            self.store.update_metadata(self.store.file_id(self.path(note)), {"acl": note.acl})

    @rule(place=st.integers(0, 9), is_emptied=st.booleans(), by_replacing=st.booleans())
    def edit(self, place, is_emptied, by_replacing):
        note = self.present(place)
        if note.is_moved and (by_replacing or note.is_edited):  # Or nothing would be left to know it by.
            self.sync()
        note.text, note.is_edited = "" if is_emptied else self.fresh(), True
        if by_replacing:
            self.path(note).unlink()
        self.path(note).write_text(note.text)
        if by_replacing:
            self.sync()

    @rule(place=st.integers(0, 9), folder=st.integers(0, 2), by_copying=st.booleans())
    def rename(self, place, folder, by_copying):
        note = self.present(place)
        by_copying = by_copying and note.text
        if by_copying and note.is_edited:
            self.sync()
        old = self.path(note)
        note.folder, note.name, note.is_moved = folder, self.fresh(), True
        if by_copying:
            shutil.copy(old, self.path(note))
            old.unlink()
            note.is_edited = True
            self.sync()
        else:
            old.rename(self.path(note))

    @rule(team=st.integers(1, 2))
    def rename_folder(self, team):
        self.folders[team] = self.folders[team].rename(self.folders[0] / self.fresh())
        for note in self.notes:
            note.is_moved |= note.folder == team

    @rule(place=st.integers(0, 9), is_noticed=st.booleans())
    def go_away(self, place, is_noticed):
        note = self.present(place)
        if note.is_moved:
            self.sync()
        self.path(note).unlink()
        note.is_away = True
        if is_noticed:
            self.sync()

    @rule()
    def optimize(self):
        self.sync()
        self.store.optimize()
        for note in self.notes:
            note.acl = None if note.is_away else note.acl

    @rule()
    def sync(self):
        assert not self.store.sync().failed
        expected = {
            self.store.file_id(folder / "anchor"): {"team": team, "acl": "all"}
            for team, folder in enumerate(self.folders)
        }
        for note in self.notes:
            note.is_edited = note.is_moved = False
            if note.text and not note.is_away:
                expected[self.store.file_id(self.path(note))] = {
                    "team": note.folder,
                    "acl": note.acl or "all",
                }
        assert {each.id: each.metadata for each in self.store.documents()} == expected


TestLabels = Labels.TestCase
TestLabels.settings = settings(max_examples=15, stateful_step_count=20)
