"""Results as HTML tables, for notebooks. Every text is escaped here."""

import html
from collections.abc import Iterable, Sequence

SHOWN_ROWS = 100


class Markup(str):
    """HTML whose text has been escaped already."""


def table(header: Sequence[str], rows: Iterable[Sequence[object]], caption: str) -> str:
    head = "".join(f"<th>{html.escape(name)}</th>" for name in header)
    body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows)
    # The classes keep MathJax from reading what stands between two dollar signs as a formula.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><caption>{html.escape(caption)}</caption>'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    )


def counted(count: int, noun: str) -> str:
    cut = f", the first {SHOWN_ROWS} shown" if count > SHOWN_ROWS else ""
    return f"{count:,} {noun}{'' if count == 1 else 's'}{cut}"


def _cell(value: object) -> str:
    if isinstance(value, int | float):
        return f"<td>{value:.3f}</td>" if value and isinstance(value, float) else f"<td>{value:,.0f}</td>"
    text = value if isinstance(value, Markup) else html.escape(str(value or ""))
    return f'<td style="text-align: left">{text}</td>'
