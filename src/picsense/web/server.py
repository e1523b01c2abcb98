"""Running the server."""

import logging
import socket
from contextlib import suppress
from typing import TYPE_CHECKING

from picsense.errors import InputError, require
from picsense.jobs.review import Review
from picsense.web.access import Access, Limits

if TYPE_CHECKING:
    from picsense.jobs.settings import Settings

log = logging.getLogger(__name__)


def serve(
    what: Settings | Review, access: Access | None = None, limits: Limits | None = None
) -> None:
    """Serve until interrupted: the languages of some settings, or those of a job under review."""
    require("serve", "fastapi", "fastapi_offline", "py3langid", "python_multipart", "uvicorn")
    import uvicorn

    from picsense.text import minilm
    from picsense.vision import siglip
    from picsense.web.app import create_app

    access = access or Access()
    review, settings = (what, what.settings) if isinstance(what, Review) else (None, what)
    with _listen(access.host, access.port) as listener:  # First, since loading may take minutes.
        translators = [what.translator(language) for language in settings.languages]
        if any(translator.uses_pictures for translator in translators):
            minilm.sentence_encoder()  # Now, so that no request has to wait for a download.
            siglip.picture_encoder()
        app = create_app(translators, review=review, access=access, limits=limits)
        # An access log would hold the captions and keys that clients put in the address.
        config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none")
        host = f"[{access.host}]" if ":" in access.host else access.host
        log.info("Ready at http://%s:%d (Ctrl-C stops it)", host, listener.getsockname()[1])
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise InputError(
            f"cannot listen on {host}, port {port} ({cause}). Choose another --port or --host"
        ) from error
    # asyncio sets this only on sockets of its own. Without it, each reply's body waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
