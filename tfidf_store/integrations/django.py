"""Search among the rows of a Django queryset, and in the admin."""

from collections.abc import Iterable, Mapping
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import EmptyResultSet
from django.db import connections
from django.db.models import CharField, IntegerField, Q, UUIDField, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast, Concat, StrIndex

from tfidf_store import InvalidInputError, Page, Store
from tfidf_store.integrations.rows import Rows, in_transaction_of, search_rows

RANKED_IN_ADMIN = 500
_SEPARATOR = "\x1f"


def search(store: Store, queryset: Any, query: str | None, *, key: str = "pk", **options: Any) -> Page:
    """Return what `Store.search_page` would if it held only the queryset's rows. Each hit has its `row`.

    `key` is the field that holds the documents' ids.
    """
    rows = _Rows(queryset.all(), key)
    return search_rows(in_transaction_of(store, rows.connection), rows, query, options)


class SearchMixin:
    """Put it before `ModelAdmin`, and define `get_store`. The search box then lists the best rows first."""

    search_key = "pk"
    search_options: Mapping[str, Any] = {"match": "all", "prefix": True}
    search_fields = ("pk",)  # The admin shows its search box only if there are some.

    def get_store(self, request: Any) -> Store:
        raise NotImplementedError("define get_store(self, request), and return the model's store")

    def get_search_results(self, request: Any, queryset: Any, search_term: str) -> tuple[Any, bool]:
        if not search_term.strip():
            return queryset, False
        rows = _Rows(queryset, self.search_key)
        store = in_transaction_of(self.get_store(request), rows.connection)
        try:
            ids = list(rows.ids(store.matches(search_term, **self.search_options)))
        except InvalidInputError as error:
            messages.error(request, str(error))
            return queryset.none(), False
        found = queryset.filter(Q(*rows.conditions(ids), Q(pk__in=[]), _connector=Q.OR))
        if request.GET.get("o"):  # The user has chosen a column to order by.
            return found, False
        options = {**self.search_options, "where": {"$id": {"$in": ids}}, "limit": RANKED_IN_ADMIN}
        worst_first = reversed(store.scores(search_term, **options))
        listed, separator = Value(_SEPARATOR.join(["", *worst_first, ""])), Value(_SEPARATOR)
        place = StrIndex(listed, Concat(separator, rows.id, separator))  # It is 0 for the rest.
        return found.order_by(place.desc(), *queryset.query.order_by or ["pk"]), False


class _Rows(Rows):
    def __init__(self, queryset: Any, key: str) -> None:
        query = queryset.query
        # A condition that is added to one of these changes which rows it chooses, or their values.
        has_window = any(each.contains_over_clause for each in (query.where, *query.annotations.values()))
        if query.is_sliced or query.distinct_fields or has_window or query.combinator:
            # A sliced union selects the columns of its order too, which a subquery may not.
            is_sliced_union = query.is_sliced and query.combinator
            keys = [row.pk for row in queryset] if is_sliced_union else queryset.values("pk")
            queryset = queryset.model._base_manager.using(queryset.db).filter(pk__in=keys)
        elif query.values_select:
            raise InvalidInputError("search takes a queryset of models; use only() in place of values()")
        self.connection, self.id = connections[queryset.db], Cast(key, CharField())
        self._key, self._queryset, self.is_sqlite = (
            key,
            queryset.order_by(),
            self.connection.vendor == "sqlite",
        )
        self._ids = self._queryset.annotate(tfidf_id=self.id).values_list("tfidf_id", flat=True)
        field = self._ids.query.chain().resolve_ref(key).output_field
        while field.is_relation:
            field = field.target_field
        self.key_type = (
            int if isinstance(field, IntegerField) else UUID if isinstance(field, UUIDField) else str
        )

    def has_more_than(self, count: int) -> bool:
        return bool(self._ids[count : count + 1])

    def key_in(self, keys: str | list[Any]) -> Any:
        listed = RawSQL("SELECT value FROM json_each(%s)", [keys]) if isinstance(keys, str) else keys
        return Q((f"{self._key}__in", listed))

    def select_ids(self, *conditions: Any) -> Iterable[str]:
        return list(self._ids.filter(*conditions))

    def select_around_ids(self, before: str, after: str, listed: str | None) -> str:
        ids = self._ids if listed is None else self._ids.filter(Q((self._key, RawSQL("listed.value", []))))
        try:
            inner, values = ids.query.get_compiler(ids.db).as_sql()
        except EmptyResultSet:
            return "[]"
        with self.connection.cursor() as cursor:
            statement = f"SELECT {before}{inner}{after.replace(':ids', '%s')}"
            return str(cursor.execute(statement, [*values, listed] if listed else values).fetchone()[0])

    def select_rows(self, condition: Any) -> Iterable[tuple[str, Any]]:
        return [(row.tfidf_id, row) for row in self._queryset.filter(condition).annotate(tfidf_id=self.id)]
