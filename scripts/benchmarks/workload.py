"""The documents and queries that every engine is given."""

import gzip
import json
import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import ascii_lowercase
from typing import Any, Literal, NamedTuple

SEED = 0
WORD = re.compile(r"[^\W_]+")
TENANTS = {"small": "0.1%", "medium": "10%", "large": "90%"}
TITLE_WORDS = 8

Match = Literal["any", "all", "phrase", "proximity", "fuzzy", "title"]


class Record(NamedTuple):
    number: int
    id: str
    text: str

    @property
    def tenant(self) -> str:
        """One of three owners, who hold 0.1%, 10% and the rest of the documents, spread evenly."""
        slot = self.number * 617 % 1000
        return "small" if slot == 0 else "medium" if slot <= 100 else "large"

    @property
    def metadata(self) -> dict[str, Any]:
        number = self.number
        return {"tenant": self.tenant, "number": number, "shelf": number % 47, "year": 2000 + number % 25}

    @property
    def title(self) -> str:
        return " ".join(words_of(self.text[:200])[:TITLE_WORDS])


class Query(NamedTuple):
    """Lowercase words, and the same words in the syntax that we and tantivy share."""

    text: str
    words: list[str]
    match: Match
    tenant: str | None = None


def words_of(text: str) -> list[str]:
    return WORD.findall(text.lower())


def make_query(text: str, match: Match = "any") -> Query:
    words = words_of(text)
    loose = " ".join(words)
    spellings = {
        "any": loose,
        "all": " ".join(f"+{word}" for word in words),
        "phrase": f'"{loose}"',
        "proximity": f'"{loose}"~3',
        "title": f'title:"{loose}"' if len(words) > 1 else f"title:{loose}",
    }
    return Query(spellings[match], words, match)


def read_json_lines(path: Path) -> Iterator[dict[str, Any]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        yield from (json.loads(line) for line in lines if line.strip())


def read_records(path: Path) -> list[Record]:
    """Read objects that have a `text`, and perhaps an `id` or `_id` and a `title`."""
    records = []
    for number, fields in enumerate(read_json_lines(path)):
        text = f"{fields['title']} {fields['text']}" if fields.get("title") else fields["text"]
        records.append(Record(number, str(fields.get("id", fields.get("_id", number))), text))
    return records


def read_queries(path: Path, match: Match = "any") -> list[Query]:
    """Read the distinct queries, shuffled so that the first few are a fair sample."""
    queries = (make_query(line, match) for line in path.read_text(encoding="utf-8").splitlines())
    distinct = list({query.text: query for query in queries if query.words}.values())
    random.Random(SEED).shuffle(distinct)
    return distinct


def draw_runs(records: Sequence[Record], length: int, count: int) -> list[Query]:
    """Draw up to `count` distinct runs of `length` consecutive words from the documents."""
    chance = random.Random(SEED + length)
    runs: dict[str, Query] = {}
    for record in chance.choices(records, k=20 * count):
        words = words_of(record.text)
        if len(words) >= length:
            start = chance.randint(0, len(words) - length)
            run = make_query(" ".join(words[start : start + length]))
            runs[run.text] = run
        if len(runs) == count:
            break
    return list(runs.values())


def with_typos(queries: Sequence[Query]) -> list[Query]:
    """Change a letter in one word of each query, and mark that word with `~`.

    The word has 5 to 7 letters, at which length engines allow one edit. A query with no such word is dropped.
    """
    chance, misspelt = random.Random(SEED), []
    for query in queries:
        words = list(query.words)
        if fit := [n for n, word in enumerate(words) if re.fullmatch("[a-z]{5,7}", word)]:
            chosen = chance.choice(fit)
            letters = list(words[chosen])
            position = chance.randrange(len(letters))
            letters[position] = chance.choice(ascii_lowercase.replace(letters[position], ""))
            words[chosen] = "".join(letters) + "~"
            misspelt.append(Query(" ".join(words), words, "fuzzy"))
    return misspelt


def shuffled(records: Sequence[Record], count: int) -> list[Record]:
    """Return up to `count` different records, the same ones on every run."""
    return random.Random(SEED).sample(records, min(count, len(records)))


def new_records(records: Sequence[Record], count: int) -> list[Record]:
    """Make records to add to a corpus: its own texts, each with a new word, as real additions bring."""
    models = random.Random(SEED + 1).choices(records, k=count)
    return [
        Record(number, f"added-{number}", f"{model.text} added{number}")
        for number, model in enumerate(models, start=len(records))
    ]


def rewritten(targets: Sequence[Record], records: Sequence[Record]) -> list[Record]:
    """Give each target the text of some other record."""
    models = random.Random(SEED + 2).choices(records, k=len(targets))
    return [
        target._replace(text=f"{model.text} edited{target.number}")
        for target, model in zip(targets, models, strict=True)
    ]
