"""What `add` and `sync` did."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated, NamedTuple

from tfidf_store.cli import options
from tfidf_store.cli.failures import complain
from tfidf_store.cli.output import notice, print_json, print_lines, with_flags
from tfidf_store.wording import counted

if TYPE_CHECKING:
    from tfidf_store import Report

_MOST_SKIPS_NAMED = 3


class Detail(NamedTuple):
    verbose: Annotated[
        bool, options.option(options.OUTPUT, "-v --verbose", "Name every file that is changed or skipped.")
    ] = False
    as_json: options.Json = False


def print_report(
    report: "Report",
    detail: Detail,
    name_of: Callable[[str], str],
    dry_run: bool = False,
    is_watched: bool = False,
    noun: str = "file",
) -> None:
    """Print the counts, and name the files that are newly skipped or have newly failed."""
    news = [id for id in report.skipped if detail.verbose or id not in report.skipped_before]
    if detail.as_json:
        reasons = {
            kind: {id: with_flags(reason) for id, reason in getattr(report, kind).items()}
            for kind in ("skipped", "failed")
        }
        print_json({**_counts(report), **reasons, "changes": report.changes})
    else:
        harmless = {name_of(id): report.skipped[id] for id in news if id not in report.failed}
        for names, reason in harmless.items() if detail.verbose else _by_reason(harmless):
            notice(f"skipped {names}: {reason}")
        if dry_run or is_watched or detail.verbose:
            print_lines(f"{change:<7}  {name_of(id)}" for id, change in report.changes.items())
        print(summary(report, noun) + " (dry run: nothing was changed)" * dry_run)
    failed = [id for id in news if id in report.failed]
    for id in failed:
        complain(f"{name_of(id)}: {report.failed[id]}")
    if old := len(report.failed) - len(failed):
        notice(f"{counted(old, noun)} failed as before; --verbose gives the reasons")


def summary(report: "Report", noun: str = "file") -> str:
    counts = _counts(report) | {
        "skipped": len(report.skipped) - len(report.failed),
        "failed": len(report.failed),
    }
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or f"no {noun}s"


def _counts(report: "Report") -> dict[str, int]:
    return {name: getattr(report, name) for name in ("added", "updated", "removed", "unchanged")}


def _by_reason(reasons: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Give each reason once, so that a folder of pictures does not hide the one archive."""
    groups: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        groups.setdefault(reason, []).append(name)
    for reason, names in groups.items():
        is_short = len(names) <= _MOST_SKIPS_NAMED
        yield (
            ", ".join(names) if is_short else f"{names[0]} and {len(names) - 1:,} more (-v names them)",
            reason,
        )
