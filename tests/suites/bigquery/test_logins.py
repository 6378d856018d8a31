"""Each way to log in, and what the profile asks of each job. Tokens come from the stand-in."""

import base64
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives import serialization as keys
from cryptography.hazmat.primitives.asymmetric import rsa
from google.auth import jwt

from catalog.errors import CatalogError, WarehouseError
from tests.guarantees.folders import unpacked
from tests.sandbox import model
from tests.suites.bigquery.helpers import jobs
from tests.warehouses.servers import free_port

KEY = rsa.generate_private_key(65537, 2048)
PRIVATE = KEY.private_bytes(keys.Encoding.PEM, keys.PrivateFormat.PKCS8, keys.NoEncryption()).decode()
PUBLIC = KEY.public_key().public_bytes(keys.Encoding.PEM, keys.PublicFormat.PKCS1)


@pytest.fixture
def account(project):
    return {
        "type": "service_account",
        "project_id": "test-shop",
        "client_email": "builder@test-shop.example",
        "private_key": PRIVATE,
        "token_uri": f"{project.output['api_endpoint']}/token",
    }


def use(project, **profile):
    return project.use_targets(dev=project.output | {"token": None} | profile)


def bearer(project, **profile):
    use(project, **profile).sql("select 1")
    return jobs(project)[-1]["headers"]["authorization"].removeprefix("Bearer ")


@pytest.mark.parametrize("form", ["file", "mapping", "spelt out", "base64", "gcloud"])
def test_a_service_account_names_the_project_and_signs_for_its_token(project, account, form, monkeypatch):
    path = str(project.write({"key.json": json.dumps(account)}).folder / "key.json")
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", path)
    inline = {
        "mapping": account,
        "spelt out": account | {"private_key": PRIVATE.replace("\n", "\\n")},
        "base64": base64.b64encode(json.dumps(account).encode()).decode(),
    }
    profile = {"file": {"method": "service-account", "keyfile": path}, "gcloud": {"method": "oauth"}}.get(
        form, {"method": "service-account-json", "keyfile_json": inline.get(form)}
    )
    project.output["project"] = None
    assert jwt.decode(bearer(project, **profile), PUBLIC)["iss"] == account["client_email"]
    assert jobs(project)[-1]["jobReference"]["projectId"] == "test-shop"


def test_a_refresh_token(project, account):
    client = {"client_id": "id", "client_secret": "hush-hush", "token_uri": account["token_uri"]}
    assert bearer(project, refresh_token="refresh-me-please", **client) == "refresh_token"
    result = use(project, refresh_token="expired-long-ago").models(a="select 1 as x").cli("run")
    assert result.exit_code == 2 and "invalid_grant" in result.output and "its key or token" in result.output


def test_impersonation_and_federation_are_set_up(project, account):
    """Their exchanges are with Google itself, so they stop here."""
    endpoint = {
        "type": "entra",
        "request_url": account["token_uri"],
        "request_data": "grant_type=client_credentials",
    }
    federated = {
        "method": "external-oauth-wif",
        "workload_pool_provider_path": "//pool",
        "token_endpoint": endpoint,
    }
    identity = use(project, **federated).warehouse().credentials.identity()
    assert (identity.info["audience"], identity.retrieve_subject_token(None)) == (
        "//pool",
        "client_credentials",
    )
    identity = (
        use(project, impersonate_service_account="other@example.com").warehouse().credentials.identity()
    )
    assert identity.service_account_email == "other@example.com"


@pytest.mark.parametrize(
    ("profile", "cause"),
    [
        ({"method": "service-account"}, "needs `keyfile`"),
        ({"method": "service-account", "keyfile": "nowhere.json"}, "No such file"),
        ({"method": "service-account-json", "keyfile_json": "{nonsense"}, "it isn't JSON"),
        (
            {"method": "service-account-json", "keyfile_json": {"private_key": "x"}},
            "lacks a valid private_key",
        ),
        ({"method": "oauth-secrets"}, "needs `token` or `refresh_token`"),
    ],
)
def test_a_profile_that_cannot_be_used(project, profile, cause):
    with pytest.raises(CatalogError, match=cause):
        bearer(project, **profile)


def test_an_endpoint_that_does_not_answer_stops_the_command(project):
    project.use_targets(dev=project.output | {"api_endpoint": f"http://127.0.0.1:{free_port()}"})
    result = project.models(a="select 1 as x").cli("run")
    assert result.exit_code == 2 and "the connection was lost" in result.output


def test_no_secret_reaches_templates_or_artifacts(project, account):
    use(project, method="service-account-json", keyfile_json=account, client_secret="hush-hush-hush")
    project.models(a="select '''{{ target | tojson }}''' as shown, '{{ target.project }}' as project")
    assert project.api.docs_generate(build=True).success
    assert project.rows("a", "project") == [("test-shop",)]
    written = b"".join(unpacked(path) for path in project.folder.glob("target/**/*") if path.is_file())
    for secret in ("hush-hush-hush", PRIVATE.splitlines()[2]):
        assert secret.encode() not in written and secret not in project.said("debug")


def test_each_job_carries_the_profiles_limits_or_its_models(project):
    limits = {"maximum_bytes_billed": 10**9, "priority": "batch", "timeout_seconds": 30, "location": "EU"}
    project.use_targets(dev=project.output | limits | {"quota_project": "payer"})
    project.configure({"query-comment": {"job-label": True}}).models(
        a="select 1 as x", b=model("select x from {{ ref('a') }}", maximum_bytes_billed=5, reservation="none")
    ).build()
    first, second = jobs(project)[-2:]
    settings, own = first["configuration"], second["configuration"]
    assert (settings["query"]["maximumBytesBilled"], settings["query"]["priority"]) == ("1000000000", "BATCH")
    assert (settings["jobTimeoutMs"], settings["labels"]["node_id"]) == ("30000", "model_shop_a")
    assert (first["jobReference"]["location"], first["headers"]["x-goog-user-project"]) == ("EU", "payer")
    assert (own["query"]["maximumBytesBilled"], own["reservation"]) == ("5", "none")
    response = project.artifact("run_results.json")["results"][0]["adapter_response"]
    assert response["job_id"] == first["jobReference"]["jobId"]


def test_a_job_that_met_a_rate_limit_is_sent_again_as_often_as_the_profile_says(project, monkeypatch):
    monkeypatch.setattr("catalog.warehouses.bigquery.jobs._PAUSE_SECONDS", 0)
    project.use_targets(dev=project.output | {"job_retries": 2})
    assert project.sql("select 1 -- fails 2 times") == [(1,)]
    with pytest.raises(WarehouseError, match="Exceeded rate limits"):
        project.sql("select 1 -- fails 3 times")


def test_a_running_job_is_cancelled(project):
    warehouse = project.warehouse()
    with warehouse.session.opened("write"), ThreadPoolExecutor(1) as pool:
        running = pool.submit(warehouse.session.query, "loop select 1; end loop")
        while not running.done():
            time.sleep(0.2)
            if jobs(project) and "end loop" in str(jobs(project)[-1]):
                warehouse.session.cancel()
        with pytest.raises(WarehouseError, match="User requested cancellation"):
            running.result()
