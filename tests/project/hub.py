"""A stand-in for the package hub on loopback, and a git repository beside the project."""

import io
import json
import subprocess
import tarfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import yaml


def package_files(name, version, needs=()):
    return {
        "dbt_project.yml": f"name: {name}",
        "macros/m.sql": f"{{% macro version() %}}{version}{{% endmacro %}}",
        "packages.yml": yaml.safe_dump({"packages": list(needs)}),
    }


def ask_for(project, *packages):
    return project.write({"packages.yml": {"packages": list(packages)}})


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    command = ["git", *identity, *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(project, files):
    """Gives the repository's address."""
    project.write({f"../repo/{path}": text for path, text in files.items()})
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Change"]):
        git(project.folder.parent / "repo", *arguments)
    return (project.folder.parent / "repo").as_uri()


class Hub:
    def __init__(self, folder):
        self.folder, self.url = folder, None
        self.faults = {}  # by path, what the next requests get in place of the file
        self.authorizations = {}

    def archive(self, name, files):
        """A file's content may instead be a tar member's type and link."""
        with tarfile.open(self.folder / name, "w:gz") as archive:
            for path, content in files.items():
                member, text = tarfile.TarInfo(f"wrapper/{path}"), ""
                if isinstance(content, tuple):
                    member.type, member.linkname = content
                else:
                    member.size, text = len(content), content
                archive.addfile(member, io.BytesIO(text.encode()))
        return f"{self.url}/{name}"

    def release(self, name, version, needs=(), listing=None, **fields):
        path = self.folder / f"api/v1/acme/{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        known = json.loads(path.read_text()) if path.exists() else {"name": name, "versions": {}}
        tarball = self.archive(f"{name}-{version}.tgz", package_files(name, version, needs))
        release = {"name": name, "packages": list(needs), "downloads": {"tarball": tarball}}
        known["versions"][version] = release | fields
        path.write_text(json.dumps(known | (listing or {})))


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        hub = self.server.hub
        hub.authorizations[self.path] = self.headers["Authorization"]
        match hub.faults[self.path].pop() if hub.faults.get(self.path) else None:
            case None:
                super().do_GET()
            case int(status):
                self.send_error(status)
            case bytes(body):
                self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + body)
            case "cut short":
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 100\r\n\r\n{")
            case str(fault) if fault.startswith("redirect "):
                self.wfile.write(f"HTTP/1.0 302 Found\r\nLocation: {fault.split()[1]}\r\n\r\n".encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    folder.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder)) as server:
        server.hub = Hub(folder)
        server.hub.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server.hub
        finally:
            server.shutdown()
