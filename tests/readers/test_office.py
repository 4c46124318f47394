import office_oxide
import pytest

from tests.readers.test_files import (
    PNG,
    RELATIONS,
    SCHEMAS,
    docx,
    failure,
    office_package,
    paragraph,
    relationships,
    zipped,
)
from tfidf_store.readers.file_text import FileText
from tfidf_store.readers.files import read_file

ODF = "urn:oasis:names:tc:opendocument:xmlns"


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def odt(body, manifest="", margins=""):
    content = (
        f'<o:document-content xmlns:o="{ODF}:office:1.0" xmlns:t="{ODF}:text:1.0">'
        f"<o:body><o:text>{body}</o:text></o:body></o:document-content>"
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": content,
            "styles.xml": f'<o:document-styles xmlns:o="{ODF}:office:1.0" xmlns:t="{ODF}:text:1.0"'
            f' xmlns:s="{ODF}:style:1.0"><o:master-styles><s:master-page>{margins}</s:master-page>'
            "</o:master-styles></o:document-styles>",
            "META-INF/manifest.xml": f'<m:manifest xmlns:m="{ODF}:manifest:1.0">{manifest}</m:manifest>',
        }
    )


def epub(parts):
    index = """<package xmlns:dc="dc"><metadata><dc:title>Orbits</dc:title></metadata><manifest>
        <item id="nav" href="nav.xhtml" properties="nav"/><item id="b" href="../b.xhtml"/>
        <item id="a" href="part%201.xhtml"/></manifest>
        <spine><itemref idref="nav"/><itemref idref="a"/><itemref idref="b"/></spine></package>"""
    book = {
        "META-INF/container.xml": '<container><rootfile full-path="book/index.opf"/></container>',
        "book/index.opf": index,
        "book/nav.xhtml": "<p>Contents</p>",
        "b.xhtml": "<title>Two</title><h1>Two</h1><p>second</p>",
        "book/part 1.xhtml": "<h1>One</h1><p>caf&eacute;<br>first",
    }
    return zipped(book | parts)


def test_word_text_and_title(tmp_path):
    cells = f"<w:tbl><w:tr><w:tc>{paragraph('a')}</w:tc><w:tc>{paragraph('b')}</w:tc></w:tr></w:tbl>"
    shown = read_file(docx(tmp_path / "a.docx", paragraph("Big day", "T") + cells, title="Stale"))
    assert (shown.title, shown.text.split()) == ("Big day", ["a", "|", "b"])
    assert read_file(docx(tmp_path / "b.docx", paragraph("a"), title="Saved"))[:2] == ("a", "Saved")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('<w:r><w:t>a</w:t><w:br w:type="page"/><w:t>b</w:t></w:r>', "a b"),
        ("<w:r><w:t>a</w:t><w:ptab/><w:t>b</w:t></w:r>", "a b"),
        (f'<w:fldSimple w:instr="MERGEFIELD x">{run("Globex")}</w:fldSimple>', "Globex"),
        (f'<w:dir w:val="rtl">{run("שלום")}</w:dir>', "שלום"),
        (
            f"<w:r><w:ruby><w:rt>{run('かん')}</w:rt><w:rubyBase>{run('漢')}</w:rubyBase></w:ruby></w:r>{run('字')}",
            "漢字",
        ),
        (run("&lt;nav&gt;a"), "<nav>a"),
    ],
    ids=["page break", "tab", "field", "right to left", "ruby", "markup"],
)
def test_what_a_word_paragraph_shows(tmp_path, content, words):
    assert read_file(docx(tmp_path / "a.docx", f"<w:p>{content}</w:p>")).text.split() == words.split()


def test_word_headers_and_comments(tmp_path):
    body = (
        f'<w:p>{run("body")}<w:r><w:commentReference w:id="1"/></w:r></w:p>'
        '<w:sectPr><w:headerReference w:type="default" r:id="header"/></w:sectPr>'
    )
    comments = ("comments", f'<w:comment w:id="1">{paragraph("remark")}</w:comment>')
    found = read_file(docx(tmp_path / "a.docx", body, header=("hdr", paragraph("top")), comments=comments))
    assert {"top", "body", "remark"} <= set(found.text.split())


def test_slides_and_sheets(read):
    slides = office_oxide.PptxWriter()
    for title in ("Launch", "Costs"):
        slide = slides.add_slide()
        slides.set_slide_title(slide, title)
        slides.add_slide_text(slide, f"about {title}")
    found = read("a.pptx", slides.to_bytes())
    assert (found.title, found.text.split()) == ("Launch", ["about", "Launch", "Costs", "about", "Costs"])

    book = office_oxide.XlsxWriter()
    sheet = book.add_sheet("Parts")
    book.set_cell(sheet, 0, 0, "valve")
    book.set_cell(sheet, 0, 900, 12.5)
    assert read("a.xlsx", book.to_bytes()).text == "Parts\nvalve | 12.5"


def test_opendocument_and_rtf(read):
    body = (
        "<t:h>Day</t:h><t:p>a<t:line-break/>b</t:p><t:list><t:list-item><t:p>c</t:p></t:list-item></t:list>"
    )
    assert read("a.odt", odt(body)) == FileText("Day\n\na\nb\n\nc", headings=((0, 1, "Day", 1),))
    assert read("a.rtf", r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}caf\'e9 {\b au} lait\par}").text == "café au lait"


def test_a_book_is_read_in_order(read):
    found = read("a.epub", epub({}))
    assert (found.title, found.text) == ("Orbits", "One\n\ncafé\nfirst\n\nTwo\n\nsecond")
    assert [(heading.line, heading.words) for heading in found.headings] == [(0, "One"), (5, "Two")]


@pytest.mark.parametrize("content", [r"{\rtf1 words}", "\ufeff\n{\\rtf1 words}", "<html><p>words", "words"])
def test_other_formats_saved_as_doc(read, content):
    assert read("a.doc", content).text == "words"


BAD = [
    ("a.doc", PNG, "damaged"),
    ("a.docx", b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
    ("a.docx", b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    ("a.xlsx", "words", "damaged"),
    ("a.pptx", zipped({"a": "b"}), "damaged"),
    ("a.rtf", r"{\rtf1 cut sho", "truncated"),
    ("a.odt", odt("<t:p>a</t:p>")[:-40], "truncated"),
    ("a.odt", odt("<t:p>a</t:p><t:p>"), "damaged"),
    ("a.odt", odt("<t:span>" * 50_000 + "</t:span>" * 50_000), "nested"),
    (
        "a.odt",
        odt("", '<m:file-entry m:full-path="content.xml"><m:encryption-data/></m:file-entry>'),
        "encrypted",
    ),
    ("a.epub", epub({"b.xhtml": PNG}), "damaged"),
    ("a.epub", epub({"META-INF/encryption.xml": '<a><CipherReference URI="b.xhtml"/></a>'}), "encrypted"),
    ("a.epub", epub({"b.xhtml": "", "book/part 1.xhtml": "<img>", "a.png": PNG}), "image-only"),
]


@pytest.mark.parametrize(("name", "content", "cause"), BAD, ids=[f"{name} {cause}" for name, _, cause in BAD])
def test_a_bad_file_gives_its_cause(read, name, content, cause):
    assert cause in failure(read, name, content)


def test_bad_word_files(tmp_path):
    assert "damaged" in failure(read_file, docx(tmp_path / "a.docx", "<w:p>"))
    assert "decompressed" in failure(read_file, docx(tmp_path / "b.docx", " " * 50_000_001))


def test_an_entity_opens_no_other_file(read, tmp_path):
    (tmp_path / "secret").write_text("secret")
    index = (
        f'<!DOCTYPE p [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
        "<p><metadata><title>A &x;</title></metadata>"
        '<manifest><item id="b" href="../b.xhtml"/></manifest><spine><itemref idref="b"/></spine></p>'
    )
    assert read("a.epub", epub({"book/index.opf": index})).title == "A"


def xlsx(cells, code="0.0", format_id=164, box="", properties=""):
    """A workbook of one hidden row, in which style 1 has the given number format."""
    main = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{RELATIONS}"'
    drawing = f'xmlns:x="{SCHEMAS}/drawingml/2006/spreadsheetDrawing" xmlns:a="{SCHEMAS}/drawingml/2006/main"'
    parts = {
        "xl/workbook.xml": f"<workbook {main}>{properties}"
        '<sheets><sheet name="Plan" sheetId="1" r:id="worksheet"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": relationships(worksheet="worksheets/sheet1.xml", styles="styles.xml"),
        "xl/styles.xml": f'<styleSheet {main}><numFmts><numFmt numFmtId="164" formatCode="{code}"/></numFmts>'
        f'<cellXfs><xf numFmtId="0"/><xf numFmtId="{format_id}"/></cellXfs></styleSheet>',
        "xl/worksheets/sheet1.xml": f'<worksheet {main}><sheetData><row r="1" hidden="1">{cells}</row>'
        '</sheetData><drawing r:id="drawing"/></worksheet>',
        "xl/worksheets/_rels/sheet1.xml.rels": relationships(drawing="../drawings/drawing1.xml"),
        "xl/drawings/drawing1.xml": f"<x:wsDr {drawing}><x:twoCellAnchor><x:sp><x:txBody>{box}</x:txBody>"
        "</x:sp></x:twoCellAnchor></x:wsDr>",
    }
    return office_package("xl/workbook.xml", parts)


@pytest.mark.parametrize(
    ("value", "options", "shown"),
    [
        (0.75, {"code": "h:mm"}, "18:00:00"),
        (0.75, {"format_id": 20}, "18:00:00"),
        (1.5, {"code": "[h]:mm:ss"}, "36:00:00"),
        (1.5, {"format_id": 46}, "36:00:00"),
        (45322.5, {"format_id": 22}, "2024-01-31 12:00:00"),
        (1, {"code": "d mmm yyyy", "properties": '<workbookPr date1904="1"/>'}, "1904-01-02"),
        (2134, {"code": "00000"}, "02134"),
        (21340001, {"code": "00000\\-0000"}, "02134-0001"),
        (5, {"code": "0&quot; R&amp;D&quot;"}, "5 R&D"),
    ],
)
def test_a_number_in_a_sheet_reads_as_it_is_shown(read, value, options, shown):
    cells = f'<c r="A1" s="1"/><c r="B1" s="1"><f>1+1</f><v>{value}</v></c><c r="C1"><v>7</v></c>'
    assert read("a.xlsx", xlsx(cells, **options)).text.strip() == f"Plan\n{shown} | 7"


def test_line_breaks_and_text_boxes_in_a_sheet(read):
    cell = '<c r="A1" s="1" t="inlineStr"><is><t>north_x000D_\ngate a_x005F_x000D_</t></is></c>'
    box = "<a:p><a:r><a:t>ke</a:t></a:r><a:r><a:t>ep </a:t></a:r><a:r><a:t>it</a:t></a:r></a:p>"
    found = read("a.xlsx", xlsx(cell, box=box + "<a:p><a:r><a:t>shut</a:t></a:r></a:p>"))
    assert found.text.split() == ["Plan", "north", "gate", "a_x000D_", "keep", "it", "shut"]


def test_opendocument_comments_headers_and_footers(read):
    comment = "<o:annotation><o:creator>pat</o:creator><t:p>green<t:s/>please</t:p></o:annotation>"
    margins = (
        "<s:header><t:p>Top<t:tab/><t:sheet-name>???</t:sheet-name>secret</t:p></s:header>"
        '<s:header-left s:display="false"><t:p>unused</t:p></s:header-left>'
        "<s:footer><t:p>Foot</t:p></s:footer><s:footer-first><t:p>Foot</t:p></s:footer-first>"
    )
    found = read("a.odt", odt(f"<t:h>Jobs</t:h><t:p>Paint the fen{comment}ce</t:p>", margins=margins))
    assert found.text.split("\n\n") == ["Jobs", "Paint the fence", "green please", "Top secret", "Foot"]
    assert found.headings == ((0, 1, "Jobs", 1),)


def test_templates(read, tmp_path):
    assert read_file(docx(tmp_path / "a.dotx", paragraph("words"))).text == "words"
    assert read("a.xltx", xlsx('<c r="A1"><v>7</v></c>')).text.split() == ["Plan", "7"]
    assert read("a.ott", odt("<t:p>words</t:p>")).text == "words"
    for name, text in (("a.dot", "digraph { a [label=<<table/>>] }"), ("a.pot", 'msgid "words"')):
        assert read(name, text).text == text
