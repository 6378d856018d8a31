"""Calls to AWS: who makes them, paging, and trying again when throttled."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import SimpleNamespace
from typing import Any

from catalog.errors import WarehouseError
from catalog.warehouses.athena.profile import AthenaCredentials


class Missing(WarehouseError):
    """There is no such database, table or object."""


class Aws:
    """boto3's clients are safe to share, so every thread uses these."""

    def __init__(self, profile: AthenaCredentials, guard: Callable[[], AbstractContextManager[None]]) -> None:
        """`guard` turns the driver's errors into ours."""
        from botocore.config import Config

        self._guard, session = guard, _session(profile)
        # dbt-athena retries in boto3 and again around it. A query that is started twice has one token, so runs once.
        retries = (profile.num_boto3_retries or profile.num_retries) + profile.num_retries
        config = Config(retries={"mode": "standard", "max_attempts": retries}, max_pool_connections=64)
        endpoints = {"athena": profile.endpoint_url, "glue": None, "s3": None}
        self.clients = {
            name: session.client(name, config=config, endpoint_url=url) for name, url in endpoints.items()
        }

    def call(self, service: str, operation: str, **arguments: Any) -> Any:
        with self._calling(service):
            return getattr(self.clients[service], operation)(**arguments)

    def pages(self, service: str, operation: str, **arguments: Any) -> Iterator[Any]:
        with self._calling(service):
            yield from self.clients[service].get_paginator(operation).paginate(**arguments)

    def items(self, service: str, operation: str, key: str, **arguments: Any) -> list[Any]:
        return [item for page in self.pages(service, operation, **arguments) for item in page.get(key, ())]

    def in_batches(self, service: str, operation: str, key: str, size: int, **arguments: Any) -> None:
        """For an operation that takes up to `size` items in `key`, and reports their failures as a success."""
        items = arguments[key]
        for start in range(0, len(items), size):
            answer = self.call(service, operation, **arguments | {key: items[start : start + size]})
            if errors := answer.get("Errors"):
                raise WarehouseError(f"{service}'s {operation} failed for {len(errors)} items: {errors[0]}")

    @contextmanager
    def _calling(self, service: str) -> Iterator[None]:
        with self._guard():
            try:
                yield
            except self.clients[service].exceptions.ClientError as error:
                if error.response["Error"]["Code"] in ("EntityNotFoundException", "NoSuchKey"):
                    raise Missing(str(error)) from None
                raise


def _session(profile: AthenaCredentials) -> Any:
    import boto3
    import botocore.session
    from botocore import credentials

    same = ("aws_access_key_id", "aws_secret_access_key", "aws_session_token", "region_name")
    session = boto3.Session(profile_name=profile.aws_profile_name, **{k: getattr(profile, k) for k in same})
    if not profile.assume_role_arn or not session.get_credentials():
        return session
    terms = {
        "RoleSessionName": profile.assume_role_session_name,
        "DurationSeconds": profile.assume_role_duration_seconds,
        "ExternalId": profile.assume_role_external_id,
    }
    fetcher = credentials.AssumeRoleCredentialFetcher(
        session.client,
        session.get_credentials(),
        profile.assume_role_arn,
        {name: value for name, value in terms.items() if value},
    )
    # Renewed as they run out, since a run may outlast them.
    renewed = credentials.DeferredRefreshableCredentials(fetcher.fetch_credentials, "assume-role")
    assumed = botocore.session.Session()
    assumed.register_component("credential_provider", SimpleNamespace(load_credentials=lambda: renewed))
    return boto3.Session(botocore_session=assumed, region_name=profile.region_name)
