import gzip
import io
import os
import random
import subprocess
import sys
import zipfile

import pytest

from tfidf_store.errors import InvalidInputError, UnreadableFileError
from tfidf_store.readers.file_text import FileText, NotTextError
from tfidf_store.readers.files import MAX_TEXT_FILE_BYTES, read_file, reader_version

FRENCH = "Le café est très chaud, déjà.\nÇa coûte 5 € — “voilà”.\n"
SCHEMAS = "http://schemas.openxmlformats.org"
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


def failure(read, *arguments, **options):
    """The message of an error that must fail a folder's run."""
    with pytest.raises(UnreadableFileError) as caught:
        read(*arguments, **options)
    assert not isinstance(caught.value, NotTextError)
    return str(caught.value)


def pdf(*pages, title="", trailer="", page_entries="", catalog="", more=()):
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [f"<</Type/Catalog/Pages 2 0 R{catalog}>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    objects.append(f"<</Title({title})>>")
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for n, page in enumerate(pages):
        stream = "BT /F 12 Tf 14 TL 20 700 Td " + "".join(f"({line})' " for line in page.splitlines()) + "ET"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources{font}/Contents {5 + 2 * n} 0 R"
            f"{page_entries}>>"
        )
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate([*objects, *more], start=1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Info 3 0 R{trailer}>>\n%%EOF"


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def relationships(**targets):
    listed = "".join(
        f'<Relationship Id="{kind}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{listed}</Relationships>'


def office_package(main, parts):
    types = (
        f'<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="xml" ContentType="a/b"/>'
    )
    start = {"[Content_Types].xml": types + "</Types>", "_rels/.rels": relationships(officeDocument=main)}
    return zipped(start | parts)


def docx(path, body, title=None, **others):
    """`others` gives further parts, each as its root element's name and content."""
    style = '<w:style w:type="paragraph" w:styleId="T"><w:name w:val="Title"/></w:style>'
    others["styles"] = ("styles", style)
    namespaces = f'xmlns:w="{SCHEMAS}/wordprocessingml/2006/main" xmlns:r="{RELATIONS}"'
    parts = {
        f"word/{name}.xml": f"<w:{root} {namespaces}>{content}</w:{root}>"
        for name, (root, content) in {"document": ("document", f"<w:body>{body}</w:body>"), **others}.items()
    }
    parts["word/_rels/document.xml.rels"] = relationships(**{name: f"{name}.xml" for name in others})
    if title:
        parts["docProps/core.xml"] = f'<p xmlns:dc="dc"><dc:title>{title}</dc:title></p>'
    path.write_bytes(office_package("word/document.xml", parts))
    return path


def paragraph(text, style="Normal"):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_text_as_people_save_it(read, encoding, ending):
    assert read("a.txt", FRENCH.replace("\n", ending).encode(encoding)) == FileText(FRENCH, has_lines=True)


@pytest.mark.parametrize(
    "text", ["é", "+AGE- ~{<:Ky~}", "BM\x1b[1A", "# coding: latin-1\né", "a" * 65535 + "é"], ids=len
)
def test_valid_utf8_is_never_misread(read, text):
    assert read("a.py", text).text == text


def test_an_accent_far_into_a_file_is_read(read):
    text = "plain words\n" * 30_000 + FRENCH
    assert read("a.txt", text.encode("cp1252")).text == text


def test_a_named_encoding(read):
    assert read("a.txt", "да".encode("koi8-r"), encoding="koi8-r").text == "да"
    assert read("a.txt", "中文".encode("utf-16-le"), encoding="utf-16-le").text == "中文"
    assert "`encoding=`" in failure(read, "a.txt", b"caf\xe9", encoding="utf-8")
    with pytest.raises(NotTextError):
        read("a.png", PNG, encoding="latin-1")
    for name in ("klingon", "hex"):
        with pytest.raises(InvalidInputError, match=name):
            read("a.txt", "a", encoding=name)


def test_plain_text_imports_no_library(tmp_path):
    (tmp_path / "a.md").write_text(FRENCH, encoding="utf-8")
    code = (
        "import sys; from tfidf_store.readers.files import read_file; read_file(sys.argv[1]);"
        "assert not {'chardet', 'anydoc', 'pypdfium2', 'lxml', 'selectolax', 'yaml', 'pathspec'}"
        " & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.md"], check=True)


@pytest.mark.parametrize("stray", [b"\x92", b"\xe9", b"\xff", b"\x81", b"\xe2\x80"])
@pytest.mark.parametrize("text", [FRENCH, "a lone café here", "Привет, мир", "東京は日本の首都です"])
def test_a_stray_byte_leaves_the_rest_of_utf8_right(read, text, stray):
    found = read("a.txt", text.encode() + b" " + stray + b" " + text.encode()).text
    assert found == f"{text} {stray.decode('cp1252', 'replace')} {text}"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("README", FRENCH),
        ("a.md", "---\nyear: 2024\n---\n# Big day\nwords"),
        ("a.html", "<title>T</title>words"),
        ("a.pdf", pdf("one", "two")),
        ("a.rtf", r"{\rtf1 words}"),
        ("a.eml", "Subject: T\n\nwords"),
    ],
    ids=lambda value: value[:6],
)
def test_a_gzipped_file_reads_as_it_does_unpacked(read, name, content):
    assert read(f"{name}.GZ", gzip.compress(content.encode())) == read(name, content)
    assert reader_version(f"{name}.GZ") == reader_version(name) > 0


def test_bad_gzipped_files(read, monkeypatch):
    assert "damaged gzip" in failure(read, "a.gz", gzip.compress(FRENCH.encode())[:-9])
    monkeypatch.setattr("tfidf_store.readers.files.MAX_TEXT_FILE_BYTES", 100_000)
    assert "100,000 bytes decompressed" in failure(read, "a.gz", gzip.compress(b"word " * 20_001))
    for archive in (b"name".ljust(512, b"\0") + b"words " * 50, random.Random(1).randbytes(200_000)):
        with pytest.raises(NotTextError, match="binary"):
            read("a.tar.gz", gzip.compress(archive))


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.png", PNG, "binary"),
        ("a", bytes(500), "binary"),
        ("a", bytes(8) + "name value ".encode("utf-16-le") * 20 + bytes(8), "binary"),
        ("a.pdf", b"", "empty"),
        ("~$a.docx", b"x", "lock"),
    ],
    ids=["picture", "zeros", "like UTF-16", "empty", "lock"],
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


@pytest.mark.parametrize(
    ("text", "encoding"), [("これは日本語の手紙です。", "iso2022_jp"), ("안녕하세요 여러분", "iso2022_kr")]
)
def test_an_encoding_that_shifts_by_escapes(read, text, encoding):
    assert read("a.txt", text.encode(encoding)).text == text


@pytest.mark.parametrize("name", ["a.log", "a.txt"])
def test_colour_codes_are_not_part_of_words(read, name):
    assert read(name, "\x1b[1;31mError\x1b[0m\x1b[K: no fuel").text == "Error: no fuel"


def test_a_footnote_mark_is_set_apart_but_a_power_is_not(read):
    assert read("a.txt", "A theory¹² of 5 km².\n¹See ¹⁴C").text == "A theory ¹² of 5 km².\n¹ See ¹⁴C"
    assert read("a.md", "# Tides¹\n## Moon²").title == "Tides ¹"


@pytest.mark.parametrize(
    ("name", "content", "lines"),
    [
        (
            "a.srt",
            "1\n00:00:01,000 --> 00:00:02,000\n<i>Sail at</i>\n\n2\n0:00:02,0 --> 0:00:04,0\n{\\an8}6\n",
            [3, 7],
        ),
        (
            "a.vtt",
            "WEBVTT\nKind: captions\n\nNOTE a\nb\n\nstart\n00:01.000 --> 00:02.000 line:0\n"
            "<v Pat>Sail&#32;at\n\n"
            "00:02.000 --> 00:04.000\n<00:02.500>6\n",
            [9, 12],
        ),
        ("a.sbv", "0:00:01.000,0:00:02.000\nSail at\n\n0:00:02.000,0:00:04.000\n6\n", [2, 5]),
        (
            "a.ass",
            "[Events]\nDialogue: 0,0:01,0:02,A,,0,0,0,,{\\i1}Sail\\Nat\nDialogue: 0,0:02,0:04,A,,0,0,0,,6",
            [2, 3],
        ),
    ],
    ids=["srt", "vtt", "sbv", "ass"],
)
def test_subtitles_keep_only_their_words_and_lines(read, name, content, lines):
    found = read(name, content)
    spoken = {number: line for number, line in enumerate(found.text.split("\n"), 1) if line}
    assert (spoken, found.has_lines) == (dict(zip(lines, ["Sail at", "6"], strict=True)), True)
