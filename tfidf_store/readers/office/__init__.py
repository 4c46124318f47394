"""Word, PowerPoint, Excel, OpenDocument, RTF and EPUB. Begin at formats.py."""
