"""An EPUB book: its web pages, in reading order."""

import posixpath
from urllib.parse import unquote

from tfidf_store.readers.encoding import decode
from tfidf_store.readers.file_text import FileText, damaged, encrypted, joined, with_newlines
from tfidf_store.readers.markup.html import read_html
from tfidf_store.readers.office.package import Package

CONTAINER = "META-INF/container.xml"


def read_epub(package: Package) -> FileText:
    index_path = package.xml(CONTAINER).findall(".//{*}rootfile")[0].attrib["full-path"]
    index = package.xml(index_path)
    items = {item.get("id"): item for item in index.iterfind("{*}manifest/{*}item")}
    spine = dict.fromkeys(items[entry.get("idref")] for entry in index.iterfind("{*}spine/{*}itemref"))
    paths = dict.fromkeys(
        posixpath.normpath(posixpath.join(posixpath.dirname(index_path), unquote(item.attrib["href"])))
        for item in spine
        if "nav" not in item.get("properties", "").split() and "image/" not in item.get("media-type", "")
    )
    if not spine:
        raise damaged("book")
    locked = package.xml("META-INF/encryption.xml").iter("{*}CipherReference")
    if any(unquote(reference.get("URI", "")) in paths for reference in locked):
        raise encrypted("book")
    book = joined(_chapter(package.read(path)) for path in paths)
    return book.with_title(index.findtext("{*}metadata//{*}title"))


def _chapter(data: bytes) -> FileText:
    html = decode(data)
    if html is None:
        raise damaged("book")
    return read_html(with_newlines(html), with_title=False)
