"""Drive the pages through AppTest."""

import json
from pathlib import Path

from builders import change_named, merged
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from dashboard.navigation import MENU
from dashboard.views.analysis import Analysis
from dashboard.views.class_view import ClassView
from dashboard.views.classroom import Classroom
from kt_core import make_tracer
from kt_core.insights.verdicts import MasteryCriteria
from kt_core.school import School

ROOT = Path(__file__).parents[1]
PAGES = [page for pages in MENU.values() for page in pages if page != "simulator"]
"""Those that show a class. The simulator never reads one."""
STUDENT_TABS = [
    "Why",
    "The marks behind it",
    "What would change it",
    "Whole record",
]
EDITING = ["upload", "curriculum", "tags", "students", "records", "courses", "outlook"]


def start(page="heatmap", **state):
    """A new tab, opened on this page with these values in its session."""
    app = AppTest.from_file(str(ROOT / "dashboard" / "app.py"), default_timeout=120)
    # Left without one, each AppTest would search every installed package for components.
    app._bidi_component_manager = BidiComponentManager()
    for key, value in state.items():
        app.session_state[key] = value
    return go(app, page) if page else app.run()


def go(app, page):
    app.switch_page(f"../pages/{page}.py").run()
    assert not app.exception
    return app


def tab(app, title):
    """A tab of the Student page."""
    app.session_state["student tab"] = title
    return go(app, "student")


def week(title, app=None):
    """A tab of This week."""
    if app is None:
        return start("week", **{"week tab": title})
    app.session_state["week tab"] = title
    return go(app, "week")


def labelled(widgets, start):
    return next(widget for widget in widgets if widget.label.strip("*").startswith(start))


def click(app, label):
    labelled(app.button, label).click().run()
    assert not app.exception
    return app


def send(app, *files):
    go(app, "upload").file_uploader[0].set_value(
        [(n, text.encode(), "text/csv") for n, text in files]
    ).run()
    assert not app.exception
    return app


def words(app):
    kinds = (
        app.header,
        app.subheader,
        app.text,
        app.markdown,
        app.caption,
        app.info,
        app.warning,
        app.error,
    )
    return "\n".join(element.value for kind in kinds for element in kind)


def figures(app):
    return [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]


def cells(app):
    """The heatmap's text, by the names of its row and column."""
    (figure,) = figures(app)
    rows, columns = (figure["layout"][axis]["ticktext"] for axis in ("yaxis", "xaxis"))
    overlay = figure["data"][1]
    places = zip(overlay["y"], overlay["x"], overlay["text"], strict=True)
    return {(rows[y], columns[x].replace("<br>", " ")): text for y, x, text in places}


def stored(text, name="7B"):
    return change_named(School(), name, "upload", lambda now: merged(text, records=now).records)


def view_of(records):
    """What the pages would show of one class's records, with no store."""
    classroom = Classroom(records)
    analysis = Analysis("dynamic-irt", make_tracer().fit(classroom.table), classroom.table)
    return ClassView("7B", classroom, analysis, MasteryCriteria())


def answers():
    return School().records(School().classes()[0].id).answers()
