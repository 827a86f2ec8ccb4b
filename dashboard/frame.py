"""What surrounds every page: the safety checks, the menu and the sidebar."""

from pathlib import Path

import streamlit as st

from dashboard import identity, navigation, session, sidebar
from dashboard.components import account
from dashboard.widgets import showing_errors
from kt_core.school import StoreError


def show() -> None:
    # A built-in icon would be fetched from the internet.
    icon = Path(__file__).with_name("icon.svg").read_text("utf-8")
    st.set_page_config(page_title="Mastery Map", page_icon=icon, layout="wide")

    if st.get_option("server.address") not in ("127.0.0.1", "localhost", "::1"):
        st.error(
            "Started in this way, Mastery Map shows nothing while other computers can reach it. "
            "Start it without changing the server address, or use masterymap serve."
        )
        st.stop()

    st.html(Path(__file__).with_name("style.css"))
    with showing_errors(StoreError):
        _show_page()


def _show_page() -> None:
    user = None
    if identity.on_server() and not (user := account.signed_in()):
        # Every page is named, so that a link to one is not called missing. None is run.
        st.navigation(_menus("upload", with_people=True), position="hidden")
        account.welcome()
        return
    classes = session.begin()
    menus = _menus("week" if classes else "upload", with_people=bool(user and user.administrator))
    page = st.navigation(menus, position="top")
    st.session_state["page name"] = page.title
    if classes:
        sidebar.draw(classes)
    if user:
        account.draw(user)
    page.run()


def _menus(first: str, *, with_people: bool) -> dict[str, list[st.Page]]:
    menus = navigation.pages(first)
    if with_people:
        people = st.Page(
            navigation.path("people"), title="People", icon=":material/manage_accounts:"
        )
        menus["Set-up"].append(people)
    return menus
