"""Keeps everyone but the designer's own browser out of the lab."""

import secrets

from flask import Flask, Response, request

LOOPBACK = "127.0.0.1"
# The app loads nothing from elsewhere. An answer's page has its script and its style within it, and loads nothing.
_APP_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
PAGE_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
)
_NO_TOKEN = "Open the lab by the whole address that 'sim lab' printed, with its token."


def guard(app: Flask, token: str) -> None:
    """A request needs the token, in its address or in the cookie that such a request was given."""

    def is_token(text: str | None) -> bool:
        return secrets.compare_digest((text or "").encode(), token.encode())

    def cookie_name() -> str:
        return f"sim-lab-{request.environ['SERVER_PORT']}"  # browsers share cookies among a host's ports

    @app.before_request
    def refuse_strangers() -> Response | None:
        host, port = request.headers.get("Host"), request.environ["SERVER_PORT"]
        is_ours = host in (f"{LOOPBACK}:{port}", f"localhost:{port}")
        if not is_ours or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            return Response("The lab answers only its own pages.", 403, mimetype="text/plain")
        is_from_here = request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
        if is_token(request.args.get("token")) or (is_from_here and is_token(request.cookies.get(cookie_name()))):
            return None
        return Response(_NO_TOKEN, 403, mimetype="text/plain")

    @app.after_request
    def add_headers(response: Response) -> Response:
        if response.status_code == 200 and is_token(request.args.get("token")):
            response.set_cookie(cookie_name(), token, httponly=True, samesite="Strict")
        response.headers.setdefault("Content-Security-Policy", _APP_POLICY)
        response.headers.update(
            {"X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin", "Cache-Control": "no-store"}
        )
        return response
