"""The Django recipes in docs/apps.md, in a real project. See test_sqlalchemy_rows.py to add PostgreSQL."""

import json
import os

import pytest

from tests.integrations.projects import RECIPES, run, write

pytest.importorskip("django")

POSTGRES = os.environ.get("TFIDF_STORE_TEST_POSTGRES")

MANAGE = """
import json, os
from django.conf import settings
from django.core.management import execute_from_command_line

database = {"ENGINE": "django.db.backends.sqlite3", "NAME": "app.db"} | json.loads(os.environ.get("DB", "{}"))
contributed = [f"django.contrib.{name}" for name in ("admin", "auth", "contenttypes", "messages", "sessions")]
processors = ["auth.context_processors.auth", "messages.context_processors.messages"]
settings.configure(
    INSTALLED_APPS=["shop", *contributed],
    DATABASES={"default": database},
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    ROOT_URLCONF="shop.urls",
    SECRET_KEY="for tests",
    STATIC_URL="/static/",
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[{
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": [
            "django.template.context_processors.request", *(f"django.contrib.{name}" for name in processors)
        ]},
    }],
)
execute_from_command_line()
"""

MODELS = """
import uuid
from django.db import models

class Product(models.Model):
    name = models.TextField()
    about = models.TextField()
    is_listed = models.BooleanField(default=True)
    code = models.UUIDField(default=uuid.uuid4)
"""

URLS = """
from django.contrib import admin
from django.urls import path

urlpatterns = [path("admin/", admin.site.urls)]
"""

FIXTURE = [{"model": "shop.product", "pk": 7, "fields": {"name": "Loaded", "about": "Holds water"}}]

ROW_TESTS = """
from unittest.mock import patch
from django.contrib.auth.models import User
from django.db.models import F, Window
from django.db.models.functions import RowNumber
from django.test import TestCase

from shop.models import Product
from tfidf_store import InvalidInputError, Store
from tfidf_store.integrations.django import search

class InAStoreOfItsOwn(TestCase):
    def setUp(self):
        self.store = self.enterContext(Store(":memory:"))
        self.enterContext(patch("shop.admin.index", lambda: self.store))
        self.products = Product.objects.bulk_create(
            Product(name=f"p{n}", about="water " + "dry " * (n * 7 % 30), is_listed=n % 2) for n in range(30)
        )
        self.products.append(Product.objects.create(name="secret", about="merger", is_listed=False))
        for each in self.products:
            self.store.add(each.about, id=each.pk, metadata={"listed": bool(each.is_listed)})
        self.store.add("water", id="no row")
        by_id = {str(each.pk): each for each in self.products}
        self.best = [by_id[hit.id] for hit in self.store.search("water", limit=50) if hit.id in by_id]

    def test_conditions_apply_before_the_best_are_chosen(self):
        listed = Product.objects.filter(is_listed=True)
        for few in (0, 1000):
            with patch("tfidf_store.integrations.rows._FEW_IDS", few):
                page = search(self.store, listed, "water mergr", offset=5, limit=4, facets="listed")
            assert [hit.row for hit in page.hits] == [each for each in self.best if each.is_listed][5:9]
            assert (page.total, page.facets, page.suggestion) == (15, {"listed": {True: 15}}, None)
        assert search(self.store, Product.objects, "mergr").suggestion == "merger"

    def test_every_kind_of_queryset_keeps_its_rows(self):
        every, last = Product.objects.order_by("pk"), self.products[29]
        numbered = every.annotate(place=Window(RowNumber(), order_by=F("pk").desc()))
        two = Product.objects.filter(name="p29").union(Product.objects.filter(name="p28"))
        self.assertFalse(hasattr(search(self.store, numbered, "water").hits[0].row, "place"))
        for queryset, expected in [
            (every.none(), []),
            (every.filter(pk__in=[]), []),
            (every[29:], [last]),
            (numbered.filter(place__lte=2), [last]),
            (every.filter(name__contains="29").distinct(), [last]),
            (Product.objects.filter(name="p29").union(Product.objects.filter(name="secret")), [last]),
            (two.order_by("-name")[:1], [last]),
        ]:
            for options in ({}, {"expand": True}):
                assert [hit.row for hit in search(self.store, queryset, "water", **options).hits] == expected
        with self.assertRaisesRegex(InvalidInputError, "values"):
            search(self.store, every.values(), "water")

    def test_a_uuid_can_be_the_key(self):
        self.store.add("water", id=str(self.products[3].code))
        page = search(self.store, Product.objects, "water", key="code")
        assert [hit.row for hit in page.hits] == [self.products[3]]

    def test_the_admin_lists_the_best_first(self):
        def listed(**parameters):
            response = self.client.get("/admin/shop/product/", parameters)
            self.assertContains(response, 'id="searchbar"')
            return list(response.context["cl"].result_list)

        self.client.force_login(User.objects.create_superuser("admin"))
        assert listed(q="water") == self.best
        assert listed(q="water", is_listed__exact=1) == [each for each in self.best if each.is_listed]
        assert (listed(q="merg"), listed(q="zebra"), len(listed())) == ([self.products[30]], [], 31)
        too_deep = "(" * 30 + "-a b" + ")" * 30
        self.assertContains(self.client.get("/admin/shop/product/", {"q": too_deep}), "nests parentheses")
        with patch("shop.admin.ProductAdmin.list_display", ["name"]):
            assert listed(q="water", o="1") == sorted(self.best, key=lambda each: each.name)
        with patch("tfidf_store.integrations.django.RANKED_IN_ADMIN", 3):
            assert listed(q="water")[:3] == self.best[:3] and len(listed(q="water")) == 30
        chosen = {"action": "delete_selected", "_selected_action": self.best[0].pk, "select_across": 1}
        self.client.post("/admin/shop/product/?q=water", chosen | {"post": "yes"})
        assert listed() == [self.products[30]]
"""

FOLLOWING_TESTS = """
from concurrent.futures import ThreadPoolExecutor

from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import IntegrityError, connection, transaction
from django.test import TestCase, TransactionTestCase

from shop.models import Product
from shop.search import find, index
from tfidf_store import StorageError, Store

class Cases:
    def setUp(self):
        assert len(index()) == 0

    def tearDown(self):
        assert index().check() == []

    def test_djangos_atomic_blocks_nest_in_the_stores_transaction(self):
        with self.assertRaises(KeyError), index().transaction():
            Product.objects.get_or_create(name="Hose", about="Sprays water")
            raise KeyError
        with index().transaction():
            kettle, _ = Product.objects.get_or_create(name="Kettle", about="Boils water")
        assert find("water") == list(Product.objects.all()) == [kettle]

    def test_every_kind_of_write_is_found(self):
        kettle = Product.objects.create(name="Kettle", about="Boils water")
        assert find("water") == [kettle]
        Product.objects.update(about="Boils milk")
        [hose] = Product.objects.bulk_create([Product(name="Hose", about="Sprays water")])
        assert (find("water"), find("milk")) == ([hose], [kettle])
        Product.objects.all().delete()
        call_command("loaddata", "products.json", verbosity=0)
        assert ([each.name for each in find("water")], index().ids()) == (["Loaded"], ["7"])

    def test_a_rollback_undoes_both(self):
        with transaction.atomic():
            kettle = Product.objects.create(name="Kettle", about="Boils water")
            with self.assertRaises(KeyError), transaction.atomic():
                Product.objects.create(name="Hose", about="Sprays water")
                assert len(find("water")) == 2
                raise KeyError
        assert (find("water"), index().ids()) == ([kettle], [str(kettle.pk)])

    def test_the_admin_finds_what_it_saved(self):
        self.client.force_login(User.objects.create_superuser("admin"))
        self.client.post("/admin/shop/product/add/", {"name": "Kettle", "about": "Boils", "code": "0" * 32})
        listed = self.client.get("/admin/shop/product/?q=kett").context["cl"].result_list
        assert [each.name for each in listed] == ["Kettle"]

class InATransaction(Cases, TestCase):
    pass

class Committing(Cases, TransactionTestCase):
    def test_on_commit_waits_for_the_stores_transaction(self):
        calls = []
        with index().transaction():
            transaction.on_commit(lambda: calls.append("committed"))
            assert calls == []
        assert calls == ["committed"]

    def test_a_transaction_that_django_has_given_up_is_undone(self):
        notes = index().collection("notes")
        with self.assertRaises(StorageError), notes.transaction():
            notes.add("undone")
            with self.assertRaises(IntegrityError):
                Product.objects.create(name=None)
        assert len(notes) == 0

    def test_another_thread_uses_its_own_connection(self):
        kettle = Product.objects.create(name="Kettle", about="Boils water")
        with ThreadPoolExecutor(1) as thread:
            assert thread.submit(find, "water").result() == [kettle]
            thread.submit(lambda: connection.close()).result()

    def test_the_databases_name_opens_the_same_store(self):
        kettle = Product.objects.create(name="Kettle", about="Boils water")
        with Store(connection.settings_dict["NAME"]) as store:
            assert store.using(connection).matches("water") == store.ids() == [str(kettle.pk)]
"""


def manage(folder, *arguments, **database):
    return run(folder, "manage.py", *arguments, DB=json.dumps(database))


@pytest.fixture
def project(tmp_path):
    files = {
        "manage.py": MANAGE,
        "products.json": json.dumps(FIXTURE),
        "shop/__init__.py": "",
        "shop/models.py": MODELS,
        "shop/urls.py": URLS,
        "shop/test_rows.py": ROW_TESTS,
        "shop/test_following.py": FOLLOWING_TESTS,
    }
    write(tmp_path, files | RECIPES)
    manage(tmp_path, "makemigrations", "shop")
    return tmp_path


@pytest.mark.parametrize("settings", [{}, {"NAME": "test.db"}, {"MIGRATE": False}], ids=str)
def test_the_recipes_work_under_djangos_tests(project, settings):
    assert "Ran 16 tests" in manage(project, "test", TEST=settings)


def test_following_survives_commands_and_migrations(project):
    def found(query):
        code = f"from shop.search import index; print(index().matches({query!r}), index().check())"
        return manage(project, "shell", "--no-imports", "-c", code).strip()

    manage(project, "migrate")
    manage(project, "loaddata", "products.json")
    changed = MODELS.replace("name = models.TextField()", "name = models.CharField(max_length=50)")
    write(project, {"shop/models.py": changed.replace("code =", "# code =")})
    manage(project, "makemigrations", "shop")
    manage(project, "migrate")
    assert found("water") == "['7'] []"
    manage(project, "flush", "--no-input")
    assert found("water") == "[] []"
    manage(project, "migrate", "shop", "zero")
    manage(project, "migrate")
    manage(project, "loaddata", "products.json")
    assert found("water") == "['7'] []"


@pytest.mark.skipif(not POSTGRES, reason="TFIDF_STORE_TEST_POSTGRES is not set")
def test_rows_can_be_in_postgresql(project):
    from sqlalchemy import make_url

    url = make_url(POSTGRES)
    server = {"HOST": url.host, "PORT": url.port, "USER": url.username, "PASSWORD": url.password}
    (project / "shop/apps.py").unlink()
    printed = manage(project, "test", "shop.test_rows", ENGINE="django.db.backends.postgresql", **server)
    assert "Ran 4 tests" in printed
