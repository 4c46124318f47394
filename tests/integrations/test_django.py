"""The recipe in docs/apps.md, in a real project under `manage.py test`."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("django")

ROOT = Path(__file__).parents[2]
RECIPE = re.findall(r"(?ms)^```py\n# (shop/\S+)\n(.*?)^```", (ROOT / "docs/apps.md").read_text("utf-8"))

MANAGE = """
import sys
from django.conf import settings
from django.core.management import execute_from_command_line

sys.path.append({root!r})
database = {{"ENGINE": "django.db.backends.sqlite3", "NAME": "app.db", "TEST": {{"NAME": {name!r}}}}}
settings.configure(
    INSTALLED_APPS=["shop"],
    DATABASES={{"default": database}},
    DEFAULT_AUTO_FIELD="django.db.models.AutoField"
)
execute_from_command_line()
"""

FIRST_MIGRATION = """
from django.db import migrations, models

class Migration(migrations.Migration):
    fields = [
        ("id", models.AutoField(primary_key=True)),
        ("name", models.TextField()), ("about", models.TextField())
    ]
    operations = [migrations.CreateModel("Product", fields)]
"""

TESTS = """
from concurrent.futures import ThreadPoolExecutor

from django.db import IntegrityError, connection, transaction
from django.test import TestCase, TransactionTestCase

from shop.models import Product, find, index
from tfidf_store import StorageError, Store

class Cases:
    def test_djangos_atomic_blocks_nest_in_the_stores_transaction(self):
        with self.assertRaises(KeyError), index().transaction():
            Product.objects.get_or_create(name="Hose", about="Sprays water")
            raise KeyError
        with index().transaction():
            kettle, _ = Product.objects.get_or_create(name="Kettle", about="Boils water")
        assert find("water") == list(Product.objects.all()) == [kettle]
        kettle.delete()

    def test_saving_editing_and_deleting(self):
        assert len(index()) == 0
        kettle = Product.objects.create(name="Kettle", about="Boils water")
        assert find("water") == [kettle]
        kettle.about = "Boils milk"
        kettle.save()
        assert (find("water"), find("milk")) == ([], [kettle])
        Product.objects.all().delete()
        assert (len(index()), index().check()) == (0, [])

    def test_a_rollback_undoes_both(self):
        with transaction.atomic():
            kettle = Product.objects.create(name="Kettle", about="Boils water")
            with self.assertRaises(KeyError), transaction.atomic():
                Product.objects.create(name="Hose", about="Sprays water")
                assert len(find("water")) == 2
                raise KeyError
        with self.assertRaises(KeyError), transaction.atomic():
            Product.objects.all().delete()
            raise KeyError
        assert (index().ids(), find("water")) == ([str(kettle.pk)], [kettle])
        kettle.delete()

class InATransaction(Cases, TestCase):
    def test_this_leaves_a_product_behind(self):
        Product.objects.create(name="Left", about="water")

    def test_this_starts_afresh(self):
        assert len(index()) == 0

class Committing(Cases, TransactionTestCase):
    def test_on_commit_waits_for_the_stores_transaction(self):
        calls = []
        with index().transaction():
            transaction.on_commit(lambda: calls.append("committed"))
            assert calls == []
        assert calls == ["committed"]

    def test_a_transaction_that_django_has_given_up_is_undone(self):
        with self.assertRaises(StorageError), index().transaction():
            index().add("undone")
            with self.assertRaises(IntegrityError):
                Product.objects.bulk_create([Product(name=None)])
        assert len(index()) == 0

    def test_another_thread_uses_its_own_connection(self):
        kettle = Product.objects.create(name="Kettle", about="Boils water")
        with ThreadPoolExecutor(1) as thread:
            assert thread.submit(find, "water").result() == [kettle]
            thread.submit(lambda: connection.close()).result()
        kettle.delete()

    def test_the_databases_name_opens_the_same_store(self):
        with Store(connection.settings_dict["NAME"]) as store:
            with self.assertRaises(KeyError), transaction.atomic():
                store.using(connection).add("undone")
                raise KeyError
            store.using(connection).add("kept", id="kept")
            assert store.ids() == index().ids() == ["kept"]
            store.remove("kept")
"""


@pytest.mark.parametrize("name", [None, "test.db"], ids=["in memory", "in a file"])
def test_the_recipe_keeps_a_model_in_step(tmp_path, name):
    files = {
        "manage.py": MANAGE.format(root=str(ROOT), name=name),
        "shop/__init__.py": "",
        "shop/migrations/__init__.py": "",
        "shop/migrations/0001_initial.py": FIRST_MIGRATION,
        "shop/tests.py": TESTS,
        **dict(RECIPE),
    }
    (tmp_path / "shop/migrations").mkdir(parents=True)
    for file, content in files.items():
        (tmp_path / file).write_text(content)
    ran = subprocess.run([sys.executable, "manage.py", "test"], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0 and "Ran 12 tests" in ran.stderr, ran.stderr
    assert sorted(file.name for file in tmp_path.iterdir()) == ["manage.py", "shop"]
