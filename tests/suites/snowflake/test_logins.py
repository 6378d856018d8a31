"""Each way to log in, as the real connector sends it to the stand-in."""

import base64
import json
import urllib.request
import webbrowser
from concurrent.futures import ThreadPoolExecutor

import jwt
import pytest
from cryptography.hazmat.primitives import serialization as keys
from cryptography.hazmat.primitives.asymmetric import rsa

from catalog.errors import CatalogError
from tests.guarantees.folders import unpacked
from tests.warehouses.servers import PASSWORD

KEY = rsa.generate_private_key(65537, 2048)
PASSPHRASE = "rosebud-1941"


def key_as(encoding, passphrase=None):
    lock = keys.BestAvailableEncryption(passphrase.encode()) if passphrase else keys.NoEncryption()
    return KEY.private_bytes(encoding, keys.PrivateFormat.PKCS8, lock)


def logins(project):
    with urllib.request.urlopen(f"http://127.0.0.1:{project.output['port']}/logins") as response:
        return json.load(response)


def log_in(project, **profile):
    project.use_targets(dev=project.output | {"password": None} | profile).sql("select 1")
    return logins(project)[-1]


def test_a_password_and_the_sessions_settings(project):
    sent = log_in(project, password=PASSWORD, account="my_org-test", role="loader", query_tag="nightly")
    assert [sent[key] for key in ("ACCOUNT_NAME", "LOGIN_NAME", "PASSWORD", "roleName", "warehouse")] == [
        "my-org-test", "builder", PASSWORD, "loader", "small",
    ]  # fmt: skip
    assert sent["SESSION_PARAMETERS"]["QUERY_TAG"] == "nightly"


def test_a_wrong_password_is_tried_once_and_never_shown(project):
    project.use_targets(dev=project.output | {"password": "not-the-one", "connect_retries": 3})
    result = project.models(a="select 1 as x", b="select 2 as x").cli("run")
    assert result.exit_code == 2 and "Check the profile's user, password" in result.output
    assert "not-the-one" not in result.output
    assert [login.get("PASSWORD") for login in logins(project)].count("not-the-one") == 1


@pytest.mark.parametrize("form", ["file", "text", "base64"])
def test_a_key_pair(project, form):
    project.write({"key.p8": key_as(keys.Encoding.PEM, PASSPHRASE)})
    profile = {
        "file": {"private_key_path": str(project.folder / "key.p8"), "private_key_passphrase": PASSPHRASE},
        "text": {"private_key": key_as(keys.Encoding.PEM).decode()},
        "base64": {"private_key": base64.b64encode(key_as(keys.Encoding.DER)).decode()},
    }[form]
    sent = log_in(project, **profile)
    assert jwt.decode(sent["TOKEN"], KEY.public_key(), ["RS256"])["sub"] == "TEST.BUILDER"


@pytest.mark.parametrize(
    ("profile", "cause"),
    [
        ({"private_key": key_as(keys.Encoding.PEM, PASSPHRASE).decode()}, "the passphrase is wrong"),
        ({"private_key": "nonsense"}, "it isn't a key"),
        ({"private_key_path": "nowhere.p8"}, "No such file"),
        ({"private_key": "a", "private_key_path": "b"}, "not both"),
    ],
    ids=["locked", "garbled", "missing", "both"],
)
def test_a_key_that_cannot_be_used(project, profile, cause):
    with pytest.raises(CatalogError, match=cause):
        log_in(project, **profile)


@pytest.mark.parametrize("authenticator", ["oauth", "jwt"])
def test_an_access_token(project, authenticator):
    sent = log_in(project, authenticator=authenticator, token="issued-elsewhere")
    assert (sent["AUTHENTICATOR"], sent["TOKEN"]) == ("OAUTH", "issued-elsewhere")


def test_a_refresh_token_is_exchanged(project):
    client = {"authenticator": "oauth", "oauth_client_id": "id", "oauth_client_secret": "hush"}
    assert log_in(project, token="refresh-me-please", **client)["TOKEN"] == "for Basic aWQ6aHVzaA=="
    with pytest.raises(CatalogError, match="gave no access_token"):
        log_in(project, token="expired-long-ago")


def test_single_sign_on_opens_the_browser_once(project, monkeypatch, tmp_path):
    monkeypatch.setenv("SF_TEMPORARY_CREDENTIAL_CACHE_DIR", str(tmp_path))
    project.use_targets(
        dev=project.output | {"password": None, "authenticator": "externalbrowser", "threads": 1}
    )
    project.configure(models={"+post-hook": "select 1"}).models(a="select 1 as x", b="select 2 as x")
    with ThreadPoolExecutor() as browser:
        visits = []
        monkeypatch.setattr(
            webbrowser, "open_new", lambda url: not visits.append(browser.submit(urllib.request.urlopen, url))
        )
        project.build()
    assert len(visits) == 1
    assert "signed-in" in [login.get("TOKEN") for login in logins(project)]


def test_no_secret_reaches_templates_or_artifacts(project):
    secrets = {
        "private_key": key_as(keys.Encoding.PEM, PASSPHRASE).decode(),
        "private_key_passphrase": PASSPHRASE,
    }
    project.use_targets(dev=project.output | secrets).models(a="select $${{ target | tojson }}$$ as shown")
    assert project.api.docs_generate(build=True).success
    written = b"".join(unpacked(path) for path in project.folder.glob("target/**/*") if path.is_file())
    assert b'"warehouse": "small"' in written
    for secret in (PASSWORD, PASSPHRASE, secrets["private_key"].splitlines()[2]):
        assert secret.encode() not in written and secret not in project.said("debug")
