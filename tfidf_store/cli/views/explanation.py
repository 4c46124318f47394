"""A score as a table and the sum that leads to it, with all that is needed to redo it by hand."""

from typing import TYPE_CHECKING

from tfidf_store.cli.output import counted
from tfidf_store.cli.views.lines import (
    BOLD,
    DIM,
    NAME,
    NUMBER,
    PLAIN,
    columns,
    print_line,
    print_wrapped,
    shown,
    width,
)
from tfidf_store.cli.views.numbers import figure
from tfidf_store.cli.views.tables import GAP, bar, padded, print_fields

if TYPE_CHECKING:
    from tfidf_store import BM25, Explanation, TermExplanation

_HEADINGS = ("word", "count", "tf", "df", "idf", "document", "query", "product", "share")
_SHORTEST_BAR = 6

_PAIRS = {"tfidf": "log-smooth", "classic": "relative-plain", "sklearn": "count-smooth"}
_TFS = {"log": "1 + ln(count)", "relative": "count / length", "count": "count", "binary": "1"}
_IDFS = {"smooth": "ln((1 + N) / (1 + df)) + 1", "plain": "ln(N / df)"}


def print_explanation(explanation: "Explanation", bm25: "BM25 | None") -> None:
    print_wrapped(
        (explanation.id, NAME),
        (" scores ", PLAIN),
        (figure(explanation.score), NUMBER),
        (f" under {explanation.ranking}", PLAIN),
    )
    if not explanation.terms:
        print_wrapped(("No document has any of the words that would score.", PLAIN))
        return
    if not explanation.is_match:
        print_wrapped(("It does not match the query, so a search leaves it out.", PLAIN))
    print()
    _print_terms(explanation.terms)
    print()
    steps = _bm25_steps(explanation, bm25) if bm25 else _cosine_steps(explanation)
    print_fields({"N": counted(explanation.documents, "document"), **steps})


def _print_terms(terms: list["TermExplanation"]) -> None:
    rows = [(term.token, *map(figure, _figures(term))) for term in terms]
    widths = [max(width(shown(cell)) for cell in column) for column in zip(_HEADINGS, *rows, strict=True)]
    room = columns() - sum(widths) - len(GAP) * len(widths)
    most = max(term.contribution for term in terms)

    def line(row: tuple[str, ...]) -> str:
        return GAP.join([padded(row[0], widths[0]), *map(str.rjust, row[1:], widths[1:])])

    if room >= _SHORTEST_BAR:
        print_line((line(_HEADINGS), DIM))
        for term, row in zip(terms, rows, strict=True):
            print_line((line(row) + GAP, PLAIN), (bar(term.contribution, most, room), NUMBER))
        return
    room = columns() - widths[0] - len(GAP)
    for term, (token, *cells) in zip(terms, rows, strict=True):
        print_line((padded(token, widths[0]) + GAP, BOLD), (bar(term.contribution, most, room), NUMBER))
        pairs = zip(_HEADINGS[1:], cells, strict=True)
        spans = [span for name, cell in pairs for span in ((f"{name}=", DIM), (cell + GAP, PLAIN))]
        print_wrapped(*spans, lead=(GAP, PLAIN))


def _figures(term: "TermExplanation") -> tuple[float, ...]:
    weights = term.document_weight, float(term.query_weight)
    return term.count, term.tf, term.df, term.idf, *weights, weights[0] * weights[1], term.contribution


def _cosine_steps(explanation: "Explanation") -> dict[str, str]:
    tf, idf = _PAIRS.get(explanation.ranking, explanation.ranking).split("-")
    dot, score = figure(explanation.dot_product), figure(explanation.score)
    query_norm, document_norm = figure(explanation.query_norm), figure(explanation.document_norm)
    has_norms = explanation.query_norm and explanation.document_norm
    return {
        "length": counted(explanation.length, "token"),
        "tf": f"{_TFS[tf]}, or 0 if absent",
        "idf": _IDFS[idf],
        "document": "tf × idf",
        "query": "tf × idf, counting in the query",
        "product": "document × query",
        "share": "product / both norms",
        "dot product": f"sum of products = {dot}",
        "query norm": f"√(sum of query²) = {query_norm}",
        "document norm": f"√(sum of document², over every word of its vector) = {document_norm}",
        "score": f"{dot} / ({query_norm} × {document_norm}) = {score}" if has_norms else "0, as a norm is 0",
    }


def _bm25_steps(explanation: "Explanation", bm25: "BM25") -> dict[str, str]:
    k1, b, mean = f"{bm25.k1:g}", f"{bm25.b:g}", figure(explanation.mean_length)
    shares = " + ".join(figure(term.contribution) for term in explanation.terms)
    return {
        "length": f"{counted(explanation.length, 'token')}, against a mean of {mean}",
        "tf": f"count / (count + {k1} × (1 - {b} + {b} × length / mean))",
        "idf": "ln(1 + (N - df + 0.5) / (df + 0.5))",
        "document": "tf × idf",
        "query": "how often the query has the word",
        "share": "product = document × query",
        "score": f"{shares} = {figure(explanation.score)}",
    }
