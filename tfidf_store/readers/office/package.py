"""The zip archive of XML parts that most office formats are."""

import io
import zipfile
from typing import Any

from lxml import etree

from tfidf_store.readers.file_text import too_large

MAX_XML_BYTES = 50_000_000

_FOLDERS_WITH_TEXT = ("word/", "ppt/", "xl/", "content.xml")


class _NoTree:
    """A parser's target that keeps nothing."""

    def close(self) -> None:
        pass


class Package(zipfile.ZipFile):
    def check_size(self) -> None:
        """Pictures do not count, unless they are packed as tightly as XML is."""
        size = sum(
            part.file_size
            for part in self.infolist()
            if part.filename.endswith((".xml", ".rels", "html")) or part.file_size > 20 * part.compress_size
        )
        if size > MAX_XML_BYTES:
            raise too_large(MAX_XML_BYTES, "bytes of XML decompressed")

    def check_parts(self) -> None:
        """The converters pass over a damaged part in silence, and its text would be lost."""
        no_tree: Any = _NoTree()
        for part in self.infolist():
            if part.filename.startswith(_FOLDERS_WITH_TEXT) and part.filename.endswith(".xml"):
                etree.fromstring(self.read(part), etree.XMLParser(target=no_tree, resolve_entities=False))

    def copy_of_xml(self, changed: dict[str, bytes]) -> bytes:
        """Return a copy without pictures and other media, in which some parts are changed."""
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as result:
            for name in dict.fromkeys(self.namelist()):
                if name.endswith((".xml", ".rels", "mimetype")):
                    result.writestr(name, changed.get(name) or self.read(name))
        return copy.getvalue()

    def has(self, name: str) -> bool:
        return name in self.NameToInfo

    def xml(self, name: str) -> Any:
        """Return a part's root element, or an empty one if there is no such part."""
        xml = self.read(name) if self.has(name) else b"<missing/>"
        return etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
