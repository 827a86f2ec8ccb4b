"""The web server: the app, behind a key and a check of the Host header.

Streamlit itself checks that header on the WebSocket alone, and not on downloads.
"""

import secrets
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from dashboard import admission
from dashboard.server import warming
from dashboard.server.key import KeyGate, forwarding_page


def local_app(script: Path, announce: Callable[[str, str], None]) -> st.App:
    """With a new key. `announce` is given the address, and that of a page which forwards to it."""
    key = secrets.token_urlsafe(24)

    @asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        """Runs once the port is settled. Streamlit opens no browser for an app with middleware."""
        address = f"http://127.0.0.1:{st.get_option('server.port')}/?key={key}"
        print(f"Mastery Map is at {address}  (Ctrl+C stops it)", flush=True)
        admission.current.keyed = True
        with forwarding_page(address) as page:
            announce(address, page)
            if not st.get_option("server.headless"):
                threading.Thread(target=webbrowser.open, args=[page], daemon=True).start()
            warming.on_start()
            yield

    hosts = Middleware(TrustedHostMiddleware, allowed_hosts=["localhost", "127.0.0.1"])
    return st.App(
        script,
        routes=[Route("/projector", projector)],
        middleware=[hosts, Middleware(KeyGate, key=key)],
        lifespan=lifespan,
    )


def projector(_: Request) -> Response:
    """The user's `Privacy`, for which every open tab keeps asking."""
    # A tab left over from the last start asks at once, and must not race the first imports.
    if warming.page_drawn():
        from dashboard.views.privacy import Privacy
        from kt_core.school import School, StoreError

        with suppress(StoreError):
            return JSONResponse(Privacy.of(School()))
    return Response(status_code=503)
