"""On a school server: signing in and out."""

import streamlit as st

from dashboard import admission, identity
from dashboard.widgets import literal
from kt_core.school import AccessDenied
from kt_core.school.info import Account
from kt_core.wording import count


def signed_in() -> Account | None:
    """The account of this tab's user. A stranger, or someone who has been removed, has none."""
    try:
        return identity.school().account()
    except AccessDenied:
        return None


def welcome() -> None:
    """All that someone without an account sees."""
    with st.container(horizontal_alignment="center"), st.container(width=560):
        st.header("Mastery Map", anchor=False)
        if not identity.sign_in():
            st.write("See who has mastered which concept, and what to teach next.")
            if st.button("Sign in with your school account", type="primary"):
                st.login()
            st.caption(_idle_rule())
            return
        if email := identity.identity_of(st.user).email:
            st.info(
                f"You have signed in as {literal(email)}, and that account has no invitation. Ask "
                "the person who runs Mastery Map at your school for one, then reload this page."
            )
        else:
            st.info(
                "You have signed in, but your account’s provider does not vouch for its email "
                "address, so it cannot use an invitation. Use your school account, or tell the "
                "person who runs Mastery Map at your school."
            )
        _sign_out_button()


def draw(account: Account) -> None:
    """At the foot of the sidebar."""
    with st.sidebar:
        st.caption(literal(account.email))
        _sign_out_button()


def _sign_out_button() -> None:
    if st.button("Sign out", icon=":material/logout:", help=_idle_rule()):
        st.logout()
        st.stop()


def _idle_rule() -> str:
    sign_ins = admission.current.sign_ins
    idle = count(sign_ins.idle_minutes if sign_ins else 0, "minute")
    return f"You are signed out after {idle} without a click."
