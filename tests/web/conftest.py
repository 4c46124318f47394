"""A real server in a process of its own, over a store that the tests also open."""

import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tfidf_store import Analyzer, Document, Store

SERVE = """
import sys
from tfidf_store import Store
from tfidf_store.web import serve
serve(Store(sys.argv[1]), on_ready=lambda address: print(address, flush=True))
"""

MARKUP = '<img src="x" onerror="document.title=1"><script>document.title=1</script> &amp; <mark>'
SMALL = {
    "launch": "the rocket left the pad and the rocket reached orbit",
    "moon": "the moon is in orbit and raises the tides",
    "salad": "the rocket salad needs lemon",
    "bread": "the bread needs flour",
}
LONG = "pin " + "straw " * 8_000 + "pin thimble pin " + "straw " * 6_000 + "pin"
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def fill(store):
    store.add_many(Document(text, id=id, title=None) for id, text in SMALL.items())
    store.collection("shop", analyzer=Analyzer(language="english")).add_many(
        Document(
            f"A {'copper-kettle' if number % 2 else 'steel pan'} for cooking, model m{number}"
            + " lid" * number,
            id=f"item{number}",
            title=f"Kettles and pans {number}",
            metadata={
                "kind": "kettle" if number % 2 else "pan",
                "tags": ["home", f"t{number % 3}"],
                "serial": number,
            },
        )
        for number in range(25)
    )
    store.collection("odd").add_many(
        [
            Document(
                f"🚀🚀 needle {MARKUP}",
                id=f"a/b?c=d&e#{MARKUP}",
                title=f"needle {MARKUP}",
                metadata={MARKUP: MARKUP},
            ),
            Document("twin words here", id="twin1", metadata={MARKUP: MARKUP}),
            Document("twin words here", id="twin2", metadata={MARKUP: "other"}),
            Document(LONG, id="long"),
            Document("a pin and a thimble", id="short"),
            Document("wide " + "w" * 400, id="i" * 300, title="t" * 900),
            Document("", id="blank"),
        ]
    )
    store.collection("empty")
    sections = {"Contents": "Sewing, darning", "Sewing": "Use a needle", "Darning": "Darning takes a needle"}
    manual = "".join(f"# {name}\n\n{text}.\n\n{'Go on. ' * 600}\n\n" for name, text in sections.items())
    Path(store.path).with_name("manual.md").write_text(manual)
    store.collection("sewing").add_files(Path(store.path).with_name("manual.md"))
    store.collection("packages").add_many(
        Document(
            "video laser" if section == 0 else f"video player tool{section}",
            id=f"p{section}-{copy}",
            title=f"Package {section}",
            metadata={"section": f"s{section:02}"},
        )
        for section in range(12)
        for copy in range(14 - section)
    )


@contextmanager
def serving(path):
    with subprocess.Popen([sys.executable, "-c", SERVE, path], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0


@pytest.fixture(scope="session")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("web") / "store.db"


@pytest.fixture(scope="session")
def store(path):
    with Store(path) as store:
        fill(store)
        yield store


@pytest.fixture(scope="session")
def address(store, path):
    with serving(path) as address:
        yield address


@pytest.fixture(scope="session")
def client(address):
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def ask(client):
    def ask(endpoint, **parameters):
        response = client.get(f"api/{endpoint}", params=parameters)
        assert response.status_code == 200, response.text
        return response.json()

    return ask


@pytest.fixture(scope="module")  # While it lasts an event loop runs, and other tests start their own.
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("the page's tests need chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)


@pytest.fixture
def page(browser, address):
    """A tab that fails its test on a script error, a breach of the policy, or a request to another place."""
    page, problems = browser.new_page(base_url=address, has_touch=True), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda line: "Failed to load" in line.text or problems.append(line.text))
    page.on("request", lambda request: request.url.startswith(address) or problems.append(request.url))
    yield page
    page.close()
    assert problems == []
