"""Who gets in, and what can be sent and fetched. Every request goes to the server that these tests start."""

import http.client
from contextlib import closing

import psutil
import pytest

pytest.importorskip("shiny", reason='the app is not installed; add it with pip install ".[app]"')

from extractml.api.view_table import MOST_BYTES

HANDSHAKE = {
    "Upgrade": "websocket",
    "Connection": "Upgrade",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
    "Sec-WebSocket-Version": "13",
}
DOORS = {
    "page": ("GET", "/", {}, 200),
    "static file": ("GET", "/static/app.js", {}, 200),
    "plotly": ("GET", "/plotly.js", {}, 200),
    "download": ("GET", "/files/door.csv", {}, 200),
    "upload": ("POST", "/upload?name=door.csv", {}, 200),
    "websocket": ("GET", "/websocket/", HANDSHAKE, 101),
}


def ask(server, method, path, body=None, **changed):
    """A request as our own page makes it, but for the `changed` headers. None leaves one out."""
    headers = {
        "Host": f"127.0.0.1:{server.port}",
        "Origin": f"http://127.0.0.1:{server.port}",
        "Cookie": f"extractml-{server.port}={server.token}",
    }
    headers = {name: value for name, value in (headers | changed).items() if value is not None}
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        connection.request(method, path, body, headers)
        answer = connection.getresponse()
        answer.text = answer.read().decode(errors="replace")
        return answer


@pytest.mark.parametrize("door", DOORS)
def test_every_door_needs_the_token_the_host_and_the_origin(server, door):
    method, path, headers, welcome = DOORS[door]
    (server.folder / "door.csv").write_text("a\n")
    body = b"a\n" if method == "POST" else None
    assert ask(server, method, path, body, **headers).status == welcome
    refused = [
        {"Cookie": None},
        {"Cookie": f"extractml-{server.port}="},
        {"Cookie": f"extractml-{server.port}={server.token[:-1]}é"},
        {"Host": f"other.test:{server.port}", "Origin": f"http://other.test:{server.port}"},
        {"Host": "127.0.0.1:1", "Origin": None},
        {"Origin": "http://other.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ]
    if door in ("upload", "websocket"):
        refused.append({"Origin": None})
    for wrong in refused:
        answer = ask(server, method, path, body, **headers, **wrong)
        assert answer.status == 403, wrong
        assert server.token not in answer.text + str(answer.headers)


def test_the_address_gives_a_cookie_that_no_script_or_other_site_gets(server):
    answer = ask(server, "GET", f"/?token={server.token}", Cookie=None, Origin=None)
    assert answer.status == 200
    assert answer.headers["Set-Cookie"].endswith(f"={server.token}; Path=/; HttpOnly; SameSite=Strict")
    assert "default-src 'self'" in answer.headers["Content-Security-Policy"]
    assert ask(server, "GET", "/?token=", Cookie=None).status == 403


def test_it_listens_on_loopback_only(server):
    connections = psutil.Process(server.process.pid).net_connections()
    assert [one.laddr.ip for one in connections if one.status == psutil.CONN_LISTEN] == ["127.0.0.1"]


@pytest.mark.parametrize("name", ["..%2Fup.csv", "..%5C..%5Cup.csv", "%2Ftmp%2Fup.csv", "C:%5Cup.csv"])
def test_an_upload_stays_in_the_folder(server, name):
    assert ask(server, "POST", f"/upload?name={name}", b"a,y\n").text == "up.csv"
    assert sorted(path.name for path in server.folder.parent.glob("*.csv")) == ["secret.csv"]


def test_an_upload_replaces_nothing_and_has_limits(server):
    names = [ask(server, "POST", "/upload?name=twice.csv", body).text for body in (b"1", b"2", b"1")]
    assert names == ["twice.csv", "twice-2.csv", "twice.csv"]
    assert ask(server, "POST", "/upload?name=study.yaml", b"a").status == 415
    assert ask(server, "POST", "/upload?name=big.csv", **{"Content-Length": str(MOST_BYTES + 1)}).status == 413
    assert not list(server.folder.glob("big*"))


def test_a_download_stays_in_the_folder(server):
    (server.folder / "link.csv").symlink_to(server.folder.parent / "secret.csv")
    (server.folder / ".hidden.csv").write_text("31337")
    outside = server.folder.parent / "secret.csv"
    for name in ("../secret.csv", "..%2Fsecret.csv", outside.as_posix(), "link.csv", ".hidden.csv", "a%00.csv"):
        answer = ask(server, "GET", f"/files/{name}")
        assert answer.status == 404 and "31337" not in answer.text, name
    assert ask(server, "GET", "/static/../server.py").status == 404


def test_a_page_from_the_folder_gets_no_scripts(server):
    (server.folder / "page.html").write_text("<script>1</script>")
    assert ask(server, "GET", "/files/page.html").headers["Content-Security-Policy"].startswith("sandbox;")


def test_a_port_in_use_and_a_missing_folder_are_plain_errors(server, cli):
    in_use = cli("app", "--no-browser", "--port", server.port)
    assert in_use.status == 2 and "--port" in in_use.err and in_use.out == ""
    assert "no such folder" in cli("app", "absent", "--no-browser").err
