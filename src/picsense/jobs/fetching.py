"""Finding the picture that a cell names, and fetching it if that is a URL."""

import os
import re
import time
from functools import cache
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING
from urllib.parse import quote, urlsplit

from picsense.errors import PictureError

if TYPE_CHECKING:
    from urllib.request import OpenerDirector

SECONDS = 20
"""For one picture, from the first byte sent to the last received."""
MAX_BYTES = 50_000_000

_URL = re.compile(r"(?i)[a-z][a-z0-9+.-]+://|data:")


class NoAnswer(PictureError):
    """The server let the time run out."""


def is_url(location: str) -> bool:
    return bool(_URL.match(location))


def locate(name: str, folder: Path) -> str:
    """A URL, or an absolute path: in `folder`, or failing that in the working directory.

    A path that starts with a slash may also start in `folder`, as on a web site.
    """
    if name[:7].lower() == "file://":
        from urllib.request import url2pathname

        path = name[7:].removeprefix("localhost")
        # Without an empty host before it, the path //server/share would be read as having one.
        name = url2pathname(f"//{path}" if path.startswith("/") else path)
    if not name or is_url(name):
        return name
    # os.path answers False where a cell is no possible path; pathlib raises.
    name = os.path.expanduser(name.strip('"').replace("\\", "/").replace("\0", ""))  # noqa: PTH111
    paths = (os.path.join(folder, name), name, f"{folder}/{name}")  # noqa: PTH118
    return os.path.abspath(next(filter(os.path.exists, paths), paths[0]))  # noqa: PTH100


def fetch(url: str) -> bytes:
    """What an http, https or data URL holds. Raises `PictureError` past a limit of time or size."""
    outcome: list[bytes | PictureError] = []
    deadline = time.monotonic() + SECONDS
    # A socket's timeout starts anew with each byte, and a name's look-up has none.
    thread = Thread(target=lambda: outcome.append(_download(url, deadline)), daemon=True)
    thread.start()
    thread.join(SECONDS)
    result = outcome[0] if outcome else _no_answer(url)
    if isinstance(result, PictureError):
        raise result
    return result


def _download(url: str, deadline: float) -> bytes | PictureError:
    from http.client import HTTPException
    from urllib.error import HTTPError, URLError

    shown = _shown(url)
    too_large = PictureError(f"{shown} is over the limit of {MAX_BYTES // 10**6} MB")
    try:
        with _opener().open(_encoded(url), timeout=SECONDS) as response:
            if (promised := int(response.headers.get("Content-Length", 0))) > MAX_BYTES:
                return too_large
            data = bytearray()
            while chunk := response.read1(1 << 16):
                data += chunk
                if len(data) > MAX_BYTES:
                    return too_large
                if time.monotonic() > deadline:
                    return _no_answer(url)
            return bytes(data) if len(data) >= promised else PictureError(f"{shown} was cut short")
    except HTTPError as error:
        error.close()
        return PictureError(f"{shown} answered with status {error.code}")
    except (OSError, HTTPException, ValueError, OverflowError) as error:
        cause = error.reason if isinstance(error, URLError) else error
        if isinstance(cause, TimeoutError):
            return _no_answer(url)
        return PictureError(f"cannot fetch {shown} ({cause})")


@cache
def _opener() -> OpenerDirector:
    """Unlike the default one it knows neither ftp nor file, so no redirect leads there."""
    import ssl
    from urllib import request

    opener = request.OpenerDirector()
    opener.addheaders = [("User-Agent", "picsense"), ("Accept", "image/*")]
    for handler in (
        request.ProxyHandler(),
        request.HTTPHandler(),
        request.HTTPSHandler(context=ssl.create_default_context()),
        request.DataHandler(),
        request.UnknownHandler(),
        request.HTTPRedirectHandler(),
        request.HTTPErrorProcessor(),
        request.HTTPDefaultErrorHandler(),
    ):
        opener.add_handler(handler)
    return opener


def _encoded(url: str) -> str:
    """People paste addresses with spaces and accents."""
    parts, safe = urlsplit(url), "%/:=&?~+!$,;'@()*[]"
    return parts._replace(path=quote(parts.path, safe), query=quote(parts.query, safe)).geturl()


def _no_answer(url: str) -> NoAnswer:
    return NoAnswer(f"{_shown(url)} did not arrive within {SECONDS} seconds")


def _shown(url: str) -> str:
    return url if len(url) <= 200 else f"{url[:60]}…"
