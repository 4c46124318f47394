import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfidf_store.errors import InvalidInputError
from tfidf_store.ingest.chunks import chunks
from tfidf_store.models import Document


def texts(text, words):
    return [chunk.text for chunk in chunks(Document(text, id="d"), words)]


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("", 3, [""]),
        (" \n\n ", 1, [" \n\n "]),
        ("a b c", 10**30, ["a b c"]),
        ("a b\n\nc. d e f", 5, ["a b\n\n", "c. d e f"]),
        ("a\n\nb\n\nc d", 3, ["a\n\nb\n\n", "c d"]),
        ("a b\r\n\r\nc. d e f", 5, ["a b\r\n\r\n", "c. d e f"]),
        ('A "b." C\nd e f.', 5, ['A "b." ', "C\nd e f."]),
        ("if a:\n    b c", 3, ["if a:\n", "    b c"]),
        ("pi is 3.14 or so", 4, ["pi is 3.14 or ", "so"]),
        ("\n\na b c", 2, ["\n\na b ", "c"]),
        ("你好。「世界很大」", 5, ["你好。", "「世界很大」"]),
        ("一二三四五", 2, ["一二", "三四", "五"]),
        ("สวัสดี ประเทศไทย", 2, ["สวัสดี ", "ประเทศไทย"]),
        ("กกกกกิกกก", 1, ["กกกกกิ", "กกก"]),
    ],
)
def test_cuts_at_the_best_break(text, words, expected):
    assert texts(text, words) == expected


def test_chunks_know_where_they_come_from():
    document = Document("a b\nc\fd e f\n\n\fg", id="x.pdf", title="T", metadata={"k": 1}, page=1)
    result = chunks(document, 3)
    assert [(chunk.id, chunk.line, chunk.page) for chunk in result] == [
        ("x.pdf#1", 1, 1),
        ("x.pdf#2", 2, 2),
        ("x.pdf#3", 4, 3),
    ]
    assert all((c.source, c.title, c.metadata) == ("x.pdf", "T", {"k": 1}) for c in result)


def test_lines_go_on_from_the_documents_own_and_pages_need_a_page():
    result = chunks(Document("a\n\fb", id="d", line=10), 1)
    assert [(chunk.line, chunk.page) for chunk in result] == [(10, None), (11, None)]


@given(st.text('ab .!\n\f\t"。中กิ', max_size=80), st.integers(1, 6))
def test_no_text_is_lost_and_no_chunk_is_too_long_or_blank(text, words):
    pieces = texts(text, words)
    assert "".join(pieces) == text
    assert all(len(piece.split()) <= words and piece.count("中") <= words for piece in pieces)
    assert len(pieces) == 1 or all(piece.strip() for piece in pieces)


@pytest.mark.parametrize("words", [0, -1, 2.5, "3", True, None])
def test_a_bad_size_is_refused(words):
    with pytest.raises(InvalidInputError, match="whole number"):
        texts("a", words)
