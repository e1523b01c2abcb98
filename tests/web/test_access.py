import http.client
import json
import urllib.error

import pytest
from libretranslatepy import LibreTranslateAPI

from picsense.errors import InputError
from picsense.web.access import Access, Limits


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "shop.example"])
def test_only_loopback_goes_without_a_key(host):
    for key in (None, ""):
        with pytest.raises(InputError, match="needs an API key"):
            Access(host, api_key=key)
    assert Access(host, api_key="sesame").admits_host("shop.example:5000")


def test_a_key_is_needed_and_checked(start, german):
    server = start(german, access=Access("0.0.0.0", api_key="sesame"))
    assert "Hund" in LibreTranslateAPI(server.url, "sesame").translate("A dog.", "en", "de")
    assert server.translate(" ", headers={"Authorization": "Bearer sesame"}).ok
    assert server.translate(" ", api_key="sesame").ok
    assert server.translate(" ").status_code == 400
    assert server.post("/detect", json={"q": "A dog."}).status_code == 400
    for wrong in ("sesam", "sésame", "\ud800", ["sesame"], True):
        reply = server.translate(" ", api_key=wrong)
        assert (reply.status_code, reply.json()) == (403, {"error": "Invalid API key"})
    with pytest.raises(urllib.error.HTTPError, match="403"):
        LibreTranslateAPI(server.url, "other").translate("A dog.", "en", "de")
    assert server.get("/health").ok and server.get("/languages").ok


def test_loopback_refuses_foreign_hosts(server):
    for host in ("localhost", "LOCALHOST:8080", "[::1]:5000", "127.0.0.1"):
        assert server.get("/languages", headers={"Host": host}).ok
    for host in (
        "shop.example",
        "localhost.shop.example",
        "127.0.0.1.shop.example",
        "[",
        "0.0.0.0",
    ):
        for path in ("/", "/languages", "/static/base.css"):
            assert server.get(path, headers={"Host": host}).status_code == 403


def test_loopback_refuses_foreign_origins(server):
    assert server.translate(" ", headers={"Origin": server.url}).ok
    for origin in ("https://shop.example", "null", "http://127.0.0.1:1", f"{server.url}.example"):
        reply = server.translate(" ", headers={"Origin": origin})
        assert reply.status_code == 403 and "--allow-origin" in reply.json()["error"]
        assert "Access-Control-Allow-Origin" not in reply.headers


def test_an_allowed_origin_may_call(start, german):
    server = start(german, access=Access(origins=("https://shop.example",)))
    reply = server.translate(
        " ", headers={"Origin": "https://shop.example", "Host": "shop.example"}
    )
    assert reply.ok and reply.headers["Access-Control-Allow-Origin"] == "https://shop.example"
    assert server.translate(" ", headers={"Origin": "http://shop.example"}).status_code == 403
    with pytest.raises(InputError, match="not an origin"):
        Access(origins=("*",))


@pytest.mark.parametrize(("kind", "limit"), [("application/json", 1), ("multipart/form-data", 32)])
def test_a_large_request_is_refused_before_its_body_comes(server, kind, limit):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    headers = {"Content-Type": kind, "Content-Length": limit * 10**6 + 1}
    connection.request("POST", "/translate", headers=headers)
    reply = connection.getresponse()
    assert reply.status == 413
    assert json.load(reply) == {"error": f"The request is over the limit of {limit} MB"}
    connection.close()


def test_a_body_of_unstated_length_is_limited_too(start, german):
    server = start(german, limits=Limits(body_bytes=1000))
    assert server.post("/translate", data=iter([b"q=", b"a" * 1000])).status_code == 413
