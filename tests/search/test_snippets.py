import pickle
import random
import re

import pytest

from tfidf_store import Analyzer, Document

FILLER = "Nothing of interest stands on this line of text.\n"


def marked(hit):
    return [hit.text[start:end] for start, end in hit.highlights]


@pytest.mark.parametrize(
    ("text", "query", "words"),
    [
        ("ﬁne ﬁnance in der Straße", "finance strasse", ["ﬁnance", "Straße"]),
        ("İİ İstanbul, cafe\u0301!", "istanbul cafe", ["İstanbul", "cafe\u0301"]),
        ("a soft\xadhyphen 😀 word", "softhyphen word", ["soft\xadhyphen", "word"]),
        ("Running runners run", "runs", ["Running", "run"]),
        ("Running runners run", "runn*", ["Running", "runners"]),
        ("我喜欢北京的天气", "北京", ["北京"]),
        ("C++ and c", "c++", ["C++"]),
        ("red box, red fox, old fox", '"red fox"', ["red", "fox"]),
        ("call loadInvoiceTotals", "invoice total", ["Invoice", "Totals"]),
        ("call loadInvoiceTotals", "loadInvoiceTotals", ["loadInvoiceTotals"]),
        ("oldRed foxDen, aRedFox", '"red fox"', ["Red", "Fox"]),
        ("well 👍🏽 done", "👍", ["👍🏽"]),
        ("cats and birds", "cats -dogs", ["cats"]),
    ],
)
def test_highlights_are_the_matched_words(store_of, text, query, words):
    [hit] = store_of(text, analyzer=Analyzer("english")).search(query)
    assert marked(hit) == words


def test_character_ngrams_mark_the_whole_word(store_of):
    [hit] = store_of("the postgresql client", analyzer=Analyzer(chars=3)).search("postgrsql")
    assert marked(hit) == ["postgresql"]


def test_the_snippet_is_the_passage_with_most_of_the_query(store_of):
    text = "A rocket.\n" + FILLER * 400 + "Then the rocket reached orbit at last.\n" + FILLER * 400 + "orbit"
    [hit] = store_of(Document(text)).search("rocket orbit")
    assert "Then the rocket reached orbit at last." in hit.snippet
    assert hit.snippet[0] == hit.snippet[-1] == "…"
    assert set(hit.snippet.strip("…").split()) <= set(text.split())
    assert len(hit.snippet) <= 202
    assert (hit.line, hit.page, marked(hit)) == (402, None, ["rocket", "rocket", "orbit", "orbit"])


def test_words_side_by_side_win_over_the_same_words_far_apart(store_of):
    [hit] = store_of(Document(f"rocket {FILLER * 10} orbit {FILLER * 400} rocket orbit")).search(
        "rocket orbit"
    )
    assert hit.snippet.endswith("rocket orbit")


def test_a_block_is_not_cut_inside_the_word_of_a_tokenizer(store_of):
    def between_spaces(text):
        return [(word[0], *word.span()) for word in re.finditer(r"\S+", text)]

    texts = ("x " * n + "AB-12 " + "y " * 900 + "AB" for n in range(2240, 2256))
    hits = store_of(*map(Document, texts), analyzer=Analyzer(tokenizer=between_spaces)).search("AB", limit=20)
    assert [hit.highlights for hit in hits] == [[(len(hit.text) - 2, len(hit.text))] for hit in hits] != []


def test_a_phrase_is_found_wherever_blocks_are_cut(store_of):
    store = store_of(*(Document("x " * n + "red fox" + " y" * 3000, id=str(n)) for n in range(2044, 2052)))
    assert [marked(hit) for hit in store.search('"red fox"')] == [["red", "fox"]] * 8


def test_line_and_page_count_from_where_the_text_begins(store_of):
    [hit] = store_of(Document("one\r\ntwo\fthree\rfour", line=10, page=3)).search("four")
    assert (hit.line, hit.page) == (12, 4)


def test_a_match_in_the_title_alone_shows_the_start_of_the_text(store_of):
    [hit] = store_of(Document("\nJust  the\ntext.", title="Rocket")).search("rocket")
    assert (hit.title, hit.snippet, hit.highlights) == ("Rocket", "Just the text.", [])


def test_html_is_escaped(store_of):
    [hit] = store_of("<script>alert('x')</script> & x[/b]").search("alert")
    assert hit.snippet == hit.text
    assert hit.snippet_html() == "&lt;script&gt;<mark>alert</mark>(&#x27;x&#x27;)&lt;/script&gt; &amp; x[/b]"


def test_a_hit_outlives_its_store(store_of):
    store = store_of(Document("The rocket.", id="a", metadata={"k": [1]}, source="s"))
    [hit] = store.search("rocket")
    store.remove("a")
    store.close()
    assert pickle.loads(pickle.dumps(hit)).to_dict() == {
        "id": "a",
        "score": pytest.approx(0.5**0.5),
        "title": None,
        "metadata": {"k": [1]},
        "source": "s",
        "snippet": "The rocket.",
        "highlights": [(4, 10)],
        "line": 1,
        "page": None,
        "heading": None,
    }


def test_hits_can_be_pickled_after_one_has_shown_its_snippet(store_of):
    first, second = store_of("The rocket.", "A slow old rocket.").search("rocket")
    assert first.snippet == "The rocket."
    assert pickle.loads(pickle.dumps(second)).highlights == [(11, 17)]


@pytest.mark.parametrize("seed", range(5))
def test_a_phrase_is_marked_where_only_stop_words_part_it(store_of, seed):
    choices = random.Random(seed).choices
    texts = [" ".join(choices(["red", "fox", "the", "old", "oldHat"], k=1500)) for _ in range(3)]
    hits = store_of(*texts, analyzer=Analyzer(stop_words=["the"])).search('"red fox"')
    assert len(hits) == 3
    for hit in hits:
        found = re.finditer(r"(red)(?: the)* (fox)", hit.text)
        assert hit.highlights == [each.span(word) for each in found for word in (1, 2)]


def test_the_snippet_of_a_long_text_has_every_near_spelling(store_of):
    [hit] = store_of(Document("orbit " + FILLER * 400 + "rocket orbit")).search("rockat~ orbit")
    assert hit.snippet.endswith("rocket orbit")


def test_a_block_is_not_cut_inside_a_word(store_of):
    store = store_of(
        *(Document("," * n + "concatenate," + "b," * 3000 + " nate") for n in range(4085, 4160, 4))
    )
    assert {len(hit.highlights) for hit in store.search("nate", limit=99)} == {1}


def test_a_phrase_that_overlaps_itself(store_of):
    [hit] = store_of("no no no yes no").search('"no no" ' * 3)
    assert hit.highlights == [(0, 2), (3, 5), (6, 8)]


def test_code_keeps_its_lines(store_of):
    code = "def total(lines):\r\n\r\n    return sum(lines)\n"
    [hit] = store_of(code).search("sum")
    assert hit.snippet == "def total(lines): return sum(lines)"
    assert hit.snippet_lines() == [
        [("def total(lines):", False)],
        [],
        [("    return ", False), ("sum", True), ("(lines)", False)],
    ]


def test_snippet_lines_are_whole_unless_they_are_long(store_of):
    [hit] = store_of(Document(FILLER * 20 + "a rocket\n" + FILLER * 20)).search("rocket")
    assert {"".join(part for part, _ in line) for line in hit.snippet_lines()} == {FILLER.strip(), "a rocket"}
    [hit] = store_of(Document("far " * 200 + "rocket" + " away" * 200)).search("rocket")
    assert hit.snippet_lines() == [hit.snippet_parts()]
