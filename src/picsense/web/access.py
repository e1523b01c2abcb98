"""Where the server listens, who may use it, and how much they may ask of it."""

import ipaddress
import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from picsense.errors import InputError


@dataclass(frozen=True)
class Limits:
    """Past any of these, a request is refused at once."""

    body_bytes: int = 1_000_000
    upload_bytes: int = 32_000_000
    """Of a multipart request, whose files wait on disk."""
    texts: int = 256
    characters: int = 50_000
    """Of all the texts in one request."""
    queued_texts: int = 1024
    queued_characters: int = 100_000
    open_requests: int = 512


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"
    """The address that the server listens on."""
    port: int = 5000
    """LibreTranslate's, so that its clients find the server. 0 takes any free one."""
    api_key: str | None = None
    origins: tuple[str, ...] = ()
    """Other sites whose pages may call the server, such as `https://shop.example`."""

    def __post_init__(self) -> None:
        if not self.api_key and not is_loopback(self.host):
            raise InputError(
                f"other machines can reach '{self.host}', so the server needs an API key. "
                "Set PICSENSE_API_KEY, or leave out --host"
            )
        if self.api_key and not all("!" <= character <= "~" for character in self.api_key):
            raise InputError("an API key has to fit a header: use ASCII with no spaces")
        for origin in self.origins:
            if not _authority(origin):
                raise InputError(f"'{origin}' is not an origin, such as https://shop.example")

    def admits_host(self, host: str) -> bool:
        """A site can point its own name at 127.0.0.1, and then read replies as its own."""
        if not is_loopback(self.host) or host.lower() in map(_authority, self.origins):
            return True
        try:
            return is_loopback(urlsplit(f"//{host}").hostname or "")
        except ValueError:
            return False

    def admits_origin(self, origin: str, host: str) -> bool:
        """Any page may send a form to any address, and only this header tells on it."""
        return not is_loopback(self.host) or origin in (f"http://{host}", *self.origins)

    def admits_key(self, key: str) -> bool:
        return not self.api_key or secrets.compare_digest(
            key.encode(errors="replace"), self.api_key.encode()
        )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _authority(origin: str) -> str | None:
    _, _, authority = origin.partition("://")
    return authority if authority and "/" not in authority else None
