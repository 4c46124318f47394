"""Groups of duplicates."""

from tfidf_store.cli.output import counted, is_terminal, print_lines
from tfidf_store.cli.views.lines import BOLD, DIM, GAP, print_line

_MOST_ON_A_TERMINAL = 20


def print_groups(groups: list[list[str]]) -> None:
    for place, ids in enumerate(groups):
        if place:
            print()
        print_line((counted(len(ids), "document"), BOLD))
        listed = ids[:_MOST_ON_A_TERMINAL] if is_terminal() else ids
        print_lines(GAP + id for id in listed)
        if len(listed) < len(ids):
            print_line((f"{GAP}and {len(ids) - len(listed):,} more; --json lists all", DIM))
