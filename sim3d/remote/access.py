"""Who may connect."""

import hmac
import ipaddress
from collections.abc import Iterable
from http import HTTPStatus
from urllib.parse import parse_qs

from websockets.http11 import Request

from sim3d.errors import InputError

LOOPBACK = "127.0.0.1"


class Access:
    """The address to listen on, the token that clients must show, and the pages that may connect."""

    def __init__(self, host: str = LOOPBACK, token: str | None = None, origins: Iterable[str] = ()) -> None:
        try:
            address = ipaddress.ip_address(LOOPBACK if host == "localhost" else host)
        except ValueError:
            raise InputError(f"The host must be an IP address, such as {LOOPBACK}, not {host!r}") from None
        if token is not None and not (token and token.isascii() and token.isprintable() and " " not in token):
            raise InputError("A token must be some ASCII letters, digits or marks, with no spaces")
        if token is None and not address.is_loopback:
            raise InputError(
                f"Other machines can reach {host}, so it needs a token. Set SIM3D_TOKEN, or give --token"
            )
        self.host, self._token = str(address), token
        self.host_in_url = f"[{address}]" if address.version == 6 else self.host
        self._origins = {origin.rstrip("/").lower() for origin in origins}
        for origin in self._origins:
            if origin == "null" and token is None:
                raise InputError("Any site can give a page the origin null, so allowing it needs a token")
            if origin != "null" and (origin.count("/") != 2 or "://" not in origin or "*" in origin):
                raise InputError(
                    f"An origin is a scheme, host and port, as in http://localhost:3000, not {origin!r}"
                )

    def objection(self, request: Request, port: int) -> tuple[HTTPStatus, str] | None:
        """Why a handshake is refused, if it is."""
        # Some client libraries name the server itself as their origin. No page has it: we serve none.
        own = [f"{host}:{port}" for host in (self.host_in_url, "localhost")]
        if self._token is not None:
            own += request.headers.get_all("Host")
        allowed = self._origins | {
            f"{scheme}://{place}".lower() for scheme in ("http", "ws") for place in own
        }
        if any(origin.lower() not in allowed for origin in request.headers.get_all("Origin")):
            return HTTPStatus.FORBIDDEN, "Pages from other origins are refused. See --allow-origin.\n"
        if self._token is not None and not any(map(self._is_token, _offered_tokens(request))):
            return (
                HTTPStatus.UNAUTHORIZED,
                "Send the token as `Authorization: Bearer TOKEN`, or as ?token=TOKEN.\n",
            )
        return None

    def _is_token(self, offered: str) -> bool:
        return offered.isascii() and hmac.compare_digest(offered, self._token or "")


def _offered_tokens(request: Request) -> list[str]:
    headers = (value.partition(" ") for value in request.headers.get_all("Authorization")[:1])
    in_query = parse_qs(request.path.partition("?")[2].replace("+", "%2B")).get("token", [])
    return [token for scheme, _, token in headers if scheme.lower() == "bearer"] + in_query[:1]
