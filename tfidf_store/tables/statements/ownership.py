"""Statements on what a name stands for."""

from sqlalchemy import select

from tfidf_store.tables.schema import imports
from tfidf_store.tables.statements import LISTED, is_own

IMPORTS = select(imports.c.id).where(is_own(imports), imports.c.id.in_(select(LISTED.c.value)))
