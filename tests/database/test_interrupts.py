"""A signal stops a statement that would otherwise never end."""

import gc
import signal
from contextlib import contextmanager

import pytest

from tfidf_store import Store

ENDLESS = (
    "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n FROM numbers) SELECT COUNT(*) FROM numbers"
)


@contextmanager
def interrupted_by(error, first=lambda: None):
    def handler(*_):
        first()
        raise error

    usual = signal.signal(signal.SIGALRM, handler)
    gc.disable()  # Python drops an error that a handler raises inside one of the collector's callbacks.
    try:
        with pytest.raises(error):
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, usual)
        gc.enable()


@pytest.mark.parametrize("method", ["run", "run_long"])
@pytest.mark.parametrize("in_memory", [False, True])
def test_the_handlers_own_error_comes_out_and_the_write_is_undone(path, in_memory, method):
    with Store(":memory:" if in_memory else path) as store:
        for error in (KeyboardInterrupt, SystemExit):
            with interrupted_by(error), store._collection.transaction() as sql:
                store.add("pending")
                getattr(sql, method)(ENDLESS)
        store.add("rocket")
        assert (len(store), store.check()) == (1, [])


@pytest.mark.parametrize("method", ["run", "run_long"])
def test_a_wait_for_the_lock_is_stopped(store, path, method):
    with (
        store.transaction(),
        Store(path, timeout=1e6) as other,
        interrupted_by(KeyboardInterrupt),
        other._collection.database.outside_transaction("wait") as sql,
    ):
        getattr(sql, method)("VACUUM")


@pytest.mark.parametrize("in_memory", [False, True])
def test_a_handler_may_close_the_store_in_mid_statement(path, in_memory):
    store = Store(":memory:" if in_memory else path)
    with interrupted_by(SystemExit, first=store.close), store._collection.transaction() as sql:
        sql.run(ENDLESS)
    assert len(list(path.parent.iterdir())) == (0 if in_memory else 1)
