"""Athena's stand-in: moto for the AWS calls, and a real Trino server for the queries."""

import functools
import os
from contextlib import contextmanager

import botocore.loaders

from tests.suites.athena.cloud import KEYS, Cloud
from tests.suites.trino import server
from tests.warehouses import servers

LIMITS = {}
FIRST_WEEKDAY = "Monday"
MERGEABLE = {"table_type": "iceberg"}
BUCKET = "lake"
# A test opens many sessions, each of which would read the services' descriptions again.
_loader = functools.cache(botocore.loaders.create_loader)


def catalogs(url):
    key, secret, region = KEYS.values()
    shared = {
        "hive.metastore.glue.endpoint-url": url,
        "hive.metastore.glue.region": region,
        "hive.metastore.glue.aws-access-key": key,
        "hive.metastore.glue.aws-secret-key": secret,
        "hive.s3.endpoint": url,
        "hive.s3.path-style-access": "true",
        "hive.s3.aws-access-key": key,
        "hive.s3.aws-secret-key": secret,
    }
    hive = {
        "connector.name": "hive",
        "hive.metastore": "glue",
        "hive.security": "allow-all",
        "hive.iceberg-catalog-name": "iceberg",  # so that one name reaches both kinds of table, as on Athena
        "hive.non-managed-table-writes-enabled": "true",
        "hive.metastore.glue.partitions-segments": 1,  # moto would give every segment all of them
        "hive.collect-column-statistics-on-write": "false",
        "hive.table-statistics-enabled": "false",
        "hive.parquet.use-column-names": "true",
    }
    iceberg = {
        "connector.name": "iceberg",
        "iceberg.catalog.type": "glue",
        "iceberg.extended-statistics.enabled": "false",
    }
    return {"awsdatacatalog": shared | hive, "iceberg": shared | iceberg}


@contextmanager
def cloud():
    with Cloud.serving(servers.free_port()) as aws, server.running(catalogs(aws.url)) as port:
        aws.trino_port = port
        aws.s3.create_bucket(Bucket=BUCKET)
        yield aws


@contextmanager
def output(request):
    aws, patch = servers.shared(request.config, cloud), request.getfixturevalue("monkeypatch")
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        patch.delenv(name)
    # Every service is the stand-in, and nothing of the developer's own account is read.
    nothing = dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"), os.devnull)
    for name, value in (nothing | {"AWS_ENDPOINT_URL": aws.url, "AWS_EC2_METADATA_DISABLED": "true"}).items():
        patch.setenv(name, value)
    patch.setattr("botocore.session.create_loader", _loader)
    aws.calls.clear()
    aws.faults.clear()
    aws.failures.clear()
    aws.executions.clear()
    yield {
        "type": "athena",
        "database": "awsdatacatalog",
        "s3_staging_dir": f"s3://{BUCKET}/results/",
        "poll_interval": 0.01,
        **KEYS,
    }
