"""The statement that leads from documents to their files."""

from sqlalchemy import func, select

from tfidf_store.tables.schema import documents, files, imports
from tfidf_store.tables.statements import LISTED, has, owns

_d, _f, _i = documents.c, files.c, imports.c

FILES_OF = (
    select(_d.id, _d.source, _d.line, _i.id.is_not(None), _f.modified, _f.problem.is_not(None))
    .outerjoin_from(LISTED, documents, has(documents, "id", LISTED.c.value))
    .outerjoin(files, has(files, "id", _d.source) & owns(files))
    .outerjoin(imports, has(imports, "id", _d.source) & owns(imports) & _i.is_file)
    .where(func.coalesce(_f.id, _i.id).is_not(None))
)
