"""A mail's text, subject, sender and date. Mailboxes and saved web pages are made of mails."""

import email.policy
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC
from email.message import Message
from email.parser import BytesFeedParser
from email.utils import parsedate_to_datetime
from typing import IO, Any

from tfidf_store.errors import UnreadableFileError
from tfidf_store.models import Metadata
from tfidf_store.readers.encoding import decode
from tfidf_store.readers.file_text import FileText, HeadingLine, damaged, encrypted, joined, with_newlines
from tfidf_store.readers.markup.html import read_html

MAX_HEADER_CHARACTERS = 10_000

_FEED_BYTES = 1 << 16
_UTF8_MARK = "\ufeff".encode()
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_MAILS = ("message/rfc822", "message/global")
_ENCODED_MAIL = "application/x-encoded-mail"
# `mailbox` opens only a path, for writing too, and would split at any line that begins with "From ".
_NEXT_MAIL = re.compile(rb"\n(?=From .*\n[\w-]++:)")
_QUOTED_FROM = re.compile(rb"\n>(?=>*+From )")


class _Part(Message):
    def get_content_type(self) -> str:
        """The parser would take the base64 of a forwarded mail for the mail itself."""
        kind = super().get_content_type()
        transfer = self.get("content-transfer-encoding", "").lower()
        return _ENCODED_MAIL if kind in _MAILS and transfer in ("base64", "quoted-printable") else kind


class _Policy(email.policy.Compat32):
    """Leaves headers as they are written. The default policy parses them in worse than linear time."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value[:MAX_HEADER_CHARACTERS].strip()


def read_mail(file: IO[bytes]) -> FileText:
    """Read one mail, or a mailbox, in which each mail is a section under its subject."""
    data = _content(file)
    with _reporting_damage("mail"):
        if data.startswith(b"From ") and len(mails := _NEXT_MAIL.split(data)) > 1:
            return joined(_section(_parse(_QUOTED_FROM.sub(b"\n", mail))) for mail in mails)
        message = _parse(data)
        if not message.keys():
            raise damaged("mail")
        metadata = _metadata(message)
        text = "\n\n".join(filter(None, [metadata.get("from"), *_texts(message)]))
        return FileText(text, _header(message, "subject") or None, metadata=metadata)


def read_saved_page(file: IO[bytes]) -> FileText:
    """Read an MHTML file: the page, and then its frames."""
    with _reporting_damage("saved web page"):
        message = _parse(_content(file))
        parts = (part for part in message.walk() if part.get_content_type() == "text/html")
        pages = [read_html(with_newlines(_decoded(part))) for part in parts]
        return joined(pages)._replace(title=pages[0].title or _header(message, "subject") or None)


def _content(file: IO[bytes]) -> bytes:
    data = file.read().removeprefix(_UTF8_MARK).lstrip()
    return data if b"\n" in data else data.replace(b"\r", b"\n")


@contextmanager
def _reporting_damage(kind: str) -> Iterator[None]:
    try:
        yield
    except (RecursionError, ValueError, LookupError, AttributeError, TypeError) as error:
        raise damaged(kind) from error


def _section(message: Message) -> FileText:
    subject = _header(message, "subject") or "(no subject)"
    texts = [subject, _header(message, "from")]
    try:
        texts += _texts(message)
    except UnreadableFileError as error:  # One encrypted mail must not keep the others out.
        texts.append(f"[{error}]")
    return FileText("\n\n".join(filter(None, texts)), headings=(HeadingLine(0, 1, subject),))


def _parse(data: bytes) -> Message:
    """Given the whole mail at once, the parser would copy it at four bytes a character."""
    parser: BytesFeedParser[Message] = BytesFeedParser(_Part, policy=_Policy())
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
        # A mail program shows the last version. The first may only say "View this in your browser".
        bodies = (version for version in reversed(part.get_payload()) if not version.get_filename())
        versions = (list(filter(None, _texts(body))) for body in bodies)
        yield from next(filter(None, versions), [])
    elif part.is_multipart():
        for inner in part.get_payload():
            yield from _forwarded(inner) if kind in _MAILS else _texts(inner)
    elif kind == _ENCODED_MAIL or _decoded_words(part.get_filename("")).lower().endswith(".eml"):
        yield from _forwarded(_parse(part.get_payload(decode=True)))
    elif part.get_content_maintype() == "multipart":
        raise damaged("mail")
    elif kind in ("text/plain", "text/html") and part.get_content_disposition() != "attachment":
        text = with_newlines(_decoded(part))
        yield (read_html(text, with_title=False).text if kind == "text/html" else text).strip()
    else:
        yield _decoded_words(part.get_filename(""))


def _forwarded(message: Message) -> list[str]:
    return [_header(message, "subject"), _header(message, "from"), *_texts(message)]


def _decoded(part: Any) -> str:
    """Mailers often name a character set that is unknown or wrong."""
    data = part.get_payload(decode=True)
    try:
        text = decode(data, part.get_content_charset())
    except (LookupError, UnreadableFileError):
        text = decode(data)
    # The part says that it is text, so a stray zero does not make it binary.
    return text or decode(data.replace(b"\0", b"")) or ""
