import asyncio
import importlib
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx
import pytest
from starlette.testclient import TestClient

from tfidf_store import InvalidInputError, MissingExtraError, Store
from tfidf_store.web import create_app, serve

TOKEN = "0123456789abcdef"


def test_the_address_is_on_loopback_and_holds_a_token(address):
    parts = urlsplit(address)
    assert parts.hostname == "127.0.0.1"
    assert len(parts.path.strip("/")) >= 20


@pytest.mark.parametrize("ending", ["", "main.js", "api/stats"])
def test_nothing_is_served_without_the_token(client, address, ending):
    root, token, _ = address.rsplit("/", 2)
    assert client.get(address + ending).status_code == 200
    for wrong in ["", f"{token[:-1]}/", f"{token}x/", "é/"]:
        response = client.get(f"{root}/{wrong}{ending}")
        assert response.status_code == 403
        assert "token" in response.json()["error"]
        assert token not in response.text


def test_a_browser_is_told_of_a_wrong_address_in_a_page(client, address):
    for wrong, status in [(address[:-2], 403), (f"{address}missing", 404)]:
        response = client.get(wrong, headers={"Accept": "text/html"})
        assert (response.status_code, response.headers["content-type"][:9]) == (status, "text/html")
        assert "open the address that it printed" in response.text


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("LOCALHOST", 200),
        ("example.test", 403),
        ("127.0.0.1.example.test", 403),
        ("", 403),
    ],
)
def test_a_foreign_host_is_refused(client, host, status):
    assert client.get("api/stats", headers={"Host": host}).status_code == status


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE", "OPTIONS"])
def test_it_only_reads(client, method):
    assert client.request(method, "api/search").status_code == 405


@pytest.mark.parametrize("name", ["%2e%2e/app.py", "missing.js", "a%00b"])
def test_only_the_pages_own_files_are_served(client, name):
    assert client.get(name).status_code == 404


@pytest.mark.parametrize("name", ["", "api/stats", "api/nothing"])
def test_every_answer_has_the_policy(client, name):
    headers = client.get(name).headers
    assert headers["content-security-policy"].startswith("default-src 'none'")
    assert "unsafe" not in headers["content-security-policy"]
    assert (headers["referrer-policy"], headers["cache-control"]) == ("no-referrer", "no-store")


def test_the_address_works_without_its_last_slash(client, address):
    assert client.get(address[:-1], follow_redirects=True).url == address


def test_a_port_that_cannot_be_used_is_named(store):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InvalidInputError, match=f"cannot listen on port {port}"):
            serve(store, port=port)
    with pytest.raises(InvalidInputError, match="port must be"):
        serve(store, port=70_000)


@pytest.mark.parametrize("token", ["", "short", "{anything}" * 2])
def test_a_weak_token_is_refused(store, token):
    with pytest.raises(InvalidInputError, match="token"):
        create_app(store, token)


def test_slow_requests_do_not_hold_up_a_search():
    entered, released = threading.Semaphore(0), threading.Event()

    class SlowStore(Store):
        def duplicates(self, *arguments, **options):
            entered.release()
            released.wait(60)
            return super().duplicates(*arguments, **options)

    with SlowStore(":memory:") as store, ThreadPoolExecutor(50) as pool:
        store.add("rocket")
        with TestClient(create_app(store, TOKEN), f"http://localhost/{TOKEN}/") as client:
            slow = [pool.submit(client.get, "api/duplicates") for _ in range(50)]
            assert entered.acquire(timeout=60)
            assert client.get("api/search?q=rocket").json()["total"] == 1
            assert not any(each.done() for each in slow)
            released.set()
            assert {each.result().status_code for each in slow} == {200}


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    for name in [name for name in sys.modules if name.startswith("tfidf_store.web")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(MissingExtraError, match=r"pip install .*\[web\]"):
        importlib.import_module("tfidf_store.web")


def test_a_named_collection_is_served_alone(store):
    token = "t" * 16
    transport = httpx.ASGITransport(create_app(store.collection("shop"), token))

    async def get(request):
        async with httpx.AsyncClient(transport=transport) as client:
            return await client.get(f"http://localhost/{token}/api/{request}")

    assert asyncio.run(get("stats")).json()["documents"] == len(store.collection("shop"))
    assert asyncio.run(get("collections")).json() == {"collections": [], "first": None}
    assert asyncio.run(get("search?collection=odd")).status_code == 404
