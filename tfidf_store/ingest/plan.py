"""What a batch of files changes in a store. It is decided inside the transaction that makes the change."""

from tfidf_store import validation
from tfidf_store.database.sql import Sql
from tfidf_store.index.writer import Writer
from tfidf_store.ingest.reading import Content
from tfidf_store.ingest.report import Change, Report
from tfidf_store.tables import origins
from tfidf_store.tables.origins import File

FROM_ELSEWHERE = "its id belongs to documents that came from elsewhere; remove them, or exclude the file"
_IMPORTED = "its records were imported; import it again, or remove them before adding it as text"


class Plan:
    def __init__(self, sql: Sql, contents: list[Content], gone: list[str]) -> None:
        self._sql = sql
        self._gone = gone
        self._saved = origins.saved_files(sql, [content.file.id for content in contents] + gone)
        self._holders = origins.holders(sql, [name for content in contents for name in content.names] + gone)
        self._claimed: set[str] = set()

        self._to_remove: set[int] = set()
        self._to_add: list[tuple[File, Content]] = []
        self._to_save: list[File] = []

        self._changes: dict[str, Change] = {}
        self._skipped: dict[str, tuple[str, bool]] = {}
        self._unchanged = 0

        for id in gone:
            self._empty(id)
        for content in contents:
            if content.problem is None:
                self._take(content)
            else:
                self._skip(content, content.problem)

    def apply(self, writer: Writer) -> None:
        writer.remove(sorted(self._to_remove))
        # Nothing is left to replace, so the documents get consecutive numbers.
        number, files = writer.next_number, list(self._to_save)
        for file, content in self._to_add:
            files.append(file._replace(first=number, last=number + len(content.documents) - 1))
            number += len(content.documents)
        for batch in validation.batches(part for _, content in self._to_add for part in content.documents):
            writer.add(batch)
        assert writer.next_number == number
        origins.forget_files(self._sql, self._gone)
        origins.save_files(self._sql, [file for file in files if file != self._saved.get(file.id)])

    def tell(self, report: Report) -> None:
        report.unchanged += self._unchanged
        for id, change in self._changes.items():
            report.note_change(id, change)
        for id, (reason, is_failure) in self._skipped.items():
            report.note_skipped(id, reason, is_failure=is_failure)

    def _take(self, content: Content) -> None:
        id, names, is_named = content.file.id, content.names, content.file.is_named
        file, own = self._as_read(content), self._own(id)
        if file.digest == content.digest and len(own) == len(file.numbers):
            self._to_save.append(file)
            self._unchanged += 1
            return

        others = {number for name in names for number in self._holders.get(name, ())} - own - self._to_remove
        if is_named and origins.imported(self._sql, [id]):
            self._skipped[id] = _IMPORTED, True
        elif (others and not is_named) or names & self._claimed:
            self._skipped[id] = FROM_ELSEWHERE, is_named
        else:
            self._claimed |= names
            self._to_remove |= own | others
            self._to_add.append((file._replace(digest=content.digest), content))
            self._changes[id] = "updated" if own or others else "added"

    def _skip(self, content: Content, problem: str) -> None:
        """A file that fails keeps its documents. One that no longer holds text loses them."""
        file = self._as_read(content)
        if not content.is_failure:
            self._empty(file.id)
            file = File(file.id, stamp=file.stamp, options=file.options, problem=problem)
        self._to_save.append(file)
        self._skipped[file.id] = problem, content.is_failure

    def _empty(self, id: str) -> None:
        if own := self._own(id):
            self._to_remove |= own
            self._changes[id] = "removed"

    def _own(self, id: str) -> set[int]:
        numbers = self._saved.get(id, File(id)).numbers
        return {number for number in self._holders.get(id, ()) if number in numbers}

    def _as_read(self, content: Content) -> File:
        """Return what to save about a file if its documents stay as they are."""
        file = content.file
        return self._saved.get(file.id, File(file.id))._replace(
            stamp=file.stamp,
            options=file.options.for_reading().to_json() if file.has_own_options else None,
            problem=content.problem,
            is_failure=content.is_failure,
        )
