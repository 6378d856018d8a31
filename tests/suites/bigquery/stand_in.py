"""bqemulator as a server, with the parts of the API that it lacks. It runs in the emulator's environment.

stand_in.py PORT
"""

import json
import re
import sys
from importlib.resources import files
from urllib.parse import parse_qs

import gaps
from bqemulator import server
from bqemulator.config import Settings
from bqemulator.storage.engine import DuckDBEngine
from starlette.responses import JSONResponse

REFRESH_TOKEN = "refresh-me-please"
JOBS = []  # each as it was sent, with who sent it
ENDLESS = {}  # jobs that run until they are cancelled, by id


def load_spatial(engine):
    """From its package: the emulator would download it."""
    (extension,) = files("duckdb_extension_spatial").glob("extensions/*/*.duckdb_extension")
    engine._connection.execute(f"set autoinstall_known_extensions = false; load '{extension}'")


def token(form):
    """Google's token endpoint: for a refresh token, a service account's assertion, or a client's credentials."""
    if form.get("refresh_token", [REFRESH_TOKEN]) != [REFRESH_TOKEN]:
        return JSONResponse({"error": "invalid_grant", "error_description": "Bad Request"}, 400)
    return JSONResponse(
        {"access_token": (form.get("assertion") or form["grant_type"])[0], "expires_in": 3600}
    )


def failed(reason, message):
    error = {"reason": reason, "message": message}
    return {"state": "DONE", "errorResult": error, "errors": [error]}


def imitated_status(context, job):
    """For the jobs that the emulator isn't given."""
    if copying := job["configuration"].get("copy"):
        gaps.copy_partition(context, copying["sourceTables"][0], copying["destinationTable"])
        return {"state": "DONE"}
    sql = job["configuration"]["query"]["query"]
    if "end loop" in sql:
        ENDLESS[job["jobReference"]["jobId"]] = job | {"status": {"state": "RUNNING"}}
        return {"state": "RUNNING"}
    if (failures := re.search(r"fails (\d) times", sql)) and str(JOBS).count(failures[0]) <= int(failures[1]):
        return failed("rateLimitExceeded", "Exceeded rate limits")
    return None


def endless_job(path, job):
    if path.endswith("/cancel"):
        job["status"] = failed("stopped", "Job execution was cancelled: User requested cancellation")
        return JSONResponse({"job": job})
    is_done = job["status"]["state"] == "DONE"
    return JSONResponse(
        {"jobReference": job["jobReference"], "jobComplete": is_done} if "/queries/" in path else job
    )


def with_more_routes(context, create_app=server.create_app):
    app = create_app(context)
    context.engine.execute("create macro remainder(a, b) as (a) % (b)")

    @app.middleware("http")
    async def answer(request, passed_on):
        path, body = request.url.path, await request.body()
        table = re.search(r"/projects/([^/]+)/datasets/([^/]+)/tables/([^/:]+)(:getIamPolicy)?$", path)
        if path == "/token":
            return token(parse_qs(body.decode()))
        if path == "/sent":
            return JSONResponse(JOBS)
        if path.endswith("/jobs") and request.method == "POST" and "/upload/" not in path:
            JOBS.append(json.loads(body) | {"headers": dict(request.headers)})
            if status := imitated_status(context, JOBS[-1]):
                return JSONResponse(JOBS[-1] | {"status": status})
        if job := next((job for id_, job in ENDLESS.items() if id_ in path), None):
            return endless_job(path, job)
        dataset = re.search(r"/projects/([^/]+)/datasets/([^/]+)/tables$", path)
        if dataset and (listed := context.catalog.list_tables(*dataset.groups())):
            return JSONResponse({"tables": list(map(gaps.resource, listed))})
        if table and table[4]:
            grants = gaps.FACTS[table.groups()[:3]].get("grants", ())
            return JSONResponse(
                {"bindings": [{"role": role, "members": [member]} for role, member in grants]}
            )
        if table and request.method == "PATCH":
            gaps.patch_schema(context, table.groups()[:3], json.loads(body)["schema"]["fields"])
        if table and request.method == "DELETE":
            gaps.forget(context, table.groups()[:3])
        return await passed_on(request)

    return app


if __name__ == "__main__":
    DuckDBEngine._load_spatial, server.create_app = load_spatial, with_more_routes
    gaps.fill_gaps()
    quiet = {"enable_format_extensions": False, "metrics_enabled": False, "log_level": "error"}
    server.run_forever(Settings(rest_host="127.0.0.1", rest_port=int(sys.argv[1]), grpc_port=0, **quiet))
