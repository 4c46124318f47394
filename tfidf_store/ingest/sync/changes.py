"""What a batch of files changes in a store. It is decided inside the transaction that makes the change."""

from tfidf_store import validation
from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError, InvalidInputError
from tfidf_store.ingest.report import Change, Report
from tfidf_store.ingest.sync import labels
from tfidf_store.ingest.sync.contents import Content
from tfidf_store.models import Document
from tfidf_store.tables import documents, origins
from tfidf_store.tables.origins import File
from tfidf_store.writing.writer import Writer

FROM_ELSEWHERE = "its id belongs to imported records or another document; remove those, or exclude the file"
_IMPORTED = "its records were imported; import it again, or remove them before adding it as text"


class OutdatedScanError(Exception):
    """Folders or files were removed, or given other options, since they were scanned."""


class Changes:
    def __init__(self, sql: Sql, contents: list[Content], gone: list[str]) -> None:
        self._sql = sql
        self._gone = gone
        self._saved = origins.saved_files(sql, [content.file.id for content in contents] + gone)
        self._holders = origins.holders(sql, [name for content in contents for name in content.names])
        self._owned = origins.owned(sql, list(self._saved))
        self._claimed: set[str] = set()
        self._labels = labels.of_documents(sql, self._owned)

        self._to_remove: set[int] = set()
        self._to_add: list[tuple[File, Content]] = []
        self._to_save: list[File] = []
        self._renamed: list[File] = []

        self._changes: dict[str, Change] = {}
        self._skipped: dict[str, tuple[str, bool]] = {}
        self._skipped_before: set[str] = set()
        self._unchanged = 0

        for id in gone:
            file = self._emptied(self._saved.get(id, File(id)))
            if file.labels or file.options:
                self._to_save.append(file._replace(stamp=0, recipe=None, problem=None, is_failure=False))
        for content in contents:
            if self._saved.get(content.file.id, File("")).options != content.file.saved_options:
                raise OutdatedScanError
            if content.problem is None:
                self._plan_file(content)
            else:
                self._skip(content, content.problem)

    @property
    def is_empty(self) -> bool:
        is_saved = all(file == self._saved.get(file.id) for file in self._to_save)
        return is_saved and not (self._to_add or self._to_remove or self._gone)

    def apply(self, writer: Writer) -> None:
        writer.remove(sorted(self._to_remove))
        for file in self._to_save:  # Filters keep modification times, and learn of changes from the log.
            if file.modified != self._saved.get(file.id, file).modified:
                for number in sorted(self._own(file.id) - self._to_remove):
                    writer.note_edit(number)
        # Nothing is left to replace, so the documents get consecutive numbers.
        number, files = writer.next_number, list(self._to_save)
        set_keys: list[tuple[int, list[str]]] = []
        for file, content in self._to_add:
            files.append(file._replace(first=number, last=number + len(content.documents) - 1))
            set_keys += enumerate(content.set_keys, number)
            number += len(content.documents)
        names = (content.file.name for _, content in self._to_add for _ in content.documents)
        for batch in validation.batches(part for _, content in self._to_add for part in content.documents):
            writer.add(batch._replace(names=[next(names) for _ in batch.ids]))
        assert writer.next_number == number
        documents.save_set_keys(self._sql, set_keys)
        origins.forget_files(self._sql, list(set(self._gone) - {file.id for file in files}))
        origins.save_files(self._sql, [file for file in files if file != self._saved.get(file.id)])
        for file in self._renamed:
            origins.forget_marks(self._sql, file)

    def add_to(self, report: Report) -> None:
        report.unchanged += self._unchanged
        report.skipped_before |= self._skipped_before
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
        is_unedited = (
            bool(own) and not file.labels and (before.digest == content.digest or has_only_new_recipe)
        )
        stays = is_unedited and is_whole and is_same_recipe
        if not stays:
            try:
                content = self._with_labels(content, labels.combined(self._labels.get(id), file.labels))
                stays = is_unedited and self._is_stored(content, sorted(own))
            except InvalidInputError as error:
                if not is_unedited:
                    self._skip(content.failing(str(error)), str(error))
                    return
                stays = True
        file = file._replace(digest=content.digest, labels=None)
        if stays:
            self._to_save.append(file)
            self._unchanged += 1
            return

        others = {number for name in names for number in self._holders.get(name, ())} - own - self._to_remove
        if content.file.is_named and origins.imported(self._sql, [id]):
            self._skipped[id] = _IMPORTED, True
        elif (others and not self._may_replace(content, others)) or names & self._claimed:
            self._skipped[id] = FROM_ELSEWHERE, content.file.is_named
        else:
            self._claimed |= names
            self._note_rename(content)
            self._to_remove |= own | others
            self._to_add.append((file, content))
            self._changes[id] = "updated" if own or others else "added"

    def _may_replace(self, content: Content, others: set[int]) -> bool:
        """A named file replaces what `add` would under its id: a document that is no chunk, or its chunks."""
        wholes = documents.field_values(self._sql, "whole", list(others))
        return content.file.is_named and set(wholes) == {content.file.id}

    def _with_labels(self, content: Content, saved: str | None) -> Content:
        """Return what a file gives now, with the keys that were set or removed by hand."""
        if not saved:
            return content
        labelled, set_keys = labels.carried(saved, content.documents)
        return content._replace(documents=labelled, set_keys=set_keys)

    def _is_stored(self, content: Content, own: list[int]) -> bool:
        try:
            stored = list(map(documents.as_document, documents.rows(self._sql, own)))
        except CorruptStoreError:
            return False
        is_same = _with_positions(stored) == _with_positions(content.documents)
        return is_same and documents.field_values(self._sql, "name", own[:1]) == [content.file.name]

    def _skip(self, content: Content, problem: str) -> None:
        """A file that cannot be read keeps its documents. One that no longer holds text loses them."""
        file = self._as_read(content)
        self._to_save.append(file if content.is_failure or content.may_go_better else self._emptied(file))
        self._skipped[file.id] = problem, content.is_failure
        if content.may_go_better and file == self._saved.get(file.id):
            self._skipped_before.add(file.id)
        self._note_rename(content)

    def _emptied(self, file: File) -> File:
        """Remove a file's documents, and return it with their labels."""
        if own := self._own(file.id):
            self._to_remove |= own
            self._changes[file.id] = "removed"
        kept = labels.combined(self._labels.get(file.id), file.labels)
        return file._replace(first=1, last=0, digest=None, labels=kept)

    def _note_rename(self, content: Content) -> None:
        if content.file.renamed_from:
            self._renamed.append(content.file.renamed_from)

    def _own(self, id: str) -> set[int]:
        return self._owned.get(id, set())

    def _as_read(self, content: Content) -> File:
        """Return what to save about a file if its documents stay as they are."""
        file = content.file
        saved = self._saved.get(file.id, File(file.id))
        if content.fingerprint:
            saved = saved._replace(size=file.status.st_size, fingerprint=content.fingerprint)
        return saved._replace(
            stamp=0 if content.may_go_better else file.stamp,
            recipe=file.recipe,
            modified=file.modified,
            identity=content.identity,
            labels=labels.combined(saved.labels, file.renamed_from.labels if file.renamed_from else None),
            options=saved.options if file.own_options is None else file.own_options.to_json(),
            problem=content.problem,
            is_failure=content.is_failure,
        )


def _with_positions(parts: list[Document]) -> list[tuple[object, ...]]:
    """Comparing documents alone would ignore their lines, pages and headings."""
    return [(each, each.line, each.page, each.headings) for each in parts]
