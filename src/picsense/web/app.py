"""The whole site as an ASGI application."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from picsense.errors import InputError, PicsenseError
from picsense.jobs.review import Review
from picsense.translator import Translator
from picsense.web import api, reviewing
from picsense.web.access import Access, Limits
from picsense.web.guard import Guard, refusal
from picsense.web.service import Service

_STATIC = Path(__file__).with_name("static")


def create_app(
    translators: Sequence[Translator],
    *,
    review: Review | None = None,
    access: Access | None = None,
    limits: Limits | None = None,
) -> FastAPI:
    """LibreTranslate's API for these translators, a page to try them, and one for `review`."""
    access, limits = access or Access(), limits or Limits()
    service = Service(translators, limits)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with service.batcher, service.decoders:
            yield

    app = FastAPIOffline(
        title="picsense",
        summary="A translator that looks at the picture, with LibreTranslate's API.",
        version=version("picsense"),
        redoc_url=None,
        favicon_url="/static/icon.svg",
        swagger_ui_parameters={"validatorUrl": None},
        lifespan=lifespan,
    )
    app.include_router(api.routes(service, access, limits))
    if review:
        app.include_router(reviewing.routes(review, service, access))
    app.mount("/static", StaticFiles(directory=_STATIC))

    @app.get("/", include_in_schema=False)
    async def home() -> FileResponse:
        return FileResponse(_STATIC / ("review.html" if review else "try.html"))

    @app.get("/try", include_in_schema=False)
    async def trial() -> FileResponse:
        return FileResponse(_STATIC / "try.html")

    for kind in (HTTPException, PicsenseError, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(Guard, access=access, limits=limits)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=access.origins,
        allow_methods=["GET", "POST"],
        allow_headers=["Authorization"],
    )
    return app


async def _refuse(_: Request, error: Exception) -> Response:
    """Every failure as `{"error": …}`. A bug keeps its traceback in the log."""
    match error:
        case HTTPException():
            return refusal(error)
        case RequestValidationError():
            first = error.errors()[0]
            status, message = 400, f"Invalid request: {first['loc'][-1]}: {first['msg'].lower()}"
        case InputError() | ClientDisconnect():
            status, message = 400, str(error)
        case PicsenseError():
            status, message = 500, str(error)
        case _:
            status, message = 500, "The server failed on this request. Its log has the cause"
    return refusal(HTTPException(status, message))
