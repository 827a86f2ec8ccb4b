"""A signed-in browser tab without the browser: it speaks Streamlit's WebSocket protocol."""

import asyncio
import time
from typing import Any

import httpx
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.Common_pb2 import FileURLsRequest
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Origin, Subprotocol

HOST = "marks.school.example"
URL = f"https://{HOST}"
"""What the server is told that its address is. The tab goes straight to its port."""


class Tab:
    """Each action returns the seconds until the server had sent all of the page."""

    def __init__(self, port: int, http: httpx.AsyncClient) -> None:
        self._port, self._http = port, http
        self._cookies: dict[str, str] = {}
        self._pages: dict[str, str] = {}
        self._page = self._session = ""
        self._socket: ClientConnection
        self.elements: list[tuple[str, Any]] = []
        """The kind and the message of each thing on the page."""

    async def sign_in(self, person: str) -> float:
        """Through the provider. The time is that of the first page afterwards."""
        await self._request("GET", "/_stcore/health")
        await self._connect()
        await self._ask(self.widget("button", "Sign in").id, trigger_value=True)
        login = (await self._until("auth_redirect")).auth_redirect.url
        await self.close()
        provider = (await self._request("GET", login)).headers["location"]
        back = (await self._http.post(provider, data={"sub": person})).headers["location"]
        await self._request("GET", back.removeprefix(URL))
        return await self._connect()

    async def close(self) -> None:
        await self._socket.close()

    async def visit(self, title: str) -> float:
        self._page = self._pages[title]
        return await self._run()

    async def click(self, label: str) -> float:
        return await self._run(self.widget("button", label).id, trigger_value=True)

    async def choose(self, label: str, number: int) -> float:
        box = self.widget("selectbox", label)
        return await self._run(box.id, string_value=box.options[number % len(box.options)])

    async def upload(self, name: str, content: bytes) -> float:
        start, uploader = time.perf_counter(), self.widget("file_uploader", "")
        asking = FileURLsRequest(request_id=name, file_names=[name], session_id=self._session)
        await self._socket.send(BackMsg(file_urls_request=asking).SerializeToString())
        (urls,) = (await self._until("file_urls_response")).file_urls_response.file_urls
        sent = await self._request("PUT", urls.upload_url, files={"file": (name, content)})
        sent.raise_for_status()
        file = {"name": name, "size": len(content), "file_id": urls.file_id, "file_urls": urls}
        await self._run(uploader.id, file_uploader_state_value={"uploaded_file_info": [file]})
        return time.perf_counter() - start

    async def watch_projector(self, seconds: float) -> None:
        """Asks for ever, as a real tab does, on a new connection each time, as nginx does."""
        asking = f"GET /projector HTTP/1.0\r\nHost: {HOST}\r\nCookie: {self._cookie}\r\n\r\n"
        while True:
            await asyncio.sleep(seconds)
            reader, writer = await asyncio.open_connection("127.0.0.1", self._port)
            writer.write(asking.encode())
            reply = await reader.read()
            writer.close()
            assert reply.startswith(b"HTTP/1.1 200"), reply

    def widget(self, kind: str, label: str) -> Any:
        """The first whose label begins so."""
        for found, element in self.elements:
            if found == kind and element.label.startswith(label):
                return element
        raise LookupError(f"No {kind} “{label}” among {self.elements}")

    @property
    def _cookie(self) -> str:
        return "; ".join(f"{name}={value}" for name, value in self._cookies.items())

    async def _request(self, method: str, path: str, **options: Any) -> httpx.Response:
        token = self._cookies.get("_streamlit_xsrf", "")
        headers = {"Host": HOST, "Cookie": self._cookie, "X-Xsrftoken": token}
        address = f"http://127.0.0.1:{self._port}{path}"
        reply = await self._http.request(method, address, headers=headers, **options)
        for cookie in reply.headers.get_list("set-cookie"):
            name, _, value = cookie.partition(";")[0].partition("=")
            self._cookies[name] = value
        return reply

    async def _connect(self) -> float:
        self._socket = await connect(
            f"ws://{HOST}/_stcore/stream",
            host="127.0.0.1",
            port=self._port,
            proxy=None,
            origin=Origin(URL),
            subprotocols=[Subprotocol("streamlit"), Subprotocol(self._cookies["_streamlit_xsrf"])],
            additional_headers={"Cookie": self._cookie},
            max_size=None,
            open_timeout=None,
            ping_interval=None,
        )
        self._page = ""
        return await self._run()

    async def _ask(self, widget: str = "", **value: Any) -> None:
        message = BackMsg(rerun_script=ClientState(page_script_hash=self._page))
        if widget:
            message.rerun_script.widget_states.widgets.append(WidgetState(id=widget, **value))
        await self._socket.send(message.SerializeToString())

    async def _run(self, widget: str = "", **value: Any) -> float:
        start = time.perf_counter()
        await self._ask(widget, **value)
        while (await self._until("script_finished")).script_finished:
            pass  # The script has asked to be run again, or has gone to another page.
        if any(kind == "exception" for kind, _ in self.elements):
            raise RuntimeError("The page failed. See the server's log.")
        return time.perf_counter() - start

    async def _until(self, kind: str) -> ForwardMsg:
        while True:
            message = ForwardMsg.FromString(await self._socket.recv(decode=False))
            if message.HasField("new_session"):
                self._session, self.elements = message.new_session.initialize.session_id, []
            elif message.HasField("navigation"):
                self._page, pages = (
                    message.navigation.page_script_hash,
                    message.navigation.app_pages,
                )
                self._pages = {page.page_name: page.page_script_hash for page in pages}
            elif found := message.delta.new_element.WhichOneof("type"):
                self.elements.append((found, getattr(message.delta.new_element, found)))
            if message.WhichOneof("type") == kind:
                return message
