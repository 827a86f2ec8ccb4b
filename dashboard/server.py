"""The web server: the app, behind a check of the Host header.

Streamlit itself checks that header on the WebSocket alone, and not on downloads.
"""

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

hosts = Middleware(TrustedHostMiddleware, allowed_hosts=["localhost", "127.0.0.1"])
app = st.App("app.py", middleware=[hosts])
