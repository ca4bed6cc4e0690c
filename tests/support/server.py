"""A static web server on the loopback address, which can be told to misbehave."""

import os
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urlsplit(self.path)
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        request = SimpleNamespace(
            path=unquote(url.path), query=query, headers=self.headers, port=self.client_address[1]
        )
        self.server.requests.append(request)
        time.sleep(self.server.delay)
        file = self.server.folder / (request.path[1:] + "index.json" * request.path.endswith("/"))
        is_there = file.is_file()
        usual = (200, self.server.headers, file.read_bytes()) if is_there else self.server.absent
        reply = self.server.intercept(request) or usual
        if reply == "drop":
            self.close_connection = True
            return
        status, headers, body = usual if reply == "cut" else reply
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            if name != "Content-Encoding" or request.path.endswith(".terrain"):
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:99] if reply == "cut" else body)
        self.close_connection = reply == "cut"

    def do_HEAD(self):
        file = self.server.folder / unquote(urlsplit(self.path).path)[1:]
        self.send_response(200 if file.is_file() else 404)
        self.send_header("Content-Length", str(file.stat().st_size if file.is_file() else 0))
        self.end_headers()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """`intercept(request)` may return (status, headers, body), "drop" or "cut".

    `absent` is the reply for a file that is not there.
    """

    request_queue_size = 128

    def __init__(self, folder, delay=0.0, headers=None, intercept=lambda _: None, absent=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.delay, self.headers = Path(folder), delay, headers or {}
        self.intercept, self.requests, self.absent = intercept, [], absent or (404, {}, b"")
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, *_):
        pass  # A client that gives up.

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def paths(self):
        return [request.path for request in self.requests]


@contextmanager
def server_process(folder, delay=0.0, pem=None):
    """Yields the URL of a well-behaved server under Node; with a key and certificate, of HTTP/2."""
    script = Path(__file__).with_name("web_server.mjs")
    command = ["node", script, folder, str(1000 * delay), *([pem] if pem else [])]
    unsanitized = os.environ | {"LD_PRELOAD": ""}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=unsanitized) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()
