"""Results as HTML tables, for notebooks. Every text is escaped here."""

import html
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tfidf_store.search.explaining import Explanation
    from tfidf_store.search.hits import Hit

_SHOWN_ROWS = 100


class _Markup(str):
    """HTML whose text has been escaped already."""


def table(header: Sequence[str], rows: Iterable[Sequence[object]], caption: str) -> str:
    head = "".join(f"<th>{html.escape(name)}</th>" for name in header)
    body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows)
    # The classes keep MathJax from reading what stands between two dollar signs as a formula.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><caption>{html.escape(caption)}</caption>'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    )


def hits_html(hits: Sequence["Hit"]) -> str:
    rows = [[hit.score, hit.id, hit.title, _Markup(hit.snippet_html())] for hit in hits[:_SHOWN_ROWS]]
    return table(["score", "id", "title", "snippet"], rows, _counted(len(hits), "hit"))


def explanation_html(told: "Explanation") -> str:
    rows = [
        [
            term.token,
            term.count,
            term.tf,
            term.df,
            term.idf,
            term.query_weight,
            term.document_weight,
            term.contribution,
        ]
        for term in told.terms[:_SHOWN_ROWS]
    ]
    return table(
        ["token", "count", "tf", "df", "idf", "query weight", "document weight", "contribution"],
        rows,
        f"{told.id} scores {told.score:.3f} under {told.ranking}, by {_counted(len(told.terms), 'term')}",
    )


def _counted(count: int, noun: str) -> str:
    cut = f", the first {_SHOWN_ROWS} shown" if count > _SHOWN_ROWS else ""
    return f"{count:,} {noun}{'' if count == 1 else 's'}{cut}"


def _cell(value: object) -> str:
    if isinstance(value, int | float):
        return f"<td>{value:.3f}</td>" if value and isinstance(value, float) else f"<td>{value:,.0f}</td>"
    text = value if isinstance(value, _Markup) else html.escape(str(value or ""))
    return f'<td style="text-align: left">{text}</td>'
