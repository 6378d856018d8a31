"""A stand-in for AWS on this machine. moto answers for Glue, S3 and STS, and Athena's queries run on Trino.

Trino keeps its tables in that Glue and S3, so what the adapter does to them shows in the rows that it reads.
"""

import base64
import io
import json
import logging
import re
import threading
import uuid
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field

import boto3
import trino
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from werkzeug import Request, Response
from werkzeug.serving import make_server

from tests.suites.athena.engine import Refusal, for_trino

KEYS = {
    "aws_access_key_id": "testing",
    "aws_secret_access_key": "not-a-real-secret",
    "region_name": "us-east-1",
}
ROWS_A_PAGE, TABLES_A_PAGE = 1000, 5


@dataclass
class Execution:
    sql: str
    state: str = "RUNNING"
    reason: str | None = None
    cursor: object = None
    rows: list = field(default_factory=list)
    ended: threading.Event = field(default_factory=threading.Event)


class Cloud:
    def __init__(self, port):
        self.url, self.trino_port = f"http://127.0.0.1:{port}", None
        self.executions = {}
        self.calls = Counter()  # of the adapter's, by operation
        self.faults = {}  # an operation's next answers, as errors' names; None lets a call through
        self.failures = []  # why the next statements that change rows fail
        self._moto = DomainDispatcherApplication(create_backend_app)
        self.glue, self.s3, self.athena = (
            boto3.client(name, endpoint_url=self.url, **KEYS) for name in ("glue", "s3", "athena")
        )

    @classmethod
    @contextmanager
    def serving(cls, port):
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        cloud = cls(port)
        server = make_server("127.0.0.1", port, cloud, threaded=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield cloud
        finally:
            server.shutdown()

    def __call__(self, environ, start):
        operation, body = _operation(environ)
        if not operation:
            return self._moto(environ, start)
        if "Boto3" not in environ["HTTP_USER_AGENT"]:
            return _json(*self._for_trino(operation, environ))(environ, start)
        self.calls[operation] += 1
        if self.faults.get(operation) and (fault := self.faults[operation].pop(0)):
            answer, status = {"__type": fault, "message": "as the test asked"}, 400
        elif handler := getattr(self, operation, None):
            answer, status = handler(body, environ)
        else:
            return self._moto(environ, start)
        return _json(answer, status)(environ, start)

    # Glue

    def _for_trino(self, operation, environ):
        if "ColumnStatistics" in operation:  # which moto doesn't keep
            return {"ColumnStatisticsList": [], "Errors": []}, 200
        whole = Response.from_app(self._moto, environ)
        answer = {"UnprocessedKeys": []} | json.loads(whole.get_data() or "{}")
        if answer.get("Table", {}).get("TableType") == "VIRTUAL_VIEW":
            answer["Table"].pop("Description", None)  # unlike Athena, it wouldn't know a view that has one
        return answer, whole.status_code

    def GetTables(self, request, environ):
        """moto gives them all at once."""
        whole = Response.from_app(self._moto, environ)
        answer, start = json.loads(whole.get_data()), int(request.get("NextToken", 0))
        if tables := answer.get("TableList"):
            answer = {"TableList": tables[start : start + TABLES_A_PAGE]} | _token(
                start + TABLES_A_PAGE, tables
            )
        return answer, whole.status_code

    # Athena

    def StartQueryExecution(self, request, environ):
        if len(request["QueryString"].encode()) > 262_144:
            return {"__type": "InvalidRequestException", "message": "the query is too long"}, 400
        id_ = str(uuid.uuid4())
        self.executions[id_] = execution = Execution(request["QueryString"])
        threading.Thread(target=self._run, args=(id_, execution, request), daemon=True).start()
        return {"QueryExecutionId": id_}, 200

    def _run(self, id_, execution, request):
        schema = request["QueryExecutionContext"]["Database"]
        connection = trino.dbapi.connect(
            "127.0.0.1",
            self.trino_port,
            "athena",
            catalog="awsdatacatalog",
            schema=schema,
            timezone="UTC",
            session_properties={"task_max_writer_count": 1},
        )
        try:
            if self.failures and execution.sql.partition("*/")[2].split()[:1] in (["insert"], ["merge"]):
                raise Refusal(self.failures.pop(0))
            enforced = self._enforced_folder(request.get("WorkGroup"))
            results = (enforced or request["ResultConfiguration"]["OutputLocation"]).rstrip("/")
            sql = for_trino(execution.sql, self._is_iceberg, f"{results}/tables/{id_}", bool(enforced))
            execution.cursor = connection.cursor(legacy_primitive_types=True)
            execution.rows = execution.cursor.execute(sql).fetchall()
            outcome = "SUCCEEDED"
        except trino.exceptions.TrinoQueryError as error:
            outcome, execution.reason = "FAILED", f"{error.error_name}: {error.message}"
        except Exception as error:
            outcome, execution.reason = "FAILED", str(error)
        if execution.state == "RUNNING":
            execution.state = outcome
        connection.close()
        execution.ended.set()

    def _is_iceberg(self, schema, name):
        table = self.glue.get_table(DatabaseName=schema, Name=name)["Table"]
        return table["Parameters"].get("table_type", "").lower() == "iceberg"

    def _enforced_folder(self, group):
        settings = self.athena.get_work_group(WorkGroup=group)["WorkGroup"]["Configuration"] if group else {}
        return (
            settings.get("EnforceWorkGroupConfiguration")
            and settings["ResultConfiguration"]["OutputLocation"]
        )

    def GetQueryExecution(self, request, environ):
        execution = self.executions[request["QueryExecutionId"]]
        execution.ended.wait(0.5)  # which spares the machine some polling
        is_ddl = execution.cursor and execution.cursor.update_type not in (
            None,
            "INSERT",
            "MERGE",
            "UPDATE",
            "DELETE",
        )
        status = {"State": execution.state, "StateChangeReason": execution.reason}
        return {
            "QueryExecution": request | {"Status": status, "StatementType": "DDL" if is_ddl else "DML"}
        }, 200

    def StopQueryExecution(self, request, environ):
        execution = self.executions[request["QueryExecutionId"]]
        if execution.state == "RUNNING":
            execution.state = "CANCELLED"
            while not execution.ended.wait(0.1):
                if execution.cursor:
                    execution.cursor.cancel()
        return {}, 200

    def GetQueryResults(self, request, environ):
        execution, start = self.executions[request["QueryExecutionId"]], int(request.get("NextToken", 0))
        cursor = execution.cursor
        columns = [
            {"Name": c.name, "Type": _type(c.type_code), "Precision": c.precision or 0, "Scale": c.scale or 0}
            for c in cursor.description or ()
        ]
        rows = [[{"VarCharValue": column["Name"]} for column in columns]]
        rows += [list(map(_cell, row, columns)) for row in execution.rows]
        rows = [] if cursor.update_type else rows
        page = {
            "Rows": [{"Data": row} for row in rows[start : start + ROWS_A_PAGE]],
            "ResultSetMetadata": {"ColumnInfo": columns},
        }
        return {"ResultSet": page, "UpdateCount": max(cursor.rowcount, 0)} | _token(
            start + ROWS_A_PAGE, rows
        ), 200


def _operation(environ):
    """A call's name and arguments, if it is Glue's or one of Athena's about a query."""
    request = Request(environ)
    name = request.headers.get("X-Amz-Target", "").partition(".")[2]
    path = re.fullmatch(r"/query-executions(?:/([\w-]+)(/results|/stop)?)?", request.path)
    if not (name or path):
        return None, None
    arguments = json.loads(request.get_data() or "{}", object_hook=_with_defaults)
    body = json.dumps(arguments).encode()
    environ |= {"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body))}  # for moto to read
    arguments |= request.args.to_dict()
    if path and path[1]:
        names = {None: "GetQueryExecution", "/results": "GetQueryResults", "/stop": "StopQueryExecution"}
        return names[path[2]], arguments | {"QueryExecutionId": path[1]}
    return name or "StartQueryExecution", arguments


def _with_defaults(fields):
    """Glue fills this in, and moto doesn't."""
    fields.get("StorageDescriptor", {}).setdefault("NumberOfBuckets", 0)
    return fields


def _json(answer, status):
    return Response(json.dumps(answer), status, content_type="application/x-amz-json-1.1")


def _token(following, items):
    return {"NextToken": str(following)} if following < len(items) else {}


def _type(trinos):
    name = trinos.partition("(")[0] + " with time zone" * trinos.endswith(" with time zone")
    return "float" if name == "real" else name


def _cell(value, column):
    if value is None:
        return {}
    if column["Type"] == "varbinary":
        return {"VarCharValue": base64.b64decode(value).hex(" ")}
    return {"VarCharValue": value if isinstance(value, str) else json.dumps(value)}
