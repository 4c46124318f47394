"""A mail's text, subject, sender and date."""

import email.policy
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC
from email.message import Message
from email.parser import BytesFeedParser
from email.utils import parsedate_to_datetime
from typing import IO, Any

from tfidf_store.errors import UnreadableFileError
from tfidf_store.models import Metadata
from tfidf_store.readers.encoding import decode
from tfidf_store.readers.html import read_html
from tfidf_store.readers.text import FileText, damaged, encrypted, with_newlines

MAX_HEADER_CHARACTERS = 10_000

_FEED_BYTES = 1 << 16
_UTF8_MARK = "\ufeff".encode()
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


class _Policy(email.policy.Compat32):
    """Leaves headers as they are written. The default policy parses them in worse than linear time."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value[:MAX_HEADER_CHARACTERS]


def read_mail(file: IO[bytes]) -> FileText:
    try:
        message = _parse(file.read().removeprefix(_UTF8_MARK).lstrip())
        if not message.keys():
            raise damaged("mail")
        metadata = _metadata(message)
        text = "\n\n".join(filter(None, [metadata.get("from"), *_texts(message)]))
        return FileText(text, _header(message, "subject") or None, metadata=metadata)
    except (RecursionError, ValueError, LookupError, AttributeError, TypeError) as error:
        raise damaged("mail") from error


def _parse(data: bytes) -> Message:
    """Given the whole mail at once, the parser would copy it at four bytes a character."""
    parser = BytesFeedParser(policy=_Policy())
    for start in range(0, len(data), _FEED_BYTES):
        parser.feed(data[start : start + _FEED_BYTES])
    return parser.close()


def _metadata(message: Message) -> Metadata:
    metadata = {name: value for name in ("from", "to", "cc") if (value := _header(message, name))}
    with suppress(ValueError, OverflowError):
        sent = parsedate_to_datetime(_header(message, "date"))
        # In one zone, dates sort as their texts do.
        metadata["date"] = sent.replace(tzinfo=sent.tzinfo or UTC).astimezone(UTC).isoformat()
    return metadata


def _header(message: Message, name: str) -> str:
    return _decoded_words(message.get(name, ""))


def _decoded_words(written: str) -> str:
    return " ".join(email.policy.default.header_factory("subject", " ".join(written.split())).split())


def _texts(part: Any) -> Iterator[str]:
    """Yield the body, forwarded mails, and the names of attachments."""
    kind = part.get_content_type()
    if kind in _ENCRYPTED:
        raise encrypted("mail")
    if kind == "multipart/alternative" and part.is_multipart():
        versions = (list(filter(None, _texts(version))) for version in part.get_payload())
        yield from next(filter(None, versions), [])
    elif part.is_multipart():
        for inner in part.get_payload():
            if kind == "message/rfc822":
                yield from (_header(inner, "subject"), _header(inner, "from"))
            yield from _texts(inner)
    elif part.get_content_maintype() == "multipart":
        raise damaged("mail")
    elif kind in ("text/plain", "text/html") and part.get_content_disposition() != "attachment":
        text = with_newlines(_decoded(part))
        yield (read_html(text, with_title=False).text if kind == "text/html" else text).strip()
    else:
        yield _decoded_words(part.get_filename(""))


def _decoded(part: Any) -> str:
    """Mailers often name a character set that is unknown or wrong."""
    data = part.get_payload(decode=True)
    try:
        text = decode(data, part.get_content_charset())
    except (LookupError, UnreadableFileError):
        text = decode(data)
    # The part says that it is text, so a stray zero does not make it binary.
    return text or decode(data.replace(b"\0", b"")) or ""
