"""No call gives out text or metadata that has changed on disk, and the damage can be mended."""

import io
import json
import zlib

import pytest

from tests.database.outside import query
from tfidf_store import Analyzer, CorruptStoreError, Document, Store
from tfidf_store.tables import checksums

TEXT_DAMAGE = [
    "UPDATE tfidf_documents SET text = 'pay 900' WHERE id = 'bill'",
    "UPDATE tfidf_documents SET text = CAST(x'ff' AS TEXT) WHERE id = 'bill'",
    "UPDATE tfidf_documents SET title = 'Gift' WHERE id = 'bill'",
    "UPDATE tfidf_documents SET title = CAST(x'ff' AS TEXT) WHERE id = 'bill'",
    "UPDATE tfidf_documents SET source = NULL WHERE id = 'bill'",
    "UPDATE tfidf_documents SET page = 4 WHERE id = 'bill'",
]
METADATA_DAMAGE = [
    """UPDATE tfidf_metadata SET json = '{"acl":"all"}'""",
    "UPDATE tfidf_metadata SET json = '{'",
    "UPDATE tfidf_metadata SET json = CAST(x'ff' AS TEXT)",
]
BILL = Document("pay 100 €", id="bill", title="Bíll", source="mail", line=2, page=3, metadata={"acl": "hr"})


@pytest.fixture
def damaged(path):
    def open_after(statement, **settings):
        with Store(path, **settings) as store:
            store.add_many([Document("one", id="before"), BILL, Document("two", id="after")])
            assert store.get("bill") == BILL
        query(path, statement)
        return Store(path)

    return open_after


@pytest.mark.parametrize("statement", TEXT_DAMAGE + METADATA_DAMAGE)
def test_every_read_names_the_damaged_document_and_the_cure(damaged, statement):
    cure = "replace or remove it" if statement in TEXT_DAMAGE else "set it again"
    with damaged(statement) as store:
        for read in (store.get, store.chunks, store.joined, lambda _: store.search("pay")[0].to_dict()):
            with pytest.raises(CorruptStoreError, match=f"'bill' has changed on disk; {cure}"):
                read("bill")


@pytest.mark.parametrize("statement", TEXT_DAMAGE + METADATA_DAMAGE)
def test_every_sound_document_comes_out_before_the_error(damaged, statement):
    stream, listed = io.StringIO(), []
    with damaged(statement) as store:
        for read_all in (lambda: listed.extend(store.documents()), lambda: store.export(stream)):
            with pytest.raises(CorruptStoreError, match="'bill' changed on disk; replace or remove it"):
                read_all()
    assert [each.text for each in listed] == ["one", "two"]
    assert [json.loads(line)["text"] for line in stream.getvalue().splitlines()] == ["one", "two"]


@pytest.mark.parametrize("statement", TEXT_DAMAGE + METADATA_DAMAGE)
def test_a_filter_on_ids_exports_the_sound_documents(damaged, statement):
    stream = io.StringIO()
    with damaged(statement) as store:
        store.export(stream, where={"$id": {"$nin": ["bill"]}})
    assert [json.loads(line)["text"] for line in stream.getvalue().splitlines()] == ["one", "two"]


@pytest.mark.parametrize("statement", TEXT_DAMAGE + METADATA_DAMAGE)
@pytest.mark.parametrize("cure", [lambda store: store.remove("bill"), lambda store: store.add_many([BILL])])
def test_a_damaged_document_can_be_removed_or_replaced(damaged, statement, cure):
    with damaged(statement) as store:
        cure(store)
        assert store.check() == []


@pytest.mark.parametrize("statement", METADATA_DAMAGE)
def test_damaged_metadata_can_be_set_but_not_updated(damaged, statement):
    with damaged(statement) as store:
        with pytest.raises(CorruptStoreError, match="set it again"):
            store.update_metadata("bill", {"paid": True})
        store.set_metadata("bill", {"acl": "hr"})
        assert store.get("bill") == BILL
        assert store.check() == []


def test_indexing_new_metadata_gives_damaged_text_no_new_checksum(damaged):
    with damaged(TEXT_DAMAGE[0], analyzer=Analyzer(fields={"acl": 1})) as store:
        with pytest.raises(CorruptStoreError, match="replace or remove it"):
            store.set_metadata("bill", {"acl": "all"})
        assert "'bill' has changed" in store.check()[0]


def test_a_named_collections_metadata_has_the_checksum_that_0_2_0_stored(monkeypatch):
    def crc32_of_python_3_15(data, start):
        assert 0 <= start < 1 << 32
        return zlib.crc32(data, start)

    monkeypatch.setattr(checksums, "crc32", crc32_of_python_3_15)
    assert checksums.of_metadata((77 << 40) + 5, b'{"a":1}') == 69436168
