"""A Spark server, reached by Thrift and by Spark Connect. Each command is a process, as a user's is."""

import os
import select
import signal
import socket
import socketserver
import ssl
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from tests.sandbox import Sandbox, model
from tests.suites.spark.venue import server
from tests.warehouses import servers


def command(project, *arguments):
    # Spark marks the environment of a process that has started a session of its own.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SPARK_CONNECT")}
    return subprocess.Popen(
        [sys.executable, "-m", "catalog", *arguments, "--profiles-dir", "."],
        cwd=project.folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
    )  # fmt: skip


def said(project, *arguments, code=0):
    with command(project, *arguments) as process:
        output = process.communicate(timeout=600)[0]
    assert process.returncode == code, output
    assert "Traceback" not in output and "\tat " not in output
    return output


def profile(method, port, **more):
    return {"type": "spark", "method": method, "host": "127.0.0.1", "port": port, "schema": method, **more}


@pytest.fixture(params=["thrift", "connect"])
def remote(request, tmp_path):
    port = servers.shared(request.config, server)[request.param]
    return Sandbox(tmp_path / "shop", profile(request.param, port, user="analyst", threads=2))


def test_a_project_is_built_and_documented(remote):
    snapshot = {
        "name": "h",
        "relation": "ref('m')",
        "config": {"unique_key": "id", "strategy": "check", "check_cols": "all"},
    }
    types = """
        -- depends_on: {{ ref('s') }}
        {% set row = run_query("select day, 1.5 as n, timestamp '2024-01-31 10:00:00' from " ~ ref('s')).rows[0] if execute %}
        select '{{ (row[0].day, row[1] * 2, row[2].hour) | join(" ") if execute }}' as seen
    """
    remote.write({"snapshots/h.yml": {"snapshots": [snapshot]}}).models(
        m=model("select * from {{ ref('s') }}", materialized="incremental", incremental_strategy="insert_overwrite", partition_by="id"),
        v=types,
    )  # fmt: skip
    for note in ("first", "100% it's"):
        remote.write({"seeds/s.csv": f"id,day,note\n1,2024-01-31,{note}"})
        said(remote, "docs", "generate", "--build")
    shown = said(remote, "show", "--inline", "select note || ' ' || seen from {{ ref('h') }}, {{ ref('v') }}")
    assert "first 31 3.0 10" in shown and "100% it's 31 3.0 10" in shown
    assert remote.artifact("catalog.json")["nodes"]["snapshot.shop.h"]["stats"]["row_count"]["value"] == 2
    assert {node["status"] for node in remote.artifact("lineage.json")["nodes"].values()} == {"complete"}


def test_errors_are_sparks_own_words(remote):
    remote.models(
        a="select nope",
        b=model("select raise_error('bad ' || id) || '' as x from range(1)", materialized="table"),
    )
    output = said(remote, "run", code=1)
    assert "`nope` cannot be resolved" in output and "bad 0" in output


def test_ctrl_c_cancels_the_query(remote):
    endless = "select count(*) as n from range(1000000000000) where md5(cast(id as string)) = ''"
    with command(remote.models(slow=model(endless, materialized="table")), "run", "--debug") as process:
        next(line for line in process.stdout if "md5(" in line)
        time.sleep(3)
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=120)
    assert [result["status"] for result in remote.artifact("run_results.json")["results"]] != ["success"]
    # It would hold one of the two cores for hours, and this needs both.
    assert "42" in said(remote, "show", "--inline", "select 40 + count(*) from range(0, 2, 1, 2)")


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (
            profile("thrift", servers.free_port(), password="open-sesame", auth="LDAP"),
            "Check the profile's host and port",
        ),
        (profile("connect", servers.free_port(), token="open-sesame"), "Check the profile's host and port"),
        (
            profile("http", servers.free_port(), token="open-sesame", cluster="c"),
            "Check the profile's host and port",
        ),
        (profile("odbc", 443, token="open-sesame"), "use thrift, http, connect or session"),
        (profile("thrift", 1, database="other"), "leave `database` out"),
        ({"type": "glue", "schema": "s"}, "inside a Glue job with `type: spark` and `method: session`"),
    ],
)
def test_a_profile_that_cannot_connect(tmp_path, output, expected):
    printed = said(Sandbox(tmp_path / "shop", output).models(a="select 1 as x"), "run", code=2)
    assert expected in printed and "open-sesame" not in printed


@contextmanager
def behind_tls(port, folder):
    """A port that passes on to another, with a certificate that only this test trusts."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    make = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout {key} -out {certificate}"
    subprocess.run([*make.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with (
                suppress(OSError),
                context.wrap_socket(self.request, server_side=True) as near,
                socket.create_connection(("127.0.0.1", port)) as far,
            ):
                while data := (ready := select.select([near, far], [], [])[0][0]).recv(1 << 16):
                    (far if ready is near else near).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield relay.server_address[1], certificate
        finally:
            relay.shutdown()


def test_thrift_verifies_the_certificate(request, tmp_path, monkeypatch):
    with behind_tls(servers.shared(request.config, server)["thrift"], tmp_path) as (port, certificate):
        project = Sandbox(tmp_path / "shop", profile("thrift", port, use_ssl=True, user="me"))
        assert "$SSL_CERT_FILE" in said(project, "show", "--inline", "select 6 * 7", code=2)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert "42" in said(project, "show", "--inline", "select 6 * 7")
