"""What FastAPI cannot see in the routes: the guard's keys and errors."""

from typing import Any

from app.api.access import is_admin, is_public
from app.api.problems import MEDIA_TYPE, Problem

_PROBLEMS = {
    400: "The request cannot be read.",
    401: "The key is missing or wrong.",
    403: "The key does not open this route, or the request comes from another site.",
    404: "Nothing has this id or index.",
    408: "The request stopped arriving.",
    409: "This cannot be done in the present state, or for a file that needs a password.",
    412: "Someone else has made a change since the revision that the request names.",
    413: "The request is over a limit.",
    416: "`Range` starts past the end of the file.",
    422: "The file or an option cannot be used.",
    429: "Too much is waiting. Try again after `Retry-After` seconds.",
    500: "A fault in Unbundle.",
    503: "The model or a store is not available.",
    507: "The disk is full.",
}


def complete_specification(specification: dict[str, Any]) -> dict[str, Any]:
    components = specification["components"]
    for unused in ("HTTPValidationError", "ValidationError"):
        components["schemas"].pop(unused, None)
    components["schemas"]["Problem"] = Problem.model_json_schema(mode="serialization")
    components["securitySchemes"] = {
        "apiKey": {"type": "http", "scheme": "bearer", "description": "Needed if UNBUNDLE_API_KEY is set."},
        "adminKey": {"type": "http", "scheme": "bearer", "description": "Opens every route."},
    }
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    components["responses"] = {
        f"Problem{status}": {"description": text, "content": content} for status, text in _PROBLEMS.items()
    }
    for path, operations in specification["paths"].items():
        for method, operation in operations.items():
            if not is_public(path):
                operation["security"] = [{"adminKey": []}] if is_admin(path) else [{"apiKey": []}, {}]
            for status in sorted(_statuses(path, method, operation)):
                operation["responses"][str(status)] = {"$ref": f"#/components/responses/Problem{status}"}
            for parameter in operation.get("parameters", ()):
                _drop_null(parameter["schema"])
            if form := operation.get("requestBody", {}).get("content", {}).get("multipart/form-data"):
                for field in components["schemas"][form["schema"]["$ref"].split("/")[-1]]["properties"].values():
                    _drop_null(field)
    return specification


def _statuses(path: str, method: str, operation: dict[str, Any]) -> set[int]:
    statuses = {500, 503} if is_public(path) else {401, 403, 500, 503}
    if "422" in operation["responses"]:
        statuses.add(422)
    if "206" in operation["responses"]:
        statuses.add(416)
    if "{" in path:
        statuses |= {404, 409}
    if "requestBody" in operation:
        statuses |= {400, 408, 413}
    if method == "delete":
        statuses.add(507)
    if method in ("post", "put"):
        statuses |= {409, 429, 507}
    if any(parameter["name"] in ("If-Match", "revision") for parameter in operation.get("parameters", ())):
        statuses.add(412)
    return statuses


def _drop_null(schema: dict[str, Any]) -> None:
    """A form, a query or a header has no null: a client that believed otherwise would send the word."""
    if {"type": "null"} in schema.get("anyOf", ()):
        [kind] = (option for option in schema.pop("anyOf") if option != {"type": "null"})
        schema.update(kind)
