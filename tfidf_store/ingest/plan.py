"""What a batch of files changes in a store. It is decided inside the transaction that makes the change."""

from dataclasses import replace

from tfidf_store import validation
from tfidf_store.database.sql import Sql
from tfidf_store.ingest.reading import Content
from tfidf_store.ingest.report import Change, Report
from tfidf_store.models import Document
from tfidf_store.tables import documents, origins
from tfidf_store.tables.origins import File
from tfidf_store.writing.writer import Writer

FROM_ELSEWHERE = "its id belongs to documents that came from elsewhere; remove them, or exclude the file"
_IMPORTED = "its records were imported; import it again, or remove them before adding it as text"


class Plan:
    def __init__(self, sql: Sql, contents: list[Content], gone: list[str]) -> None:
        self._sql = sql
        self._gone = gone
        self._saved = origins.saved_files(sql, [content.file.id for content in contents] + gone)
        self._holders = origins.holders(sql, [name for content in contents for name in content.names])
        self._owned = origins.owned(sql, list(self._saved))
        self._claimed: set[str] = set()

        self._to_remove: set[int] = set()
        self._to_add: list[tuple[File, Content]] = []
        self._to_save: list[File] = []

        self._changes: dict[str, Change] = {}
        self._skipped: dict[str, tuple[str, bool]] = {}
        self._unchanged = 0

        for id in gone:
            self._remove_documents(id)
        for content in contents:
            if content.problem is None:
                self._plan_file(content)
            else:
                self._skip(content, content.problem)

    def apply(self, writer: Writer) -> None:
        writer.remove(sorted(self._to_remove))
        for file in self._to_save:  # Filters keep modification times, and learn of changes from the log.
            if file.modified != self._saved.get(file.id, file).modified:
                for number in sorted(self._own(file.id) - self._to_remove):
                    writer.note_edit(number)
        # Nothing is left to replace, so the documents get consecutive numbers.
        number, files = writer.next_number, list(self._to_save)
        for file, content in self._to_add:
            files.append(file._replace(first=number, last=number + len(content.documents) - 1))
            number += len(content.documents)
        names = (content.file.name for _, content in self._to_add for _ in content.documents)
        for batch in validation.batches(part for _, content in self._to_add for part in content.documents):
            writer.add(batch._replace(names=[next(names) for _ in batch.ids]))
        assert writer.next_number == number
        origins.forget_files(self._sql, self._gone)
        origins.save_files(self._sql, [file for file in files if file != self._saved.get(file.id)])

    def add_to(self, report: Report) -> None:
        report.unchanged += self._unchanged
        for id, change in self._changes.items():
            report.note_change(id, change)
        for id, (reason, is_failure) in self._skipped.items():
            report.note_skipped(id, reason, is_failure=is_failure)

    def _plan_file(self, content: Content) -> None:
        """Decide whether a file that was read is unchanged, is skipped, or replaces its documents."""
        id, names = content.file.id, content.names
        before, file, own = self._saved.get(id, File(id)), self._as_read(content), self._own(id)
        is_whole = len(own) == len(before.numbers)
        is_same_recipe = before.recipe == file.recipe
        has_only_new_recipe = not is_same_recipe and before.stamp == file.stamp and not before.problem
        file = file._replace(digest=content.digest)
        if not own or not (before.digest == content.digest or has_only_new_recipe):
            file = file._replace(has_set_metadata=None)
        elif (is_whole and is_same_recipe) or (
            renewed := self._renewed(content, before, sorted(own))
        ) is None:
            self._to_save.append(file)
            self._unchanged += 1
            return
        else:
            content = renewed

        others = {number for name in names for number in self._holders.get(name, ())} - own - self._to_remove
        if content.file.is_named and origins.imported(self._sql, [id]):
            self._skipped[id] = _IMPORTED, True
        elif (others and not self._may_replace(content, others)) or names & self._claimed:
            self._skipped[id] = FROM_ELSEWHERE, content.file.is_named
        else:
            self._claimed |= names
            self._to_remove |= own | others
            self._to_add.append((file, content))
            self._changes[id] = "updated" if own or others else "added"

    def _may_replace(self, content: Content, others: set[int]) -> bool:
        """A named file replaces what `add` would under its id: a document that is no chunk, or its chunks."""
        wholes = documents.field_values(self._sql, "whole", list(others))
        return content.file.is_named and set(wholes) == {content.file.id}

    def _renewed(self, content: Content, before: File, own: list[int]) -> Content | None:
        """Return what a file that has not changed gives now, with the metadata that was set on it.

        Return None if its documents should stay as they are.
        """
        old, new = list(map(documents.as_document, documents.rows(self._sql, own))), content.documents
        if before.has_set_metadata:
            carried = _with_metadata_of(old, new)
            if carried is None:
                return None
            new = carried
        is_same = _with_positions(old) == _with_positions(new)
        if is_same and documents.field_values(self._sql, "name", own[:1]) == [content.file.name]:
            return None
        return content._replace(documents=new)

    def _skip(self, content: Content, problem: str) -> None:
        """A file that fails keeps its documents. One that no longer holds text loses them."""
        file = self._as_read(content)
        if not content.is_failure:
            self._remove_documents(file.id)
            file = file._replace(first=1, last=0, digest=None, has_set_metadata=None)
        self._to_save.append(file)
        self._skipped[file.id] = problem, content.is_failure

    def _remove_documents(self, id: str) -> None:
        if own := self._own(id):
            self._to_remove |= own
            self._changes[id] = "removed"

    def _own(self, id: str) -> set[int]:
        return self._owned.get(id, set())

    def _as_read(self, content: Content) -> File:
        """Return what to save about a file if its documents stay as they are."""
        file = content.file
        return self._saved.get(file.id, File(file.id))._replace(
            stamp=file.stamp,
            recipe=file.recipe,
            modified=file.modified,
            options=None if file.own_options is None else file.own_options.to_json(),
            problem=content.problem,
            is_failure=content.is_failure,
        )


def _with_positions(parts: list[Document]) -> list[tuple[Document, int | None, int | None]]:
    """Comparing documents alone would ignore their lines and pages."""
    return [(each, each.line, each.page) for each in parts]


def _with_metadata_of(old: list[Document], new: list[Document]) -> list[Document] | None:
    """Return None if chunks were labelled one by one and are now cut otherwise: a label could go astray."""
    if all(each.metadata == old[0].metadata for each in old):
        return [replace(each, metadata=old[0].metadata) for each in new]
    labels = {(each.id, each.text): each.metadata for each in old}
    if not labels.keys() <= {(each.id, each.text) for each in new}:
        return None
    return [replace(each, metadata=labels.get((each.id, each.text), each.metadata)) for each in new]
