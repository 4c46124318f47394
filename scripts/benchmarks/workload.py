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
OPERATORS = re.compile(r"""["“”„«»*~]|(?<!\w)[+-]+|(?<=title):|(?<=text):""", re.IGNORECASE)
KEYWORDS = re.compile(r"\b(?:AND|OR|NOT)\b")
TENANTS = {"small": "0.1%", "medium": "10%", "large": "90%"}
TITLE_WORDS = 8
LONGEST_WORD_BYTES = 39  # tantivy drops longer words, and refuses a query that is left with none.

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
    typed: str
    """As a person types it, with capitals and punctuation. We are given this."""
    text: str
    """Its lowercase words alone, in tantivy's syntax. The peers are given this, or `words`."""
    words: list[str]
    match: Match
    tenant: str | None = None


def words_of(text: str) -> list[str]:
    return WORD.findall(text.lower())


def make_query(text: str, match: Match = "any") -> Query:
    """Drop whatever would act as an operator, so that all engines are asked the same question."""
    typed = " ".join(KEYWORDS.sub(lambda word: word[0].lower(), OPERATORS.sub(" ", text)).split())
    words = words_of(text)

    def spelled(parts: list[str]) -> str:
        loose = " ".join(parts)
        return {
            "any": loose,
            "all": " ".join(f"+{part}" for part in parts),
            "phrase": f'"{loose}"',
            "proximity": f'"{loose}"~3',
            "title": f'title:"{loose}"' if len(parts) > 1 else f"title:{loose}",
        }[match]

    parts = typed.split() if match in ("any", "phrase") else WORD.findall(typed)
    return Query(spelled(parts), spelled(words), words, match)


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


def read_queries(path: Path) -> list[Query]:
    """Read the distinct queries, shuffled so that the first few are a fair sample.

    Query logs are in lower case, so each gets the capital that a phone's keyboard would give it.
    """
    lines = path.read_text(encoding="utf-8").splitlines()
    queries = (make_query(line[:1].upper() + line[1:]) for line in lines)
    distinct = list({query.text: query for query in queries if query.words}.values())
    random.Random(SEED).shuffle(distinct)
    return distinct


def draw_runs(records: Sequence[Record], length: int, count: int) -> list[Query]:
    """Draw up to `count` distinct runs of `length` consecutive words, as the documents write them."""
    chance = random.Random(SEED + length)
    runs: dict[str, Query] = {}
    for record in (chance.choice(records) for _ in range(20 * count)):
        words = list(WORD.finditer(record.text))
        if len(words) >= length:
            first = chance.randint(0, len(words) - length)
            run = make_query(record.text[words[first].start() : words[first + length - 1].end()])
            if all(len(word.encode()) <= LONGEST_WORD_BYTES for word in run.words):
                runs[run.text] = run
        if len(runs) == count:
            break
    return list(runs.values())


def query_sets(records: Sequence[Record], web: list[Query]) -> dict[str, list[Query]]:
    """Return the web's queries, and as many runs of 3 and of 12 words."""
    return {"web": web} | {f"{length}-word": draw_runs(records, length, len(web)) for length in (3, 12)}


def as_kind(queries: Sequence[Query], match: Match) -> list[Query]:
    return [make_query(query.typed, match) for query in queries]


def with_typos(queries: Sequence[Query], passes: int) -> list[list[Query]]:
    """Return the queries once for each pass, with a wrong letter in one word and `~` after that word.

    Every pass misspells the same word of a query, and no misspelling is used twice, since a store keeps
    what it found for one. The word has 5 to 7 letters, at which length engines allow one edit.
    A query is dropped if it has no such word, or if the word's misspellings have run out.
    """
    chance = random.Random(SEED)
    used: set[str] = set()
    misspelt: list[list[Query]] = [[] for _ in range(passes)]
    for query in queries:
        fit = [n for n, word in enumerate(query.words) if re.fullmatch("[a-z]{5,7}", word)]
        if not fit:
            continue
        chosen = chance.choice(fit)
        unused = [typo for typo in misspellings(query.words[chosen]) if typo not in used]
        if len(unused) < passes:
            continue
        for each_pass, typo in zip(misspelt, chance.sample(unused, passes), strict=True):
            used.add(typo)
            words = [*query.words[:chosen], f"{typo}~", *query.words[chosen + 1 :]]
            each_pass.append(Query(" ".join(words), " ".join(words), words, "fuzzy"))
    return misspelt


def misspellings(word: str) -> list[str]:
    return [
        word[:position] + wrong + word[position + 1 :]
        for position, right in enumerate(word)
        for wrong in ascii_lowercase.replace(right, "")
    ]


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
