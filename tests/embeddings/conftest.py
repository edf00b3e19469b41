import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest


class Handler(BaseHTTPRequestHandler):
    """Answers as a file host or a model hub does, with what `server.body_for(name)` gives."""

    def do_HEAD(self):
        self.start_reply(b"?")

    def do_GET(self):
        name = self.path.rpartition("/")[2]
        self.server.downloads.append(name)
        body = self.server.body_for(name)
        self.start_reply(body)
        self.wfile.write(body)

    def start_reply(self, body):
        size = self.server.size or len(body)
        self.send_response(200)
        self.send_header("Content-Length", str(size))
        self.send_header("ETag", '"0123"')
        self.send_header("X-Repo-Commit", "7" * 40)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    """A loopback server. `downloads` lists the files that it was asked for."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.downloads, running.size = [], None
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def cache(home):
    return Path(os.environ["MEMTUI_CACHE"])
