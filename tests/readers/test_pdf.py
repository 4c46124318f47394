import io
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.readers.test_files import failure, pdf
from tfidf_store.readers.file_text import FileText
from tfidf_store.readers.pdf.pages import read_pdf
from tfidf_store.readers.places import headings_in


def test_pages_and_title(read):
    content = pdf("Big\nday\nthe first", "", "third", title="Big day")
    assert read("download", content) == FileText("\n\nthe first\f\fthird", "Big day", paged=True)
    assert read("a.pdf", pdf("one", title="Microsoft Word - a.doc")).title is None


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("Do main-\ntenance. Maintenance pays.", "Do maintenance. Maintenance pays."),
        ("A solar-\npowered pump is solar-powered.", "A solar-powered pump is solar-powered."),
        ("The Franco-\nPrussian war", "The Franco-Prussian war"),
        (
            "A solar-\npowered pump needs main-\ntenance. Really.",
            "A solarpowered pump needs maintenance. [solar-powered, main-tenance] Really.",
        ),
        ("no full main-\ntenance stop", "no full maintenance stop [main-tenance]"),
    ],
)
def test_a_word_split_at_the_end_of_a_line(read, page, text):
    assert read("a.pdf", pdf(page, "next")).text == f"{text}\fnext"


def test_form_values_and_notes(read):
    annotations = [
        "/Subtype/Widget/FT/Tx/T(name)/V(Globex)",
        "/Subtype/Widget/FT/Tx/T(password)/Ff 8192/V(secret)",
        "/Subtype/Widget/FT/Btn/T(box)/V/Off",
        "/Subtype/Text/Contents(Check this)",
        "/Subtype/Text/F 2/Contents(hidden)",
    ]
    content = pdf(
        "Client:",
        page_entries="/Annots[6 0 R 7 0 R 8 0 R 9 0 R 10 0 R]",
        catalog="/AcroForm<</Fields[6 0 R 7 0 R 8 0 R]>>",
        more=[f"<</Type/Annot/Rect[0 0 90 20]{entries}>>" for entries in annotations],
    )
    assert read("a.pdf", content).text == "Client:\nGlobex\nCheck this"


def test_many_threads(read):
    with ThreadPoolExecutor(4) as pool:
        texts = list(pool.map(lambda n: read(f"{n}.pdf", pdf(f"page {n}")).text, range(40)))
    assert texts == [f"page {n}" for n in range(40)]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_during_a_read_can_read():
    content = pdf("words").encode()
    reading, go_on = threading.Event(), threading.Event()

    class Stalling(io.BytesIO):
        def readinto(self, buffer):
            reading.set()
            go_on.wait()
            return super().readinto(buffer)

    with ThreadPoolExecutor(1) as pool:
        in_parent = pool.submit(read_pdf, Stalling(content))
        assert reading.wait(60)
        threading.Timer(0.1, go_on.set).start()
        if (child := os.fork()) == 0:
            try:
                signal.alarm(20)
                os._exit(read_pdf(io.BytesIO(content)).text != "words")
            finally:
                os._exit(2)
        assert os.waitpid(child, 0)[1] == 0
        assert in_parent.result().text == "words"


def test_bad_files(read):
    lock = f"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"
    assert "encrypted" in failure(read, "a.pdf", pdf("secret", trailer=lock))
    assert "image-only" in failure(read, "a.pdf", pdf(""))
    assert "truncated" in failure(read, "a.pdf", pdf("words")[:60])


def drawn(operators):
    return pdf("here").replace("(here)'", operators)


@pytest.mark.parametrize(
    ("operators", "text"),
    [
        (r"[(caf\302)444(e M\310)444(uller)] TJ", "café Müller"),
        (r"[(Franc)416(\313)-83(ois)] TJ", "François"),
        (r"[(na\310)305(\365ve)] TJ", "naïve"),
        (r"(don\302t \301run\301) Tj", "don´t `run`"),
        ("(rust) Tj /F 8 Tf 4 Ts (12) Tj /F 12 Tf 0 Ts ( in rust12) Tj", "rust ¹² in rust12"),
        ("/F 8 Tf 4 Ts (1) Tj /F 12 Tf 0 Ts (See) Tj", "¹ See"),
        ("(step2 log) Tj /F 8 Tf -2 Ts (2) Tj", "step2 log2"),
    ],
)
def test_accents_and_footnote_marks(read, operators, text):
    assert read("a.pdf", drawn(operators)).text == text


def portfolio(**files):
    names = "".join(f"({name})<</F({name})/EF<</F {6 + n} 0 R>>>>" for n, name in enumerate(files))
    hexes = [content.encode().hex() for content in files.values()]
    streams = [f"<</Filter/ASCIIHexDecode/Length {len(data)}>>stream\n{data}\nendstream" for data in hexes]
    return pdf("cover", catalog=f"/Names<</EmbeddedFiles<</Names[{names}]>>>>", more=streams)


def test_the_pdfs_of_a_portfolio_follow_its_cover(read, monkeypatch):
    content = portfolio(**{"a.pdf": portfolio(**{"b.PDF": pdf("one", "two")}), "costs.csv": "1,2"})
    assert read("a.pdf", content).text == "cover\ncosts.csv\fcover\fone\ftwo"
    assert "damaged PDF inside it ('b.pdf')" in failure(read, "a.pdf", portfolio(**{"b.pdf": "%PDF-"}))
    monkeypatch.setattr("tfidf_store.readers.pdf.pages.MAX_ATTACHED_PDFS", 1)
    assert "attached PDFs" in failure(read, "a.pdf", content)


def bookmarked(pages, *bookmarks):
    """Each bookmark is a title and what it leads to. The page n is the object 4 + 2n."""
    first = 4 + 2 * len(pages) + 1
    items = [
        f"<</Title({title}){target}" + f"/Next {first + n + 1} 0 R" * (n + 1 < len(bookmarks)) + ">>"
        for n, (title, target) in enumerate(bookmarks)
    ]
    return pdf(*pages, catalog=f"/Outlines {first - 1} 0 R", more=[f"<</First {first} 0 R>>", *items])


def places(found):
    """Return each heading's page, its line on that page, and its words."""
    return [
        (
            found.text.count("\f", 0, start),
            found.text[:start].split("\f")[-1].count("\n"),
            found.text[start:end],
        )
        for start, end, _, _ in headings_in(found)
    ]


@pytest.mark.parametrize(
    ("title", "page", "view", "place"),
    [
        ("Tides", "Intro\n2.1 Tides\nThey rise", "/Fit", (1, "2.1 Tides")),
        ("Tides", "About tides\nTIDES", "/Fit", (1, "TIDES")),
        ("Chapter 2: Tides", "Intro\nII. Tides", "/Fit", (1, "II. Tides")),
        ("Spring and neap tides", "x\nSpring and\nneap tides\ny", "/Fit", (1, "Spring and\nneap tides")),
        (r"First \223sh", "x\nFirst fish", "/Fit", (1, "First fish")),
        (".Machine", "x\n.Machine limits", "/Fit", (1, ".Machine")),
        ("abs", "abs 7\nabsolute\nabs Absolute value", "/XYZ 0 670 0", (2, "abs")),
        ("abs", "abs 7\nabsolute\nabs Absolute value", "/FitH 670", (2, "abs")),
        ("Missing", "one\ntwo\nthree", "/XYZ 0 669 0", (2, "")),
        ("Missing", "one\ntwo", "/XYZ null null null", (0, "")),
    ],
)
def test_a_bookmark_stands_at_its_title_on_its_own_page(read, title, page, view, place):
    found = read("a.pdf", bookmarked([f"Contents\n{title}", page], (title, f"/Dest[6 0 R{view}]")))
    assert places(found) == [(1, *place)]


def test_bookmarks_are_put_in_order_and_those_that_lead_nowhere_are_left_out(read):
    found = read(
        "a.pdf",
        bookmarked(
            ["One\nTwo", "Three"],
            ("Three", "/A<</S/GoTo/D[6 0 R/Fit]>>"),
            ("Two", "/Dest[4 0 R/Fit]"),
            ("One", "/Dest[4 0 R/Fit]"),
            ("Other file", "/A<</S/GoToR/F(b.pdf)/D[0/Fit]>>"),
            ("No target", ""),
            ("Beyond", "/Dest[9/Fit]"),
        ),
    )
    assert places(found) == [(0, 0, "One"), (0, 1, "Two"), (1, 0, "Three")]
