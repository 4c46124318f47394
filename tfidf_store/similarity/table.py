"""A small store written out in full: a row for each document, and a column for each token."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tfidf_store import html_tables
from tfidf_store.errors import InvalidInputError
from tfidf_store.index.context import Context
from tfidf_store.index.forward_index import vectors_of
from tfidf_store.models import Where
from tfidf_store.rankings import RankingChoice, name_of
from tfidf_store.similarity.rows import chosen_docs
from tfidf_store.similarity.vocabulary import Limits, all_tokens, labeller, within
from tfidf_store.similarity.weights import tf_function

MAX_CELLS = 1_000_000
_KINDS = "count", "tf", "weight"
_SHOWN_ROWS = _SHOWN_COLUMNS = 100


@dataclass(frozen=True)
class Table:
    """`rows[i][j]` is the count, tf or weight of `tokens[j]` in `ids[i]`, whichever `cells` says."""

    cells: str
    ranking: str
    ids: list[str]
    tokens: list[str]
    labels: list[str]
    df: list[int]
    idf: list[float]
    rows: list[list[float]]

    def _repr_html_(self) -> str:
        rows: list[Sequence[float]] = [*self.rows[:_SHOWN_ROWS], self.df, self.idf]
        named = zip([*self.ids[:_SHOWN_ROWS], "df", "idf"], rows, strict=True)
        return html_tables.table(
            ["", *self.labels[:_SHOWN_COLUMNS]],
            [[name, *row[:_SHOWN_COLUMNS]] for name, row in named],
            f"{self.cells} ({self.ranking}): {len(self.ids):,} documents × {len(self.tokens):,} tokens",
        )


def table(
    context: Context,
    cells: str,
    ids: Iterable[str] | None,
    where: Where | None,
    choice: RankingChoice,
    limits: Limits,
) -> Table:
    if cells not in _KINDS:
        raise InvalidInputError(f"unknown cells {cells!r}; choose one of {', '.join(_KINDS)}")
    snapshot, ranking = context.snapshot, context.snapshot.settings.chosen(choice)
    docs, everything = chosen_docs(context, ids, where), all_tokens(context)
    kept = within(context, everything, limits)
    if len(docs) * len(kept.tokens) > MAX_CELLS:
        raise InvalidInputError(
            f"{len(docs):,} documents × {len(kept.tokens):,} tokens is over {MAX_CELLS:,} cells; "
            "choose fewer documents, or set min_df or max_features"
        )
    tf, idfs = tf_function(context, ranking), [ranking.idf_of(snapshot.live_count, df) for df in kept.dfs]
    rows: list[list[float]] = []
    for doc, vector in zip(docs, vectors_of(context, docs), strict=True):
        held, length = dict(zip(*vector, strict=True)), snapshot.length(context.sql, doc)
        row = [held.get(number, 0) for number in kept.numbers]
        if cells != "count":
            row = [tf(count, length) if count else 0.0 for count in row]
        rows.append([value * idf for value, idf in zip(row, idfs, strict=True)] if cells == "weight" else row)
    labels = list(map(labeller(snapshot.settings.analyzer, everything.spellings()), kept.tokens))
    return Table(cells, name_of(ranking), context.ids_of(docs), kept.tokens, labels, kept.dfs, idfs, rows)
