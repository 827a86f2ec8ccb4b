"""The marks behind one bar of an explanation, as a table in a teacher's words."""

import pandas as pd

from dashboard.wording.classes import cited_names
from kt_core.explain.game import CoalitionGame
from kt_core.school.scales import PERCENTAGES, Scale


def evidence(game: CoalitionGame, group: str, scale: Scale = PERCENTAGES) -> pd.DataFrame:
    """The group's answers, latest first. Empty columns are left out."""
    rows = game.known[game.known["group"] == group][::-1]
    table = pd.DataFrame(
        {
            "Question": rows["item"].map(cited_names(rows)),
            "Concepts": rows["concepts"].str.replace(";", ", ").replace("", None),
            "Date": rows["time"],
        }
    )
    if scale.levels:
        table["Level"] = scale.value(rows["score"]).round(1)
        table["Classmates’ level"] = scale.value(rows["typical"]).round(1)
    else:
        gained = (rows["score"] * rows["points"]).round(2)
        written = gained.map("{:g}".format) + rows["points"].map(" of {:g}".format)
        table["Marks"] = written.where(gained.notna())
        table["Score"], table["Classmates"] = rows["score"], rows["typical"]
    return table.dropna(axis=1, how="all")
