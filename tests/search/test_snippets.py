import pickle
import random
import re

import pytest

from tfidf_store import Analyzer, Document, Heading, InvalidInputError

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


def test_a_part_of_a_tokenizers_word_is_not_marked(store_of):
    def between_spaces(text):
        return [(word[0], *word.span()) for word in re.finditer(r"\S+", text)]

    texts = ("x " * n + "AB-12 " + "y " * 900 + "AB" for n in range(2240, 2256))
    hits = store_of(*map(Document, texts), analyzer=Analyzer(tokenizer=between_spaces)).search("AB", limit=20)
    assert [hit.highlights for hit in hits] == [[(len(hit.text) - 2, len(hit.text))] for hit in hits] != []


def test_a_phrase_is_marked_deep_in_a_long_text(store_of):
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


def test_the_end_of_a_longer_word_is_not_marked(store_of):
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


def test_passages_come_best_first_and_the_earliest_among_equals(store_of):
    lines = ["rocket", "rockets", "rocket orbit", "rocket rocket", "rocket"]
    [hit] = store_of(Document("".join(f"{line}\n{FILLER * 10}" for line in lines))).search("rocket +orbit")
    assert [(each.line - 1) // 11 for each in hit.passages(9)] == [2, 3, 0, 4, 1]
    assert [len(hit.passages(n)) for n in (0, 1, 2)] == [0, 1, 2]


@pytest.mark.parametrize("n", [-1, 1001, 1.5, "2", None])
def test_a_bad_number_of_passages_is_refused(store_of, n):
    [hit] = store_of("rocket").search("rocket")
    with pytest.raises(InvalidInputError, match="n must be"):
        hit.passages(n)


@pytest.mark.parametrize(
    ("query", "title"), [("max_wal_size", "max_wal_size (integer)"), ("data frames", "Data frames")]
)
def test_a_definition_under_its_heading_beats_the_table_of_contents(store_of, query, title):
    before = f"Contents\n{title} . . . 2\nMore on {title} . . . 3\n{FILLER * 10}\f"
    text = f"{before}{title}\nThe definition.\n{FILLER * 10}\fSee {title}, and {title} again."
    heading = Heading(len(before), len(before) + len(title), 2, title)
    [hit] = store_of(Document(text, page=1, headings=(heading,))).search(query)
    assert hit.snippet.startswith(f"…{title} The definition.")
    assert (hit.heading, hit.page, hit.line) == (title, 2, 14)


@pytest.mark.parametrize("length", [150, 500, 70_000])
def test_a_phrase_is_marked_across_a_long_ruled_line(store_of, length):
    [hit] = store_of(Document(f"{FILLER * 10}red\n{'-' * length}\nfox, red")).search('"red fox"')
    assert marked(hit) == ["red", "fox"]
    assert "<mark>red</mark>" in hit.snippet_html()
    assert len(hit.snippet) <= 202


def test_the_best_passage_is_found_after_thousands_of_lesser_ones(store_of):
    text = ("A rocket. " + FILLER * 10) * 3000 + "The rocket reached orbit."
    [hit] = store_of(Document(text)).search("rocket orbit")
    assert hit.snippet.endswith("The rocket reached orbit.")
    assert (hit.line, len(hit.highlights)) == (30_001, 3002)


@pytest.mark.parametrize("seed", range(3))
def test_passages_do_not_depend_on_where_slices_end(store_of, monkeypatch, seed):
    words = random.Random(seed).choices(["red", "fox", "den", "other\n"], [8, 3, 1, 40], k=6000)
    store = store_of(Document(" ".join(words)))

    def passages():
        return [each.to_dict() for each in store.search("red fox den")[0].passages(20)]

    whole = passages()
    monkeypatch.setattr("tfidf_store.analysis.word_boundaries._CACHED_BYTES", 500)
    assert passages() == whole


@pytest.mark.parametrize("text", ["x red fox y", "x red-fox y", "北京市场", "x redFox y"])
def test_a_passage_holds_its_matches_in_a_text_without_spaces(store_of, text):
    word = text.strip("xy ")
    [hit] = store_of(Document(f"{'=' * 500}{word}{'=' * 500}")).search(word)
    [passage] = hit.passages()
    assert passage.highlights == hit.highlights != []
    assert len(passage.text) <= 200
