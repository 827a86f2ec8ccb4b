"""The web server: the app, behind a check of the Host header.

Streamlit itself checks that header on the WebSocket alone, and not on downloads.
"""

import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from dashboard import warming


@asynccontextmanager
async def announce(_: st.App) -> AsyncIterator[None]:
    """Runs once the port is settled. Streamlit opens no browser for an app with middleware."""
    url = f"http://127.0.0.1:{st.get_option('server.port')}"
    print(f"Mastery Map is at {url}  (Ctrl+C stops it)", flush=True)
    if not st.get_option("server.headless"):
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    warming.on_start()
    yield


hosts = Middleware(TrustedHostMiddleware, allowed_hosts=["localhost", "127.0.0.1"])
app = st.App("app.py", middleware=[hosts], lifespan=announce)
