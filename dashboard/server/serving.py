"""The school server: the app behind a sign-in, for a proxy on the same computer to serve."""

import os
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.util import find_spec
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from dashboard import admission
from dashboard.server import warming
from dashboard.server.config import ServerConfig
from dashboard.server.gate import SignInGate
from dashboard.server.launch import PACKAGE, enter_settings_folder
from dashboard.views import caches
from dashboard.views.privacy import Privacy
from kt_core.data.memo import memoized
from kt_core.school import OWNER, AccessDenied, School, StoreError
from kt_core.school.door import FOLDER_VARIABLE

FIXED_OPTIONS = {
    "server.address": "127.0.0.1",
    "server.headless": True,
    "server.baseUrlPath": "",
    "server.enableCORS": True,
    "server.enableXsrfProtection": True,
    "server.enableStaticServing": False,
    "server.trustedUserHeaders": "{}",
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    # A table's own download button would get round the log.
    "client.disableDataExport": True,
}
"""No `STREAMLIT_` variable or settings file can loosen these."""


def serve(config: ServerConfig) -> None:
    """Runs until it is stopped. Raises ValueError or StoreError if it cannot start."""
    if not (find_spec("authlib") and find_spec("httpx")):
        raise ValueError('Sign-in is not installed. In the project, run: pip install ".[server]"')
    os.environ[FOLDER_VARIABLE] = config.data_dir
    try:
        School().appoint(config.administrator)
    except ValueError as error:
        raise ValueError(f"administrator: {error}") from error
    admission.current.sign_ins = sign_ins = admission.SignIns(config.idle_minutes)
    enter_settings_folder()
    warming.all_at_once()
    caches.make_room_for_a_school()
    own = {"server.port": config.port, "server.allowedHosts": [config.host]}
    with School().serving() as store_version:
        application(config, sign_ins, store_version).run(config=FIXED_OPTIONS | own)


def application(
    config: ServerConfig, sign_ins: admission.SignIns, store_version: Callable[[], int]
) -> st.App:
    @asynccontextmanager
    async def announce(_: st.App) -> AsyncIterator[None]:
        print(f"Mastery Map is on 127.0.0.1:{config.port}, for {config.url}", flush=True)
        yield

    auth: dict[str, Any] = {
        "redirect_uri": f"{config.url}/oauth2callback",
        # Sign-ins end with the process, so there is no such secret to keep or to choose badly.
        "cookie_secret": secrets.token_urlsafe(32),
        "client_id": config.client_id,
        "client_secret": config.client_secret,
        "server_metadata_url": config.metadata_url,
    }
    return st.App(
        PACKAGE / "app.py",
        secrets={"auth": auth},
        routes=own_routes(store_version),
        middleware=guards(config, sign_ins),
        lifespan=announce,
    )


def own_routes(store_version: Callable[[], int]) -> list[Route]:
    @memoized(1000)
    def privacy_of(user: int, version: int) -> Privacy:
        """Every open tab keeps asking, so the store is read only once it has changed."""
        return Privacy.of(School(user))

    async def projector(request: Request) -> Response:
        """The user's `Privacy`. A refusal tells the tab to clear itself."""
        if not request.state.user:
            return Response(status_code=403)
        try:
            return JSONResponse(privacy_of(request.state.user, store_version()))
        except StoreError as error:
            return Response(status_code=403 if isinstance(error, AccessDenied) else 503)

    return [Route("/health", _health), Route("/projector", projector)]


def guards(config: ServerConfig, sign_ins: admission.SignIns) -> list[Middleware]:
    """What stands before every route, Streamlit's too."""
    return [
        Middleware(TrustedHostMiddleware, allowed_hosts=[config.host, "127.0.0.1"]),
        Middleware(SignInGate, url=config.url, sign_ins=sign_ins, has_account=_has_account),
    ]


def _health(_: Request) -> Response:
    """Whether the server is up and can read its store."""
    try:
        School(OWNER).account()
    except StoreError:
        return PlainTextResponse("The store cannot be read.", 503)
    return PlainTextResponse("ok")


def _has_account(user: int) -> bool:
    try:
        School(user).account()
    except StoreError:
        return False
    return True
