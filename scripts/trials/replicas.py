"""Real Litestream, with a replica in a folder. `litestream` must be on the PATH."""

import itertools
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

from tfidf_store import Document, Store

from .children import PATIENCE, Child
from .model import Figures, Model, random_text, require
from .writes import small_log

_BATCH = 20
_COLLECTION = "replicated"


def replicas(folder: Path, *, rounds: int = 5, seconds: float = 6, ids: int = 2000) -> Figures:
    """Search a Litestream replica during writes, then kill -9 the writer and Litestream, and restore."""
    require(shutil.which("litestream"), "litestream is not on the PATH; conda-forge has it")
    figures: Figures = {"rounds": rounds}
    for number in range(rounds):
        (place := folder / str(number)).mkdir()
        for name, count in _round(place, seconds, ids).items():
            figures[name] = figures.get(name, 0) + count
    return figures


def _round(folder: Path, seconds: float, ids: int) -> Figures:
    path, copy, restored = folder / "primary.db", folder / "replica.db", folder / "restored.db"
    backup, steps = (folder / "backup").as_uri(), []
    with Store(path, collection=_COLLECTION) as store:
        store.add_many(Document("w0", id=f"d{n}", metadata={"step": -1}) for n in range(ids))
    with _litestream("replicate", str(path), backup):
        _wait_for(lambda: any(folder.glob("backup/ltx/*/*.ltx")), "a first backup")
        with _litestream("restore", "-f", "-follow-interval", "100ms", "-o", str(copy), backup):
            _wait_for(Path(f"{copy}-txid").exists, "a replica")
            writer, deadline = Child(_write, path, ids), time.monotonic() + seconds
            try:
                with Store(copy, collection=_COLLECTION, readonly=True) as replica:
                    while time.monotonic() < deadline:
                        steps.append(_searched_step(replica, ids))
                    _require_sound(replica)
                if not writer.is_working:
                    writer.result()
            finally:
                writer.kill()
    require(steps == sorted(steps), "the replica went back in time")
    require(steps[0] < steps[-1], "the replica stayed at its first state")
    subprocess.run(["litestream", "restore", "-o", restored, backup], check=True, capture_output=True)
    written, kept = (_whole_step(each, ids) for each in (path, restored))
    require(kept >= steps[-1], "the restored store is older than the replica")
    return {
        "commits": written + 1,
        "searches on the replica, each of one whole commit": len(steps),
        "states that the replica went through": len(set(steps)),
        "commits that the kill kept out of the backup": written - kept,
    }


def _batch(step: int, ids: int) -> list[Document]:
    random = Random(step)
    chosen = random.sample(range(ids), _BATCH)
    return [Document(f"w0 {random_text(random)}", id=f"d{n}", metadata={"step": step}) for n in chosen]


def _write(path: Path, ids: int) -> None:
    with small_log(), Store(path, collection=_COLLECTION) as store:
        for step in itertools.count():
            store.add_many(_batch(step, ids))
            if step % 100 == 99:
                store.optimize()
            time.sleep(0.01)


def _searched_step(replica: Store, ids: int) -> int:
    """Return the newest step that a search sees. It must see all of it."""
    page = replica.search_page("w0", order_by="-step", limit=_BATCH)
    step: int = page.hits[0].metadata["step"]
    require(page.total == ids, f"a search found {page.total} of {ids} documents")
    if step >= 0:
        written = {(each.id, each.text) for each in _batch(step, ids)}
        require({(hit.id, hit.text) for hit in page.hits} == written, "a search saw part of a commit")
    return step


def _whole_step(path: Path, ids: int) -> int:
    """Return a store's last step. It must hold exactly what was written up to that."""
    with Store(path, collection=_COLLECTION) as store:
        last = _searched_step(store, ids)
        model = Model(Document("w0", id=f"d{n}", metadata={"step": -1}) for n in range(ids))
        for step in range(last + 1):
            model.add_many(_batch(step, ids))
        _require_sound(store)
        model.require_same(store)
    return last


def _require_sound(store: Store) -> None:
    """Damage to a copy alone may be Litestream's doing, so the message names the file."""
    problems = store.check()
    require(not problems, f"check found in {store!r}: {problems}")


@contextmanager
def _litestream(*arguments: str) -> Iterator[None]:
    process = subprocess.Popen(
        ["litestream", *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        yield
        require(process.poll() is None, f"litestream {arguments[0]} ended by itself")
    finally:
        process.kill()
        process.wait()


def _wait_for(is_there: Callable[[], bool], name: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not is_there():
        require(time.monotonic() < deadline, f"Litestream never made {name}")
        time.sleep(0.05)
