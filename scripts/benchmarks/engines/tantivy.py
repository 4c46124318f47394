"""tantivy, through its official Python bindings."""

from collections.abc import Sequence
from functools import cached_property

import tantivy

from ..workload import Query, Record
from .base import TOP, DurableEngine, Hits, Page

SNIPPET_CHARACTERS = 200  # As long as ours.
LARGEST_HEAP_BYTES = 4_000_000_000


def english_analyzer() -> tantivy.TextAnalyzer:
    return (
        tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
        .filter(tantivy.Filter.lowercase())
        .filter(tantivy.Filter.stopword("english"))
        .filter(tantivy.Filter.stemmer("english"))
        .build()
    )


class Tantivy(DurableEngine):
    _writer: tantivy.IndexWriter | None
    _searcher: tantivy.Searcher | None

    @cached_property
    def _schema(self) -> tantivy.Schema:
        fields = tantivy.SchemaBuilder()
        fields.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
        tokenizer = "english" if self.english else "en_stem" if self.variant == "stemmed" else "default"
        fields.add_text_field("text", stored=True, tokenizer_name=tokenizer)
        if self.variant == "numbered":
            fields.add_unsigned_field("number", fast=True)
        if self.variant == "titled":
            fields.add_text_field("title", stored=True)
        if self.variant == "tagged":
            fields.add_text_field("tenant", tokenizer_name="raw", index_option="basic")
        return fields.build()

    def _document(self, record: Record) -> tantivy.Document:
        document = tantivy.Document()
        document.add_text("id", record.id)
        document.add_text("text", record.text)
        if self.variant == "numbered":
            document.add_unsigned("number", record.number)
        if self.variant == "titled":
            document.add_text("title", record.title)
        if self.variant == "tagged":
            document.add_text("tenant", record.tenant)
        return document

    def load(self, records: Sequence[Record], **writer_options: int) -> None:
        with self:
            self._writer = self._index.writer(**writer_options)
            for record in records:
                self._writer.add_document(self._document(record))
            self._commit()

    def load_for_search(self, records: Sequence[Record]) -> None:
        """A search visits every segment. One thread with room for the whole index writes only one."""
        self.load(records, heap_size=LARGEST_HEAP_BYTES, num_threads=1)
        with self:
            if self._searcher.num_segments != 1:
                raise RuntimeError(f"tantivy wrote {self._searcher.num_segments} segments, not one")

    def open(self) -> None:
        self._index = tantivy.Index(self._schema, path=str(self.folder))
        self._index.config_reader(reload_policy="manual")
        if self.english:
            self._index.register_tokenizer("english", english_analyzer())
        self._searcher = self._index.searcher()
        self._writer = None

    def search(self, query: Query, limit: int = TOP) -> Hits:
        if self._searcher is None:
            self._index.reload()
            self._searcher = self._index.searcher()
        parsed = (
            self._fuzzy(query) if query.match == "fuzzy" else self._index.parse_query(query.text, ["text"])
        )
        if query.tenant:
            owned = tantivy.Query.term_query(self._schema, "tenant", query.tenant, index_option="basic")
            parsed = parsed.and_must_match(tantivy.Query.const_score_query(owned, 0.0))
        # Counting the matches would turn off tantivy's pruning.
        hits = self._searcher.search(parsed, limit, count=False).hits
        if self.variant == "numbered":
            numbers = self._searcher.fast_field_values("number", [address for _, address in hits])
            return [(number, score) for number, (score, _) in zip(numbers, hits, strict=True)]
        return [(self._searcher.doc(address)["id"][0], score) for score, address in hits]

    def page(self, query: Query, *, count: bool = False) -> Page:
        parsed = self._index.parse_query(query.text, ["text"])
        found = self._searcher.search(parsed, TOP, count=count)
        documents = [self._searcher.doc(address) for _, address in found.hits]
        if not documents:
            return Page([], found.count)
        generator = tantivy.SnippetGenerator.create(self._searcher, parsed, self._schema, "text")
        generator.set_max_num_chars(SNIPPET_CHARACTERS)
        return Page(
            [(each["id"][0], generator.snippet_from_doc(each).to_html()) for each in documents], found.count
        )

    def page_with_total(self, query: Query) -> Page:
        return self.page(query, count=True)

    def _fuzzy(self, query: Query) -> tantivy.Query:
        """Its parser can make a whole field fuzzy, but not one word."""
        parts = [
            tantivy.Query.fuzzy_term_query(self._schema, "text", word[:-1], distance=1)
            if word.endswith("~")
            else tantivy.Query.term_query(self._schema, "text", word, index_option="freq")
            for word in query.words
        ]
        return tantivy.Query.boolean_query([(tantivy.Occur.Should, part) for part in parts])

    def add(self, record: Record) -> None:
        self._single_writer().add_document(self._document(record))
        self._commit()

    def replace(self, record: Record) -> None:
        self._single_writer().delete_documents_by_term("id", record.id)
        self.add(record)

    def remove(self, record: Record) -> None:
        self._single_writer().delete_documents_by_term("id", record.id)
        self._commit()

    def _single_writer(self) -> tantivy.IndexWriter:
        # A commit restarts every indexing thread, so one thread commits soonest.
        self._writer = self._writer or self._index.writer(num_threads=1)
        return self._writer

    def _commit(self) -> None:
        self._single_writer().commit()
        self._searcher = None

    def close(self) -> None:
        if self._writer:
            self._writer.wait_merging_threads()
        del self._writer, self._searcher, self._index
