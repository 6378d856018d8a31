"""Logging in, routing and cancelling."""

import threading
import time

import pytest
import trino

from catalog.errors import CatalogError
from tests.sandbox import model
from tests.suites.trino import venue
from tests.warehouses import servers


@pytest.fixture
def logins(request):
    return servers.shared(request.config, venue.trino)[1]


def using(project, **keys):
    return project.use_targets(dev=project.output | keys)


@pytest.mark.parametrize(("method", "user"), [("ldap", "paula"), ("jwt", "jo"), ("certificate", "carol")])
def test_logging_in_over_tls(project, logins, method, user):
    assert using(project, **logins[method]).sql("select current_user") == [(user,)]


def test_an_unknown_certificate_is_refused_unless_the_profile_says_otherwise(project, logins):
    with pytest.raises(CatalogError, match="`cert`"):
        using(project, **logins["ldap"] | {"cert": None, "retries": 1}).sql("select 1")
    assert using(project, cert=False, suppress_cert_warning=True).sql("select 1") == [(1,)]


@pytest.mark.parametrize(("method", "key"), [("ldap", "password"), ("jwt", "jwt_token")])
def test_a_refused_login_names_the_fix_and_no_secret(project, logins, method, key):
    using(project, **logins[method] | {key: "mistaken-secret"}, http_headers={"X-Api-Key": "header-secret"})
    assert "-secret" not in project.compiled("{{ target }}")
    outcome = project.cli("run")
    assert outcome.exit_code and "Check the profile's method" in outcome.output
    assert "-secret" not in outcome.output


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (
            {"method": "kerberos", "principal": "p@R", "mutual_authentication": True, "cert": "ca.pem"},
            trino.auth.KerberosAuthentication(service_name="trino", principal="p@R", ca_bundle="ca.pem"),
        ),
        (
            {"method": "gssapi", "krb5_config": "k.conf", "mutual_authentication": "Optional"},
            trino.auth.GSSAPIAuthentication(config="k.conf", mutual_authentication=2),
        ),
    ],
)
def test_the_drivers_arguments_for_kerberos(project, keys, expected):
    profile = using(project, **keys).warehouse().credentials
    assert vars(profile.authentication(trino.auth)) == vars(expected)
    assert profile.arguments()["http_scheme"] == "https"


@pytest.mark.parametrize("method", ["oauth", "oauth_console"])
def test_oauth_needs_no_user(project, method):
    profile = using(project, method=method, user=None).warehouse().credentials
    assert isinstance(profile.authentication(trino.auth), trino.auth.OAuth2Authentication)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"method": "ldap"}, "needs `password`"),
        ({"method": "magic"}, "method"),
        ({"method": "kerberos"}, r"uv tool install '\.\[trino\]' --with 'trino\[kerberos\]'"),
        ({"timezone": "Nowhere/Land"}, "Nowhere/Land"),
        ({"http_headers": {"X-Trino-User": "other"}}, "reserved"),
    ],
)
def test_a_bad_profile(project, keys, message):
    with pytest.raises(CatalogError, match=message):
        using(project, **keys).sql("select 1")


def test_the_sessions_settings(project):
    using(
        project,
        timezone="Asia/Tokyo",
        session_properties={"query_max_run_time": "7h"},
        impersonation_user="ida",
    )
    assert project.sql("select current_timezone(), current_user") == [("Asia/Tokyo", "ida")]
    assert project.sql("show session like 'query_max_run_time'")[0][1] == "7h"


def test_a_models_routing_is_its_own(project, monkeypatch):
    sent, post = {}, trino.client.TrinoRequest.post

    def recording(request, sql, *more):
        for name in "abc":
            if f"as marker_{name}" in sql:
                sent[name] = [
                    request.http_headers.get(key) for key in ("X-Trino-Client-Tags", "X-Pool", "X-Team")
                ]
        return post(request, sql, *more)

    monkeypatch.setattr(trino.client.TrinoRequest, "post", recording)
    using(project, client_tags=["usual"], http_headers={"X-Team": "shop"}, threads=1).models(
        a="select 1 as marker_a",
        b=model(
            "select 1 as marker_b from {{ ref('a') }}", client_tags=["big"], http_headers={"X-Pool": "2"}
        ),
        c="select 1 as marker_c from {{ ref('b') }}",
    ).build()
    assert sent == {"a": ["usual", None, "shop"], "b": ["big", "2", "shop"], "c": ["usual", None, "shop"]}


def test_a_cancelled_query_fails_and_stops_on_the_server(project):
    numbers = "unnest(sequence(1, 10000))"
    endless = f"select sum(a + b + c) as endless from {numbers} x (a), {numbers} y (b), {numbers} z (c)"
    running = (
        "select 1 from system.runtime.queries where query like '%as end' || 'less%' and state = 'RUNNING'"
    )
    warehouse, errors = project.warehouse(), []

    def query():
        try:
            warehouse.session.query(endless)
        except CatalogError as error:
            errors.append(error.message)

    with warehouse.session.opened("read"):
        thread = threading.Thread(target=query)
        thread.start()
        while not project.sql(running):
            time.sleep(0.1)
        warehouse.session.cancel()
        thread.join()
        assert not project.sql(running)
    assert "cancel" in errors[0]
