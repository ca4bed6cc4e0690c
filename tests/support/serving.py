"""Runs cesium-terrain serve on a free port of the loopback address."""

import http.client
import re
import subprocess
from contextlib import contextmanager


@contextmanager
def serving(*arguments):
    """Yields the server's address."""
    command = ["cesium-terrain", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://[\d.:]+", process.stdout.readline()).group()
        finally:
            process.kill()


def get(address, path, method="GET", **headers):
    """The reply, with its `body`. An underscore in a header's name stands for a hyphen."""
    connection = http.client.HTTPConnection(address.removeprefix("http://"), timeout=30)
    connection.request(method, path, headers={k.replace("_", "-"): v for k, v in headers.items()})
    reply = connection.getresponse()
    reply.body = reply.read()
    connection.close()
    return reply
