"""The FastAPI application."""

from collections import defaultdict
from importlib.metadata import version

from fastapi import FastAPI

from app.api.access import Access
from app.api.guard import Guard
from app.api.problems import handle_framework_errors
from app.api.review import routes as review
from app.api.routes import bundles, continuity, corrections, examples, models, operations, retraining, split
from app.api.specification import complete_specification
from app.service.context import Service

# The guard asks for the admin key on every path under /admin, and for no key under /review.
ROUTERS = (
    split.router,
    bundles.router,
    corrections.router,
    continuity.router,
    examples.upload_router,
    examples.router,
    examples.kinds_router,
    retraining.router,
    models.router,
    operations.router,
    review.router,
)


def describe_app() -> FastAPI:
    """The routes and their specification, with no service behind them."""
    app = FastAPI(
        title="Unbundle",
        version=version("unbundle"),
        description="Split a PDF that holds several documents into one PDF for each.",
        generate_unique_id_function=lambda route: route.name,
        redoc_url=None,
        swagger_ui_oauth2_redirect_url=None,
        swagger_ui_parameters={"validatorUrl": None},
    )
    for router in ROUTERS:
        app.include_router(router)
    handle_framework_errors(app)
    app.openapi_schema = complete_specification(app.openapi())
    return app


def create_app(service: Service) -> FastAPI:
    app = describe_app()
    app.state.service = service
    app.state.uploads = defaultdict(set)
    app.add_middleware(Guard, Access.from_settings(service.settings), service.settings.max_upload_pause_seconds)
    return app
