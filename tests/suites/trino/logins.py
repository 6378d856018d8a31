"""What a Trino server needs to take passwords, tokens and client certificates over TLS."""

import base64
import hashlib
import tempfile
from contextlib import contextmanager
from pathlib import Path

import jwt
import trustme

from tests.warehouses.servers import PASSWORD, free_port

_KEY = "a key that signs the tests' tokens, and nothing else"


@contextmanager
def offered():
    """The server's settings and files, and a profile's keys for each method."""
    with tempfile.TemporaryDirectory() as name:
        folder, authority, port = Path(name), trustme.CA(), free_port()
        authority.cert_pem.write_to_path(folder / "authority.pem")
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        client = authority.issue_cert("carol.test", common_name="carol")
        client.private_key_pem.write_to_path(folder / "carol.key")
        client.cert_chain_pems[0].write_to_path(folder / "carol.pem")
        hashed = hashlib.pbkdf2_hmac("sha1", PASSWORD.encode(), b"salt", 1000, 64)
        (folder / "passwords").write_text(f"paula:1000:{b'salt'.hex()}:{hashed.hex()}\n")
        (folder / "token.key").write_bytes(base64.b64encode(_KEY.encode()))
        settings = {
            "internal-communication.shared-secret": _KEY,
            "http-server.https.enabled": "true",
            "http-server.https.port": port,
            "http-server.https.keystore.path": folder / "server.pem",
            "http-server.https.truststore.path": folder / "authority.pem",
            "http-server.authentication.type": "certificate,password,jwt",
            "http-server.authentication.allow-insecure-over-http": "true",
            "http-server.authentication.jwt.key-file": folder / "token.key",
            "http-server.authentication.certificate.user-mapping.pattern": ".*CN=([a-z]+).*",
        }
        passwords = {"password-authenticator.name": "file", "file.password-file": folder / "passwords"}
        methods = {
            "ldap": {"user": "paula", "password": PASSWORD},
            "jwt": {"user": None, "jwt_token": jwt.encode({"sub": "jo"}, _KEY)},
            "certificate": {
                "user": None,
                "client_certificate": str(folder / "carol.pem"),
                "client_private_key": str(folder / "carol.key"),
            },
        }
        secure = {"port": port, "cert": str(folder / "authority.pem")}
        yield (
            settings,
            {"password-authenticator": passwords},
            {method: keys | secure | {"method": method} for method, keys in methods.items()},
        )
