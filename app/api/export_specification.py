"""`python -m app.api.export_specification > openapi/openapi.json`."""

import json

from app.api.application import describe_app

if __name__ == "__main__":
    print(json.dumps(describe_app().openapi(), indent=2))
