"""Both downloads go through the person's proxy. The proxy and the host are this test's own, on loopback."""

import hashlib
import socket
import tempfile
import threading
from select import select
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest

from memtui.embeddings import model_files, token_table
from memtui.embeddings.proxy import proxy_for
from memtui.errors import MemtuiError
from tests.support.tokenizer import table_path


class Relay(StreamRequestHandler):
    """A SOCKS 5 and HTTP proxy that leads only to the test's host, whatever it is asked for."""

    rbufsize = 0

    def handle(self):
        client = self.request
        if client.recv(1, socket.MSG_PEEK) == b"\x05":
            client.recv(64)
            client.sendall(b"\x05\x00")
            client.recv(512)
            client.sendall(b"\x05\x00\x00\x01" + bytes(6))
        self.server.connections += 1
        with socket.create_connection(self.server.host) as host:
            while data := (ready := select([client, host], [], [])[0][0]).recv(1 << 16):
                (host if ready is client else client).sendall(data)


@pytest.fixture
def proxy(server):
    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as running:
        running.daemon_threads, running.connections, running.host = True, 0, server.server_address
        running.address = f"127.0.0.1:{running.server_address[1]}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def host(server, home, monkeypatch):
    """Serves the token table, also as the model's one file."""
    table = table_path().read_bytes()
    server.size, server.body_for = len(table), lambda name: table
    monkeypatch.setattr(model_files, "FILES", {"model.onnx": hashlib.sha256(table).hexdigest()})
    monkeypatch.setattr(model_files, "find_spec", bool)
    monkeypatch.setattr(token_table, "URL", f"{server.url}/table")
    monkeypatch.setattr(tempfile, "tempdir", str(home))
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.delenv("MEMTUI_OFFLINE")
    return server


@pytest.mark.parametrize(
    "variables",
    [
        {"ALL_PROXY": "socks5://{}"},
        {"all_proxy": "socks://{}/", "no_proxy": "fd00::/8,[::1]"},
        {"http_proxy": "{}", "ALL_PROXY": "socks4://{}"},
    ],
)
def test_the_proxy_is_used(variables, host, proxy, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value.format(proxy.address))
    assert token_table.load(offline=False)
    assert proxy.connections == 1
    model_files.ensure(False)
    assert proxy.connections > 1 and host.downloads == ["table", "model.onnx"]


def test_no_proxy_is_obeyed_and_each_scheme_has_its_own(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "socks5h://potter:p%40ss@127.0.0.1:1")
    monkeypatch.setenv("NO_PROXY", "localhost,.studio.test")
    assert proxy_for("https://hub.test/model") == "socks5h://potter:p%40ss@127.0.0.1:1"
    assert proxy_for("http://hub.test/model") is None
    assert proxy_for("https://hub.studio.test:8443/model") is None


def test_a_proxy_that_cannot_be_used_is_named_without_its_password(host, proxy, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks4://potter:stoneware@{proxy.address}")
    assert token_table.load(offline=False) is None
    with pytest.raises(MemtuiError, match=r"through the proxy 127\.0\.0\.1: .*socks4") as caught:
        model_files.ensure(False)
    assert "stoneware" not in str(caught.value) and host.downloads == []
