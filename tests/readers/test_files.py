import csv
import os
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tfidf_store.errors import InvalidInputError, UnreadableFileError
from tfidf_store.readers.files import MAX_TEXT_FILE_BYTES, NotTextError, read_file
from tfidf_store.readers.text import FileText

FRENCH = "Le café est très chaud, déjà.\nÇa coûte 5 € — “voilà”.\n"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(tmp_path / name, **options)

    return read


def failure(read, *arguments, **options):
    """The message of an error that must fail a folder's run."""
    with pytest.raises(UnreadableFileError) as caught:
        read(*arguments, **options)
    assert not isinstance(caught.value, NotTextError)
    return str(caught.value)


def pdf(*pages, title="", trailer=""):
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    objects.append(f"<</Title({title})>>")
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for n, page in enumerate(pages):
        stream = "BT /F 12 Tf 14 TL 20 700 Td " + "".join(f"({line})' " for line in page.splitlines()) + "ET"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources{font}/Contents {5 + 2 * n} 0 R>>"
        )
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, start=1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Info 3 0 R{trailer}>>\n%%EOF"


def docx(path, body, title=None):
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    style = '<w:style w:type="paragraph" w:styleId="T"><w:name w:val="Title"/></w:style>'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"<w:document {namespace}><w:body>{body}</w:body></w:document>")
        archive.writestr("word/styles.xml", f"<w:styles {namespace}>{style}</w:styles>")
        if title:
            archive.writestr("docProps/core.xml", f'<p xmlns:dc="dc"><dc:title>{title}</dc:title></p>')
    return path


def paragraph(text, style="Normal"):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_text_as_people_save_it(read, encoding, ending):
    assert read("a.txt", FRENCH.replace("\n", ending).encode(encoding)) == FileText(FRENCH, has_lines=True)


@pytest.mark.parametrize(
    "text", ["é", "+AGE- ~{<:Ky~}", "BM\x1b[1m", "# coding: latin-1\né", "a" * 65535 + "é"], ids=len
)
def test_valid_utf8_is_never_misread(read, text):
    assert read("a.py", text).text == text


def test_an_accent_far_into_a_file_is_read(read):
    text = "plain words\n" * 30_000 + FRENCH
    assert read("a.txt", text.encode("cp1252")).text == text


def test_a_named_encoding(read):
    assert read("a.txt", "да".encode("koi8-r"), encoding="koi8-r").text == "да"
    assert read("a.txt", "中文".encode("utf-16-le"), encoding="utf-16-le").text == "中文"
    assert "--encoding" in failure(read, "a.txt", b"caf\xe9", encoding="utf-8")
    with pytest.raises(NotTextError):
        read("a.png", PNG, encoding="latin-1")
    for name in ("klingon", "hex"):
        with pytest.raises(InvalidInputError, match=name):
            read("a.txt", "a", encoding=name)


def test_plain_text_imports_no_library(tmp_path):
    (tmp_path / "a.md").write_text(FRENCH, encoding="utf-8")
    code = (
        "import sys; from tfidf_store.readers.files import read_file; read_file(sys.argv[1]);"
        "assert not {'chardet', 'mammoth', 'pypdfium2', 'selectolax', 'pathspec'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.md"], check=True)


@pytest.mark.parametrize(
    ("source", "title", "text"),
    [
        ("# C#\nbody", "C#", "\nbody"),
        ("\n# Big day ##\n\nbody", "Big day", "\n\n\nbody"),
        ("Big day\n===\nbody", "Big day", "\n===\nbody"),
        ("---\ntitle: 'A: b'\ntag: x\n---\n# A: b\nbody", "A: b", "---\n\ntag: x\n---\n\nbody"),
        ("---\ntitle: A\n---\n# B\n", "A", "---\n\n---\n# B\n"),
        ("```\n# comment\n```", None, "```\n# comment\n```"),
        ("#tag\ntitle: no", None, "#tag\ntitle: no"),
    ],
)
def test_a_markdown_title_leaves_the_text_but_its_line_stays(read, source, title, text):
    assert read("a.md", source) == FileText(text, title, has_lines=True)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>one</p><p>t<b>w</b>o &amp;\n <i>three</i></p>", "one\n\ntwo & three"),
        ("<table><tr><td>a<td>b<tr><th>c</table>d<br>e", "a b\nc\n\nd\ne"),
        ("a<script>x</script><style>x</style><!--x--><p hidden>x</p><i style='display: none'>x</i>", "a"),
        ("<pre>a\n  b</pre>", "a\n  b"),
        ("<ruby>漢<rt>かん</rt></ruby>字<svg><title>x</title></svg>", "漢字"),
        pytest.param("<span>" * 3000 + "deep", "deep", id="deep"),
        ("<frameset></frameset>", ""),
    ],
)
def test_html_gives_its_visible_text(read, html, text):
    assert read("a.HTML", html) == FileText(text)


def test_an_html_title_counts_once(read):
    page = read("a.htm", "<title> Big\nday </title><h1>Big day</h1><p>Big day out</p>")
    assert (page.title, page.text.strip()) == ("Big day", "Big day out")


def test_html_in_its_declared_encoding(read):
    assert read("a.html", "<meta charset=koi8-r><p>да".encode("koi8-r")).text == "да"


def test_pdf_pages_and_title(read):
    content = pdf("Big\nday\nan extra-\nordinary one", "", "third", title="Big day")
    assert read("download", content) == FileText("\n\nan extraordinary one\f\fthird", "Big day", paged=True)
    assert read("a.pdf", pdf("one", title="Microsoft Word - a.doc")).title is None


def test_pdfs_from_many_threads(read):
    with ThreadPoolExecutor(4) as pool:
        texts = list(pool.map(lambda n: read(f"{n}.pdf", pdf(f"page {n}")).text, range(40)))
    assert texts == [f"page {n}" for n in range(40)]


def test_bad_pdfs(read):
    lock = f"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"
    assert "encrypted" in failure(read, "a.pdf", pdf("secret", trailer=lock))
    assert "image-only" in failure(read, "a.pdf", pdf(""))
    assert "truncated" in failure(read, "a.pdf", pdf("words")[:60])


def test_word_text_and_title(tmp_path):
    cells = f"<w:tbl><w:tr><w:tc>{paragraph('a')}</w:tc><w:tc>{paragraph('b')}</w:tc></w:tr></w:tbl>"
    shown = read_file(docx(tmp_path / "a.docx", paragraph("Big day", "T") + cells, title="Stale"))
    assert (shown.title, shown.text.split()) == ("Big day", ["a", "b"])
    assert read_file(docx(tmp_path / "b.docx", paragraph("a"), title="Saved")) == FileText("a", "Saved")


def test_bad_word_files(read, tmp_path):
    whole = docx(tmp_path / "a.docx", paragraph("a")).read_bytes()
    assert "truncated" in failure(read, "b.docx", whole[:-40])
    assert "damaged" in failure(read_file, docx(tmp_path / "c.docx", "<w:p>"))
    assert "encrypted" in failure(read, "d.docx", b"\xd0\xcf\x11\xe0" + bytes(600))
    assert "decompressed" in failure(read_file, docx(tmp_path / "e.docx", " " * 50_000_001))


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.png", PNG, "binary"),
        ("a", bytes(500), "binary"),
        ("a.pdf", b"", "empty"),
        ("~$a.docx", b"x", "lock"),
    ],
    ids=["picture", "zeros", "empty", "lock"],
)
def test_what_is_not_text_is_told_from_a_failure(read, name, content, reason):
    with pytest.raises(NotTextError, match=reason):
        read(name, content)


def test_a_pipe_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "a.txt")
    with pytest.raises(NotTextError, match="pipe"):
        read_file(tmp_path / "a.txt")


def test_failures(read, tmp_path):
    assert "binary" in failure(read, "a.txt", PNG)
    assert "No such file" in failure(read_file, tmp_path / "missing.txt")


def test_huge_text_is_too_large_and_a_huge_binary_is_only_binary(tmp_path):
    for name, head in (("a.log", b"words " * 20_000), ("a.iso", b"")):
        (tmp_path / name).write_bytes(head)
        os.truncate(tmp_path / name, MAX_TEXT_FILE_BYTES + 1)
    assert "too large" in failure(read_file, tmp_path / "a.log")
    with pytest.raises(NotTextError):
        read_file(tmp_path / "a.iso")


@pytest.mark.parametrize("kind", ["pdf", "docx", "html"])
def test_every_phrase_of_the_public_samples_is_found(public_data, kind):
    folder = public_data / "formats" / kind
    lines = (folder / "expected.tsv").read_text(encoding="utf-8").splitlines()
    for row in csv.DictReader(lines, delimiter="\t"):
        assert row["phrase"] in " ".join(read_file(folder / row["file"]).text.split()), row["file"]


def test_the_public_bad_pdfs(public_data):
    folder = public_data / "formats" / "pdf"
    assert "image-only" in failure(read_file, folder / "grayscale-image.pdf")
    assert "encrypted" in failure(read_file, folder / "libreoffice-writer-password.pdf")


@pytest.mark.parametrize(
    ("language", "encoding"),
    [
        ("rus", "cp1251"),
        ("jpn", "cp932"),
        ("cmn_hans", "gbk"),
        ("kor", "cp949"),
        ("tha", "cp874"),
        ("tur", "cp1254"),
    ],
)
def test_public_text_in_its_countrys_old_encoding(public_data, read, language, encoding):
    text = (public_data / "formats" / "text" / f"udhr-{language}.txt").read_text(encoding="utf-8")
    data = text.encode(encoding, "ignore")
    assert read("a.txt", data).text == data.decode(encoding)
