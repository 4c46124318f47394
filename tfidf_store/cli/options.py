"""The arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

DEFAULT_DB = "tfidf-store.db"

Db = Annotated[str, Option("--db", envvar="TFIDF_STORE_DB", metavar="PATH", help="The store's file.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Id = Annotated[str, Argument(metavar="ID", help="A document's id, or the path to its file.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show what would change, and change nothing.")]

# Choosing documents

Query = Annotated[
    list[str] | None, Argument(metavar="WORD", help='Words, "a phrase", +must, -not and prefix*.')
]
Where = Annotated[
    list[str] | None,
    Option(metavar="FILTER", help="Only documents that pass: 'year>=2020', tags~hw, or JSON. Repeatable."),
]
Ranking = Annotated[
    str | None, Option(metavar="NAME", help="tfidf, classic, sklearn, bm25, or a pair such as binary-plain.")
]
Limit = Annotated[int, Option("-n", "--limit", min=0, metavar="N", help="The most to show.")]
MinScore = Annotated[float | None, Option(metavar="SCORE", help="Leave out lower scores.")]
AllWords = Annotated[bool, Option("--all-words", help="Match only documents that have every word.")]
Literal = Annotated[bool, Option("--literal", help="Take quotes, +, - and * as plain text.")]
Expand = Annotated[bool, Option("--expand", help="Add the best hits' heaviest words to the query.")]
IdsOnly = Annotated[bool, Option("-l", "--ids", help="Print the ids alone.")]

# Reading files

Meta = Annotated[
    list[str] | None, Option(metavar="KEY=VALUE", help="Metadata to attach, or a JSON object. Repeatable.")
]
Include = Annotated[
    list[str] | None, Option(metavar="GLOB", help="In folders, only files that match. Repeatable.")
]
Exclude = Annotated[
    list[str] | None, Option(metavar="GLOB", help="In folders, no files that match. Repeatable.")
]
Chunk = Annotated[int | None, Option(min=1, metavar="WORDS", help="Split texts into chunks of this size.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The encoding, if it is not to be detected.")]

# The analyzer

Language = Annotated[str | None, Option(metavar="NAME", help="Stem words in this language, or 'none'.")]
StopWords = Annotated[str | None, Option(metavar="FILE", help="Words never to index, or 'none'.")]
Ngrams = Annotated[int | None, Option(metavar="N", help="Also index runs of up to N words.")]
Vocabulary = Annotated[
    str | None, Option(metavar="FILE", help="The only tokens to index, one on each line, or 'none'.")
]
FoldAccents = Annotated[
    bool | None, Option("--fold-accents/--no-fold-accents", help="Whether cafe finds café.")
]
TitleWeight = Annotated[int | None, Option(metavar="N", help="Count a title's words N times.")]
