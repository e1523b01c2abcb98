"""What every request passes before it reaches a route."""

from fastapi import Request
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from picsense.web.access import Access, Limits

_OWN_FILES = "default-src 'self'; base-uri 'none'; frame-ancestors 'none'; form-action 'self'"
_PAGE_POLICY = f"{_OWN_FILES}; img-src 'self' blob:"
_SWAGGER_POLICY = "default-src 'self' 'unsafe-inline' data:; frame-ancestors 'none'"
_HEADERS = {
    "Cache-Control": "no-cache",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Busy(HTTPException):
    def __init__(self) -> None:
        message = "Slowdown: the queue is full. Try again in a few seconds"
        super().__init__(429, message, {"Retry-After": "5"})


class Guard:
    """Refuses foreign and oversized requests unread, and keeps pages to this server's files."""

    def __init__(self, app: ASGIApp, access: Access, limits: Limits) -> None:
        self._app = app
        self._access = access
        self._limits = limits
        self._open = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        limit = self._limits.upload_bytes if is_upload(headers) else self._limits.body_bytes
        policy = _SWAGGER_POLICY if scope["path"] == "/docs" else _PAGE_POLICY
        received = 0

        async def receive_within_limit() -> Message:  # A chunked body states no length.
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(received, limit)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS | {"Content-Security-Policy": policy})
            await send(message)

        try:
            self._check_sender(headers)
            _check_size(int(headers.get("content-length", 0)), limit)
            if scope["method"] != "GET" and self._open >= self._limits.open_requests:
                raise Busy
        except HTTPException as error:
            return await refusal(error)(scope, receive, send_with_headers)
        self._open += 1
        try:
            return await self._app(scope, receive_within_limit, send_with_headers)
        finally:
            self._open -= 1

    def _check_sender(self, headers: Headers) -> None:
        host, origin = headers.get("host", ""), headers.get("origin")
        way_out = "To let it in, start the server with --allow-origin"
        if not self._access.admits_host(host):
            raise HTTPException(403, f"The host {host} is not this machine. {way_out}")
        if origin is not None and not self._access.admits_origin(origin, host):
            raise HTTPException(403, f"The origin {origin} is another site. {way_out}")


def check_key(access: Access, request: Request, given: object = None) -> None:
    """The key is LibreTranslate's parameter, or a bearer token. The statuses are theirs too."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    key = given or (token if scheme.lower() == "bearer" else "")
    if access.admits_key(str(key)):
        return
    ask_for_key = {"WWW-Authenticate": "Bearer"}
    if key:
        raise HTTPException(403, "Invalid API key", ask_for_key)
    raise HTTPException(400, "This server needs an API key. Ask its operator for it", ask_for_key)


def is_upload(headers: Headers) -> bool:
    return headers.get("content-type", "").lower().startswith("multipart/form-data")


def refusal(error: HTTPException) -> JSONResponse:
    message = error.detail.encode(errors="replace").decode()  # It may quote a lone surrogate.
    return JSONResponse({"error": message}, error.status_code, error.headers)


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"The request is over the limit of {limit / 10**6:g} MB")
