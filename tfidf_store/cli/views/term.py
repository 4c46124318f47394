"""One word: its idf, and its weight in each document."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from tfidf_store.cli.views.lines import NAME, PLAIN, print_wrapped
from tfidf_store.cli.views.tables import print_aligned, print_fields
from tfidf_store.wording import counted, figure
from tfidf_store.worksheet import idf_formula, tf_formula

if TYPE_CHECKING:
    from tfidf_store import BM25, Term, TfIdf

_CURVE_POINTS = 12


def print_term(term: "Term", names: Mapping[str, str], ranking: "TfIdf | BM25", with_curve: bool) -> None:
    if term.parts:
        parts = ", ".join(part.token for part in term.parts)
        print_wrapped((term.token, NAME), (f" is indexed as its parts: {parts}", PLAIN))
        for part in term.parts:
            print()
            print_term(part, names, ranking, with_curve)
        return
    print_wrapped((term.token, NAME), (f" is in {term.df:,} of {counted(term.documents, 'document')}", PLAIN))
    if not term.df:
        return
    print()
    rows = [
        (names[each.id], each.count, each.length, each.tf, term.idf, each.weight) for each in term.weights
    ]
    print_aligned(("id", "count", "length", "tf", "idf", "weight"), rows)
    if len(rows) < term.df:
        print_wrapped((f"and {counted(term.df - len(rows), 'more document')}", PLAIN))
    print()
    idf = f"{idf_formula(ranking)} = {figure(term.idf)}, with N = {term.documents} and df = {term.df}"
    print_fields({"tf": tf_formula(ranking), "idf": idf, "weight": f"tf × idf, under {term.ranking}"})
    if with_curve:
        print()
        curve = [
            (f"{df} ({term.token})" if df == term.df else str(df), ranking.idf_of(term.documents, df))
            for df in sorted({term.df, *_spread(term.documents)})
        ]
        print_aligned(("df", "idf"), curve)


def _spread(most: int) -> list[int]:
    """Return dfs from 1 to the most: all of them, or some at even ratios."""
    if most <= _CURVE_POINTS:
        return list(range(1, most + 1))
    return [round(most ** (step / (_CURVE_POINTS - 1))) for step in range(_CURVE_POINTS)]
