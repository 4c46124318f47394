"""What `add` and `sync` did."""

from typing import TYPE_CHECKING

from tfidf_store.cli.output import notice, print_json, print_lines

if TYPE_CHECKING:
    from tfidf_store import Report

_MOST_SKIPS_NAMED = 20


def print_report(report: "Report", as_json: bool, dry_run: bool = False) -> None:
    """Print the counts, and name the files that were skipped without failing."""
    counts = {name: getattr(report, name) for name in ("added", "updated", "removed", "unchanged")}
    if as_json:
        print_json({**counts, "skipped": report.skipped, "failed": report.failed, "changes": report.changes})
        return
    harmless = [path for path in report.skipped if path not in report.failed]
    for path in harmless[:_MOST_SKIPS_NAMED]:
        notice(f"skipped {path}: {report.skipped[path]}")
    if len(harmless) > _MOST_SKIPS_NAMED:
        notice(f"skipped {len(harmless) - _MOST_SKIPS_NAMED:,} more; --json lists all")
    if dry_run:
        print_lines(f"{change:<7}  {id}" for id, change in report.changes.items())
    counts |= {"skipped": len(harmless), "failed": len(report.failed)}
    summary = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "no files"
    print(f"{summary} (dry run: nothing was changed)" if dry_run else summary)
