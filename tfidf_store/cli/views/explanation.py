"""The worksheet of a score or of a cosine, under a line that says whose it is."""

from tfidf_store import BM25, Explanation, TfIdf, worksheet
from tfidf_store.cli.views.lines import NAME, NUMBER, PLAIN, print_wrapped
from tfidf_store.cli.views.tables import print_aligned, print_fields
from tfidf_store.wording import counted, figure


def print_explanation(explanation: Explanation, name: str, ranking: TfIdf | BM25) -> None:
    score = figure(explanation.score)
    print_wrapped(
        (name, NAME), (" scores ", PLAIN), (score, NUMBER), (f" under {explanation.ranking}", PLAIN)
    )
    if not (explanation.terms or explanation.meaning):
        print_wrapped(("No document has any of the words that would score.", PLAIN))
        return
    if not explanation.is_match:
        print_wrapped(("It does not match the query, so a search leaves it out.", PLAIN))
    sheet = worksheet.of_score(explanation, ranking)
    if sheet.rows:
        print()
        print_aligned(sheet.headings, sheet.rows)
    print()
    print_fields(sheet.steps)


def print_similarity(explanation: Explanation, names: tuple[str, str], limit: int) -> None:
    first, second = names
    cosine, shared = figure(explanation.score), explanation.terms
    print_wrapped(
        (first, NAME), (" and ", PLAIN), (second, NAME), (" have a cosine of ", PLAIN), (cosine, NUMBER)
    )
    if not shared:
        print_wrapped(("They share no word.", PLAIN))
        return
    sheet = worksheet.of_similarity(explanation, limit)
    print()
    print_aligned(sheet.headings, sheet.rows)
    if len(shared) > limit:
        print_wrapped((f"and {counted(len(shared) - limit, 'more shared word')}", PLAIN))
    print()
    print_fields(sheet.steps)
