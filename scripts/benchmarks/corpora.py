"""The benchmark's corpora: real text from Debian's packages, as JSON Lines."""

import gzip
import itertools
import json
import re
import tarfile
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from .debian_packages import CACHE, unpack

Document = tuple[str, str]
DICTD_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
SHORTEST_PASSAGE = 300
LONGEST_PARAGRAPH = 2000
WORD = re.compile(r"([^\W_]+)")
RARE_WORD_DOCUMENTS = 2


def dictd_number(text: str) -> int:
    """Read an offset or a size from a dictd index, which writes them in base 64."""
    return sum(DICTD_DIGITS.index(digit) * 64**power for power, digit in enumerate(reversed(text)))


def dictionary(folder: Path) -> Iterator[Document]:
    dictd = unpack("dict-gcide", folder) / "share/dictd"
    body = gzip.decompress((dictd / "gcide.dict.dz").read_bytes())
    lines = (dictd / "gcide.index").read_text("utf-8", errors="replace").splitlines()
    spans = sorted({tuple(map(dictd_number, line.split("\t")[1:3])) for line in lines})
    for number, (start, size) in enumerate(spans):
        yield f"gcide-{number}", body[start : start + size].decode(errors="replace")


def manuals(folder: Path) -> Iterator[Document]:
    root = unpack("linux-doc-6.1", folder) / "share/doc/linux-doc-6.1/html/_sources"
    for path in sorted(root.rglob("*.txt")):
        yield str(path.relative_to(root)), path.read_text("utf-8", errors="replace")


def passages(text: str) -> Iterator[str]:
    """Join paragraphs until they are long enough. What is left at the end is dropped."""
    passage = ""
    for paragraph in text.split("\n\n"):
        passage += paragraph[:LONGEST_PARAGRAPH] + "\n\n"
        if len(passage) >= SHORTEST_PASSAGE:
            yield passage
            passage = ""


def source_passages(folder: Path) -> Iterator[Document]:
    archive = unpack("linux-source-6.1", folder) / "src/linux-source-6.1.tar.xz"
    with tarfile.open(archive, "r|xz") as tar:
        for member in tar:
            if member.isfile() and member.name.endswith((".c", ".rst")):
                text = tar.extractfile(member).read().decode(errors="replace")
                for number, passage in enumerate(passages(text)):
                    yield f"{member.name.partition('/')[2]}#{number}", passage


def million(folder: Path) -> Iterator[Document]:
    return itertools.islice(source_passages(folder), 1_000_000)


def five_million(folder: Path) -> Iterator[Document]:
    """Give the rare words of each copy a suffix, so that the vocabulary grows as it would with new text."""
    originals = list(million(folder))
    frequencies = Counter(word for _, text in originals for word in set(WORD.findall(text.lower())))
    rare = {word for word, documents in frequencies.items() if documents <= RARE_WORD_DOCUMENTS}
    yield from originals
    marked = [(key, with_nul_after(rare, text)) for key, text in originals]
    for suffix in ("qa", "qb", "qc", "qd"):
        yield from ((f"{suffix}/{key}", text.replace("\0", suffix)) for key, text in marked)


def with_nul_after(words: set[str], text: str) -> str:
    return "".join(f"{part}\0" if part.lower() in words else part for part in WORD.split(text))


CORPORA = {"manuals": manuals, "dictionary": dictionary, "million": million, "five-million": five_million}


def corpus_file(name: str, folder: Path = CACHE) -> Path:
    """Return the path of a corpus, which is built once."""
    target = folder / f"{name}.jsonl"
    if not target.exists():
        folder.mkdir(parents=True, exist_ok=True)
        partial = target.with_suffix(".partial")
        with tempfile.TemporaryDirectory() as scratch, partial.open("w") as out:
            for key, text in CORPORA[name](Path(scratch)):
                out.write(json.dumps({"id": key, "text": text}) + "\n")
        partial.rename(target)
    return target
