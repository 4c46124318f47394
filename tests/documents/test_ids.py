"""What an id stands for, and what a removal can take."""

import re
import uuid

import numpy
import pytest

from tfidf_store import Analyzer, Document, DocumentNotFoundError, InvalidInputError, Store


def test_removing_an_id_twice_spares_the_documents_that_name_it_as_their_source():
    with Store(":memory:") as store:
        store.add_many([Document("post", id="p1"), Document("comment", id="c1", source="p1")])
        assert (store.remove("p1"), store.remove("p1")) == (1, 0)
        assert store.ids() == ["c1"]
        with pytest.raises(DocumentNotFoundError):
            store.set_metadata("p1", {"hidden": True})


def test_an_imported_files_name_is_no_id(tmp_path):
    (tmp_path / "parts.csv").write_text("id,text\np1,valve\np2,cone\n")
    with Store(tmp_path / "store.db") as store:
        store.import_records(tmp_path / "parts.csv")
        assert store.remove("parts.csv") == 0
        assert store.remove_files(tmp_path / "parts.csv") == 2


def test_ids_together_with_a_filter_are_refused():
    with Store(":memory:") as store:
        store.add("rocket", id="a", metadata={"tenant": "x"})
        with pytest.raises(InvalidInputError, match="ids or where, not both"):
            store.remove("a", where={"tenant": "x"})
        assert store.remove(*[]) == 0
        assert len(store) == 1


@pytest.mark.parametrize("id", [7, numpy.int64(7), uuid.UUID(int=7)])
def test_a_whole_number_or_a_uuid_stands_for_its_string(id):
    with Store(":memory:") as store:
        assert store.add("rocket launch", id=id) == str(id)
        store.add_many([Document("rocket salad", id="other", source=id)])
        assert id in store
        assert store.get(id).id == store.joined(id).id == store.chunks(id)[0].id == str(id)
        assert store.get("other").source == str(id)
        store.set_metadata(id, {"a": 1})
        store.update_metadata(id, {"b": 2})
        assert store.get(str(id)).metadata == {"a": 1, "b": 2}
        assert store.ids(id) == store.table(ids=[id]).ids == store.matrix(ids=[id]).ids == [str(id)]
        assert store.explain("rocket", id).id == str(id)
        assert store.vector(id) == store.vector(str(id))
        assert store.keywords(id) == store.keywords(str(id))
        assert [hit.id for hit in store.similar(id)] == ["other"]
        assert store.similarity(id, id) == pytest.approx(1)
        assert store.files_of([id]) == {}
        assert store.remove(id) == 1
        assert store.ids() == ["other"]


@pytest.mark.parametrize("id", [True, 1.0, b"1"])
def test_other_values_are_no_ids(id):
    with Store(":memory:") as store, pytest.raises(InvalidInputError, match="a whole number or a UUID"):
        store.add("rocket", id=id)


def split(text):
    return [(found[0], *found.span()) for found in re.finditer(r"\S+", text)]


def test_optimize_erases_what_any_collection_has_removed(tmp_path):
    path = tmp_path / "store.db"
    with Store(path) as store:
        for tenant in store.collection("plain"), store.collection("own", analyzer=Analyzer(tokenizer=split)):
            tenant.add_many([Document("zyzzyva secret", id="gone"), "what stays"])
            tenant.remove("gone")
    with Store(path) as store:
        store.optimize()
        assert store.collection("plain").check() == []
    assert b"zyzzyva" not in path.read_bytes()
