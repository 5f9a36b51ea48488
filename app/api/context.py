"""How a route reaches the service."""

from typing import Annotated

from fastapi import Depends, Request

from app.service.context import Service


async def _service(request: Request) -> Service:
    return request.app.state.service


TheService = Annotated[Service, Depends(_service)]
