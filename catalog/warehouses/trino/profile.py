"""dbt-trino's profile keys, and the driver's arguments that they stand for."""

import os
from typing import Any, Literal

from catalog.warehouses.core.traits import Credentials, Port

_NEEDED = {
    "none": ("user",),
    "ldap": ("user", "password"),
    "kerberos": ("user",),
    "gssapi": ("user",),
    "jwt": ("jwt_token",),
    "certificate": ("client_certificate", "client_private_key"),
}
# By the driver's numbers. dbt-trino takes a yes or no for kerberos, and a word for gssapi.
_MUTUAL = {"true": 1, "required": 1, "optional": 2, "false": 3, "disabled": 3}


class TrinoCredentials(Credentials, kw_only=True):
    database: str
    schema: str
    host: str
    port: Port
    method: Literal["none", "ldap", "kerberos", "gssapi", "jwt", "certificate", "oauth", "oauth_console"] = (
        "none"
    )
    user: str | None = None
    password: str | int | None = None
    impersonation_user: str | None = None
    jwt_token: str | None = None
    client_certificate: str | None = None
    client_private_key: str | None = None
    keytab: str | None = None
    principal: str | None = None
    krb5_config: str | None = None
    service_name: str | None = None
    mutual_authentication: bool | str = False
    force_preemptive: bool = False
    hostname_override: str | None = None
    sanitize_mutual_error_response: bool = True
    delegate: bool = False
    http_scheme: Literal["http", "https"] = "http"
    cert: bool | str = True
    suppress_cert_warning: bool = False
    http_headers: dict[str, str] = {}
    client_tags: list[str] = []
    roles: dict[str, str] = {}
    session_properties: dict[str, Any] = {}
    timezone: str | None = None
    max_attempts: int = 3  # a profile's `retries`
    prepared_statements_enabled: bool = True
    starburst_url: str | None = None

    def __post_init__(self) -> None:
        if missing := [key for key in _NEEDED.get(self.method, ()) if getattr(self, key) is None]:
            raise ValueError(f"the method '{self.method}' needs `{missing[0]}`")
        if str(self.mutual_authentication).lower() not in _MUTUAL:
            raise ValueError(f"`mutual_authentication` is one of {', '.join(_MUTUAL)}")
        if self.method != "none":
            self.http_scheme = "https"

    def arguments(self) -> dict[str, Any]:
        """The driver's arguments, except those for logging in and for routing, which a model can change."""
        same = ("host", "port", "schema", "http_scheme", "roles", "timezone", "max_attempts")
        return {key: getattr(self, key) for key in same} | {
            "user": self.impersonation_user or self.user,
            "catalog": self.database,
            "session_properties": dict(self.session_properties),
            "source": "dbt-trino-catalog",  # resource groups pick out dbt's queries by how this starts
        }

    def authentication(self, auth: Any) -> Any:
        """`auth` is the driver's module of that name."""
        match self.method:
            case "ldap":
                return auth.BasicAuthentication(self.user, str(self.password))
            case "jwt":
                return auth.JWTAuthentication(self.jwt_token)
            case "certificate":
                return auth.CertificateAuthentication(self.client_certificate, self.client_private_key)
            case "oauth":
                return auth.OAuth2Authentication(auth.WebBrowserRedirectHandler())
            case "oauth_console":
                return auth.OAuth2Authentication(auth.ConsoleRedirectHandler())
            case "kerberos":
                if self.keytab:
                    os.environ["KRB5_CLIENT_KTNAME"] = self.keytab  # the library has no other way to be told
                return auth.KerberosAuthentication(
                    service_name=self.service_name or "trino", **self._kerberos()
                )
            case "gssapi":
                return auth.GSSAPIAuthentication(service_name=self.service_name, **self._kerberos())
        return None

    def _kerberos(self) -> dict[str, Any]:
        same = (
            "principal",
            "force_preemptive",
            "hostname_override",
            "sanitize_mutual_error_response",
            "delegate",
        )
        return {key: getattr(self, key) for key in same} | {
            "config": self.krb5_config,
            "mutual_authentication": _MUTUAL[str(self.mutual_authentication).lower()],
            "ca_bundle": self.cert if isinstance(self.cert, str) else None,
        }
