import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfidf_store.errors import InvalidInputError
from tfidf_store.ingest.chunks import chunks
from tfidf_store.models import Document
from tfidf_store.readers.markup.html import read_html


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


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_every_line_ending_counts_once(ending):
    text = "a b\n\nc. d\ne\n\nf".replace("\n", ending)
    result = chunks(Document(text, id="d"), 3)
    assert [(chunk.text.split(), chunk.line) for chunk in result] == [
        (["a", "b"], 1),
        (["c.", "d", "e"], 3),
        (["f"], 6),
    ]
    assert "".join(chunk.text for chunk in result) == text


GUIDE = """intro

# Engine

## Fuel

one two three.

four five six seven eight.

## Oil

nine

## Air

ten
"""


def test_a_heading_stays_with_its_text_and_titles_its_chunks():
    assert [(c.title, " ".join(c.text.split())) for c in chunks(Document(GUIDE, id="d", title="T"), 9)] == [
        ("T", "intro"),
        ("T › Engine › Fuel", "# Engine ## Fuel one two three."),
        ("T › Engine › Fuel", "four five six seven eight."),
        ("T › Engine", "## Oil nine ## Air ten"),
    ]


def test_a_heading_is_not_left_alone_before_a_long_paragraph():
    assert texts("# Fuel\n\na b c d e f", 5) == ["# Fuel\n\na b c ", "d e f"]


def test_the_terms_of_a_definition_list_are_headings_until_it_ends():
    page = read_html(
        "<title>Log - Manual</title><h1>Log</h1><p>a b</p>"
        "<dl><dt>level<dd><p>c d e</p><p>f g</p><dt>fsync<dt>sync<dd>h i</dl><p>j k l</p>"
    )
    result = chunks(Document(page.text, id="d", title=page.title), 5, headings=page.headings)
    assert [(c.title.removeprefix("Log - Manual"), " ".join(c.text.split())) for c in result] == [
        ("", "Log a b"),
        (" › level", "level c d e"),
        (" › level", "f g"),
        (" › sync", "fsync sync h i"),
        ("", "j k l"),
    ]


@pytest.mark.parametrize("box", ['<div class="note">{}</div>', "<aside>{}</aside>"])
def test_the_heading_of_a_box_ends_with_it(box):
    note = box.format("<h3>Note</h3><p>d e f</p>")
    page = read_html(f"<h3>Senders</h3><p>a b c</p>{note}<p>g h i j</p><dl><dt>size<dd>k l m</dl>")
    result = chunks(Document(page.text, id="d"), 4, headings=page.headings)
    assert [(c.title, " ".join(c.text.split())) for c in result] == [
        ("Senders", "Senders a b c"),
        ("Senders › Note", "Note d e f"),
        ("Senders", "g h i j"),
        ("Senders › size", "size k l m"),
    ]


def test_overlap_repeats_words_within_a_section_only():
    result = chunks(Document("a b\nc d\ne f\n# G\nh", id="d"), 4, overlap=2)
    assert [(c.text, c.line) for c in result] == [("a b\nc d\n", 1), ("c d\ne f\n", 2), ("# G\nh", 4)]


@pytest.mark.parametrize("overlap", [-1, 3, 1.5, True])
def test_a_bad_overlap_is_refused(overlap):
    with pytest.raises(InvalidInputError, match="overlap"):
        chunks(Document("a", id="d"), 3, overlap=overlap)


@given(
    st.lists(st.sampled_from([" ", ". ", "\n", "\r\n", "\n\n", "\n# ", "\n## "])),
    st.integers(1, 8),
    st.data(),
)
def test_with_overlap_each_chunk_adds_words_and_none_is_skipped(gaps, words, data):
    overlap = data.draw(st.integers(0, words - 1))
    text = "".join(f"{gap}{number}" for number, gap in enumerate(gaps))
    seen = 0
    for chunk in chunks(Document(text, id="d"), words, overlap=overlap):
        assert len(chunk.text.split()) <= words
        if numbers := [int(number) for number in re.findall(r"\d+", chunk.text)]:
            assert seen - overlap <= numbers[0] <= seen
            seen = numbers[-1] + 1
    assert seen == len(gaps)


@given(st.text("a \n#。「中กิ", max_size=60), st.integers(2, 5))
def test_overlapping_chunks_reach_the_end_in_any_script(text, words):
    result = chunks(Document(text, id="d"), words, overlap=words - 1)
    assert text.endswith(result[-1].text)
    assert len(result) <= max(1, len(text))


@given(st.text('#\rab .!\n\f\t"。中กิ', max_size=80), st.integers(1, 6))
def test_no_text_is_lost_and_no_chunk_is_too_long_or_blank(text, words):
    pieces = texts(text, words)
    assert "".join(pieces) == text
    assert all(len(piece.split()) <= words and piece.count("中") <= words for piece in pieces)
    assert len(pieces) == 1 or all(piece.strip() for piece in pieces)


@pytest.mark.parametrize("words", [0, -1, 2.5, "3", True, None])
def test_a_bad_size_is_refused(words):
    with pytest.raises(InvalidInputError, match="chunk must be"):
        texts("a", words)
