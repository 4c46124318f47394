"""Statements on a collection's model, its passages and their embeddings."""

from sqlalchemy import LargeBinary, bindparam, cast, delete, exists, func, select, update

from tfidf_store.tables.schema import documents, embeddings, models, passages
from tfidf_store.tables.statements import BASE, LISTED, insert_into, is_below_own_end, is_in_own_range, is_own

_d, _e, _m, _p = documents.c, embeddings.c, models.c, passages.c
_vector = func.ifnull(cast(_e.vector, LargeBinary), func.zeroblob(0))
_is_pending = ~exists().where(_p.document == _d.number)
_is_live = exists().where(_d.number == _p.document)
_own_passages = is_in_own_range(_p.number)
_count = select(func.count()).where(_own_passages)

MODEL = select(*list(_m)[1:]).where(is_own(models))
HAS_MODEL = select(_m.collection).where(is_own(models))
SET_MODEL = models.insert().prefix_with("OR REPLACE")
DROP_MODEL = delete(models).where(is_own(models))
COUNT_ADDED = update(models).values(passage_count=_m.passage_count + bindparam("added")).where(is_own(models))
NEW_EPOCH = (
    update(models)
    .values(epoch=func.random(), passage_count=_count.scalar_subquery(), swept_count=_count.scalar_subquery())
    .where(is_own(models))
)

PENDING = (
    select(_d.number)
    .where(_d.number >= bindparam("first"), is_below_own_end(_d.number), _is_pending)
    .order_by(_d.number)
)
PENDING_AMONG = select(_d.number, _d.checksum).where(_d.number.in_(select(LISTED.c.value)), _is_pending)

LIVE_COUNT = _count.where(_is_live)
LAST_DOCUMENT = select(func.max(_p.document)).where(is_in_own_range(_p.document))
LAST_PASSAGE = select(_p.number, _p.stamp).where(_own_passages).order_by(_p.number.desc()).limit(1)
STAMP = select(_p.stamp).where(_p.number == bindparam("number"))
AFTER = (
    select(_p.number, _p.stamp, _p.document, _p.start, _p.stop, _vector, _p.checksum)
    .outerjoin_from(passages, embeddings, _e.number == _p.embedding)
    .where(_p.number > bindparam("after"), is_below_own_end(_p.number))
    .order_by(_p.number)
    .limit(bindparam("count"))
)
ADD_PASSAGE = insert_into(passages)
# Damage may have changed either number.
CLEAR_PASSAGES = delete(passages).where(_own_passages | is_in_own_range(_p.document))

LAST_EMBEDDING = select(func.ifnull(func.max(_e.number), BASE)).where(is_in_own_range(_e.number))
WITH_KEYS = select(_e.key, _e.number, _vector, _e.checksum).where(_e.key.in_(select(LISTED.c.value)))
ADD_EMBEDDING = embeddings.insert().prefix_with("OR REPLACE")

SWEEP = (
    delete(passages).where(_own_passages, ~_is_live),
    delete(embeddings).where(
        is_in_own_range(_e.number), _e.number.not_in(select(_p.embedding).where(_own_passages))
    ),
    NEW_EPOCH,
)
