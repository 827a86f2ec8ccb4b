"""People: who may use a school server, and the log of what they did. For its administrators."""

import streamlit as st

from dashboard import identity, session
from dashboard.components import people as forms
from dashboard.widgets import download_csv, literal
from dashboard.wording import staff
from kt_core.wording import listing

LOG_SHOWN = 500

session.refuse_on_projector()
school = identity.school()
accounts, classes = school.accounts(), school.listed_classes()

st.header("People", anchor=False)
people, log = st.tabs(["Who sees what", "Log"])
with people:
    st.dataframe(staff.people_table(accounts, classes), hide_index=True)
    taught, titles = set().union(*(one.classes for one in accounts)), staff.class_titles(classes)
    if untaught := [titles[c.id] for c in classes if not c.archived and c.id not in taught]:
        st.info(literal(f"No teacher has {listing(untaught, 8)} yet."))
    giving, inviting = st.columns([3, 2], gap="large")
    with inviting:
        forms.invite()
    with giving:
        by_email = {account.email: account for account in accounts}
        if email := st.selectbox("Person", by_email, key="person"):
            forms.change(by_email[email], classes)
            forms.remove(by_email[email])
with log:
    st.write(
        f"Who changed, downloaded or erased what: the latest {LOG_SHOWN} entries. A number counts "
        "the rows that changed. The log holds no marks, and no students’ names."
    )
    st.dataframe(staff.log_table(school.log(LOG_SHOWN), classes), hide_index=True)
    download_csv("The whole log", lambda: staff.log_table(school.log(), classes), "log.csv")
