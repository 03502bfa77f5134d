"""Runs `anemo view`, and asks it things as its page would."""

import http.client
import json
import signal
import subprocess
from contextlib import contextmanager
from urllib.parse import urlencode, urlsplit

from support import ANEMO


class View:
    def __init__(self, process):
        self.process = process
        self.address = urlsplit(process.stdout.readline().decode().strip())
        assert self.address.port, process.stderr.read()

    def send(self, route, method="GET", body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.address.port, timeout=60)
        path = route if route.startswith("/") else self.address.path + route
        connection.request(method, path, body, headers | {"Connection": "close"})
        return connection.getresponse()

    def ask(self, name, status=200, **parameters):
        flat = {k: ",".join(map(str, v)) if type(v) is list else v for k, v in parameters.items()}
        with self.send(f"api/{name}?{urlencode(flat)}") as response:
            answer = json.load(response)
        assert response.status == status, answer
        return answer

    def upload(self, *files, status=200):
        """Each file is (field, name, content)."""
        head = '--cut\r\nContent-Disposition: form-data; name="{}"; filename="{}"\r\n\r\n'
        body = b"".join(head.format(*file[:2]).encode() + file[2] + b"\r\n" for file in files)
        kind = {"Content-Type": "multipart/form-data; boundary=cut"}
        with self.send("api/open", "POST", body + b"--cut--\r\n", **kind) as response:
            answer = json.load(response)
        assert response.status == status, answer
        return answer

    def wait_for(self, condition):
        with self.send("api/events") as events:
            for line in events:
                if line.startswith(b"data: ") and condition(status := json.loads(line[6:])):
                    return status
        raise AssertionError("the events ended")


@contextmanager
def viewing(*arguments, usual=("--no-open", "--port", "0"), **options):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [ANEMO, "view", *usual, *map(str, arguments)]
    with subprocess.Popen(command, bufsize=0, **pipes, **options) as process:
        try:
            yield View(process)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0, process.stderr.read()
        finally:
            process.kill()
