"""Lets in only the browser that was given the start-up address."""

import base64
import hashlib
import secrets
from collections.abc import Iterable

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_REFUSAL = "This page needs its key. Open the whole address that `extractml app` printed, with its ?token= part."
# The page can load nothing from elsewhere, and send nothing there.
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; script-src 'self'"
)
_HEADERS = {
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class TokenGuard:
    """Refuses every request and websocket that lacks the token, or has another Host or Origin than this server's.

    The token comes in the address once, and in a cookie from then on.

    Attributes:
        token: The key, for as long as the server runs.
        launch_token: A key that works once. Other users of the computer can see the command that starts the browser.
    """

    def __init__(self, app: ASGIApp, port: int, inline_scripts: Iterable[str]) -> None:
        self._app = app
        self._headers = _HEADERS | {"Content-Security-Policy": " ".join([_POLICY, *map(_hash_of, inline_scripts)])}
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
        self._cookie = f"extractml-{port}"  # browsers share cookies between ports
        self.token = secrets.token_urlsafe(32)
        self.launch_token: str | None = secrets.token_urlsafe(32)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        connection = HTTPConnection(scope)
        if not self._comes_from_our_page(connection) or not self._has_token(connection):
            if scope["type"] == "websocket":
                await send({"type": "websocket.close"})  # before the handshake, so it is answered with 403
            else:
                await PlainTextResponse(_REFUSAL, status_code=403)(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
                if "token" in connection.query_params:
                    headers.append("Set-Cookie", f"{self._cookie}={self.token}; Path=/; HttpOnly; SameSite=Strict")
            await send(message)

        await self._app(scope, receive, send_with_headers)

    def _comes_from_our_page(self, connection: HTTPConnection) -> bool:
        host = connection.headers.get("host")
        origin = connection.headers.get("origin")
        if host not in self._hosts:
            return False
        if origin is None:  # browsers name it in everything but a plain fetch
            return connection.scope.get("method") in ("GET", "HEAD")
        return origin == f"http://{host}"

    def _has_token(self, connection: HTTPConnection) -> bool:
        in_address = connection.query_params.get("token", "")
        if self.launch_token and _equal(in_address, self.launch_token):
            self.launch_token = None
            return True
        return _equal(in_address, self.token) or _equal(connection.cookies.get(self._cookie, ""), self.token)


def _hash_of(script: str) -> str:
    """How a content security policy names one inline script that may run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _equal(given: str, token: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), token.encode())
