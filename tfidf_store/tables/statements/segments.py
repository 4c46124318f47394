"""Statements on segments and their rows, and on the generation and its arrays."""

from sqlalchemy import ColumnElement, Table, bindparam, delete, func, select

from tfidf_store.tables.format import KEY_SPAN
from tfidf_store.tables.schema import arrays, generation, positions, postings, segments, tokens, vectors
from tfidf_store.tables.statements import BASE, LISTED, has, insert_into, is_in_own_range, is_own

_s, _token = segments.c, tokens.c.number - BASE


def _key_of_row_with(rows: Table, key: ColumnElement[int]) -> ColumnElement[int]:
    """Return the key of the last row that begins at or before a key, in the same segment."""
    earlier = rows.alias()
    is_in_reach = earlier.c.key.between(key - key % KEY_SPAN, key)
    return select(func.max(earlier.c.key)).where(is_in_reach).correlate_except(earlier).scalar_subquery()


def _is_in_range(rows: Table) -> ColumnElement[bool]:
    return rows.c.key.between(bindparam("low"), bindparam("high"))


ALL = select(_s.number, _s.first_doc, _s.doc_stop, _s.size).where(is_own(segments)).order_by(_s.first_doc)
OTHERS = select(_s.number).where(~is_own(segments)).order_by(_s.number)
LAST_NUMBER = select(func.max(_s.number))
ADD = insert_into(segments)
CLEAR = delete(segments).where(is_own(segments))

ROWS_BY_NAME = (
    select(_s.first_doc, _s.doc_stop, postings.c.key % KEY_SPAN, postings.c.lists)
    .add_columns(LISTED.c.value, _token)
    .outerjoin_from(LISTED, tokens, has(tokens, "token", LISTED.c.value))
    .outerjoin(segments, tokens.c.number.is_not(None) & is_own(segments))
    .outerjoin(postings, postings.c.key == _key_of_row_with(postings, _s.number * KEY_SPAN + _token))
)
POSITIONS_AT = (
    select(postings.c.key % KEY_SPAN, postings.c.lists, positions.c.lists)
    .outerjoin_from(LISTED, postings, postings.c.key == _key_of_row_with(postings, LISTED.c.value))
    .outerjoin(positions, positions.c.key == postings.c.key)
)
POSTINGS_AT = (
    select(postings.c.key % KEY_SPAN, postings.c.lists)
    .where(postings.c.key.in_(select(_key_of_row_with(postings, LISTED.c.value)).select_from(LISTED)))
    .order_by(postings.c.key)
)
FIRST_TOKENS = select(func.json_group_array(postings.c.key % KEY_SPAN)).where(_is_in_range(postings))
POSTINGS_LISTED = select(postings.c.lists).outerjoin_from(LISTED, postings, postings.c.key == LISTED.c.value)
VECTORS_AT = select(LISTED.c.value - vectors.c.key, vectors.c.vectors).outerjoin_from(
    LISTED, vectors, vectors.c.key == _key_of_row_with(vectors, LISTED.c.value)
)

POSTINGS_BETWEEN = (
    select(postings.c.key % KEY_SPAN, postings.c.lists, positions.c.lists)
    .outerjoin_from(postings, positions, positions.c.key == postings.c.key)
    .where(_is_in_range(postings))
    .order_by(postings.c.key)
    .limit(bindparam("count"))
)
VECTORS_BETWEEN = (
    select(vectors.c.key % KEY_SPAN, vectors.c.vectors)
    .where(_is_in_range(vectors))
    .order_by(vectors.c.key)
    .limit(bindparam("count"))
)
ADD_POSTINGS = insert_into(postings)
ADD_POSITIONS = insert_into(positions)
ADD_VECTORS = insert_into(vectors)
DROP_ROWS = tuple(delete(rows).where(_is_in_range(rows)) for rows in (postings, positions, vectors))

GENERATION = select(generation).where(is_in_own_range(generation.c.version))
ADD_GENERATION = insert_into(generation)
CLEAR_GENERATION = delete(generation).where(is_in_own_range(generation.c.version))
PAGES = select(arrays.c.page).where(_is_in_range(arrays)).order_by(arrays.c.key)
DROP_PAGES = delete(arrays).where(_is_in_range(arrays))
SAVE_PAGE = arrays.insert().prefix_with("OR REPLACE")
