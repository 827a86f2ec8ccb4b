"""What the Add marks page asks about a file, and that it saves nothing until it has the answers."""

from driving import click, labelled, start, stored, words
from spreadsheets import DEPARTMENT, paper, workbook

from dashboard.views import caches
from kt_core.school import School, uploading


def upload(*files):
    sent = [(name, data if isinstance(data, bytes) else data.encode(), "") for name, data in files]
    app = start("upload").file_uploader[0].set_value(sent).run()
    assert not app.exception
    return app


def can_save(app):
    assert not app.exception
    return any(button.label.startswith("Save") for button in app.button)


def table(app, column):
    return next(one.value for one in app.dataframe if column in one.value)


def saved(app):
    click(app, "Save")
    return {info.name: School().records(info.id).answers() for info in School().classes()}


def test_every_column_is_shown_and_unexplained_ones_are_asked_about_once():
    text = "Name,Rivers /10,Siblings,Total\nAnn,7,2,7\nBo,4,0,4"
    app = upload(("7A.csv", text))
    assert table(app, "Holds").iloc[:, :3].fillna("").to_numpy().tolist() == [
        ["Siblings", "", "2 · 0"],
        ["Name", "Name", "Ann · Bo"],
        ["Rivers /10", "Mark", "7 · 4"],
        ["Total", "Total (left out)", "7 · 4"],
    ]
    assert not can_save(app)
    assert saved(click(app, "Leave them out"))["7A"]["score"].tolist() == [0.7, 0.4]
    assert can_save(upload(("again.csv", text)))


def test_one_upload_saves_every_class_and_one_undo_takes_it_back():
    app = upload(("test.xlsx", workbook(DEPARTMENT)))
    assert "Found two classes" in words(app)
    assert "New classes: 9A (3 students), 9B (3 students)." in words(app)
    assert {name: len(marks) for name, marks in saved(app).items()} == {"9A": 6, "9B": 4}
    assert len({info.course for info in School().classes()}) == 1
    assert "Nothing new" in words(upload(("copy.xlsx", workbook(DEPARTMENT))))
    click(start(), "Undo upload")
    assert not School().classes()


def test_a_class_can_be_left_out_and_classes_can_be_saved_together():
    app = upload(("test.xlsx", workbook(DEPARTMENT)))
    labelled(app.checkbox, "Save them together").check().run()
    assert not can_save(app)
    labelled(app.text_input, "Name of the class").set_value("Year 9").run()
    assert "9B (3 students, as Year 9)" in words(app)
    labelled(app.checkbox, "Save them together").uncheck().run()
    labelled(app.multiselect, "Classes to save").set_value(["9B"]).run()
    assert list(saved(app)) == ["9B"]


def test_a_move_is_offered_and_may_be_declined():
    saved(upload(("test.xlsx", workbook(DEPARTMENT))))
    later = paper("9B", "1051,Chen,Li,2,2,4", "1053,Wood,Ruby,1,0,1", "1041,Ali,Kai,0,1,1")
    later = workbook({"9B": later.replace("Ratio test", "Check").replace("12-11", "12-18")})
    app = upload(("check.xlsx", later))
    assert labelled(app.selectbox, "Add to").value == "9B"
    assert "1 move" in words(app)
    labelled(app.checkbox, "Kai Ali has moved from 9A to 9B").uncheck().run()
    assert {name: len(marks) for name, marks in saved(app).items()} == {"9A": 8, "9B": 8}


def test_a_name_that_is_new_can_be_given_to_any_classmate_who_is_left():
    stored("Name,Quiz 1\nAnn Lee,1\nRobert Roy,0\nCy Fox,1\nDi Poe,1")
    app = upload(("b.csv", "Name,Quiz 2\nAnn Lee,1\nBob,1\nDi Poe,0"))
    who = labelled(app.selectbox, "Bob is")
    assert (who.options, who.value) == (["Robert Roy", "Cy Fox", "Someone new"], 0)
    who.set_value(2).run()
    assert saved(app)["7B"].groupby("name").size()["Robert Roy"] == 2


def test_new_work_is_on_offer_though_its_title_and_marks_are_as_saved():
    stored(text := "Name,Exit ticket /5\nAnn Lee,5\nBo Roy,3")
    app = upload(("b.csv", text))
    labelled(app.multiselect, "The class already has").set_value(["Exit ticket"]).run()
    assert saved(app)["7B"]["assessment"].nunique() == 2


def test_a_file_that_cannot_be_read_at_first_does_not_fall_to_the_open_class():
    stored("Name,Quiz\nAnn Lee,1")
    app = upload(("essays.csv", "Name,Essay\nBo Roy,A\nCy Fox,C"))
    assert set(saved(app)) == {"7B", "essays"}


def test_two_name_columns_can_be_mapped_and_are_remembered_as_the_work_changes():
    text = "Clan,Called,Room,{} /10\nLee,Ann,12,5\nRoy,Bo,12,8"
    app = upload(("7A.csv", text.format("Angles")))
    labelled(app.toggle, "Choose the columns").set_value(True).run()
    labelled(app.selectbox, "Or their first").set_value("Called").run()
    labelled(app.selectbox, "And last").set_value("Clan").run()
    labelled(app.multiselect, "Columns to leave").set_value(["Room"]).run()
    saved(app)
    marks = saved(upload(("more.csv", text.format("Nets"))))["7A"]
    assert marks.groupby("name")["item"].agg(list).to_dict() == {
        "Ann Lee": ["Angles", "Nets"],
        "Bo Roy": ["Angles", "Nets"],
    }


def test_a_scale_is_remembered_but_not_for_a_letter_among_numbers():
    saved(upload(("7A.csv", "Name,Essay\nAnn Lee,A\nBo Roy,C")))
    assert School().word_shares() == {"a": 0.95, "c": 0.75}
    School().remember_word_shares({"C": 0.5})
    app = upload(("b.csv", "Name,Essay 2,Test /20\nAnn Lee,C,A\nBo Roy,C,7"))
    assert table(app, "Word").fillna(0).to_numpy().tolist() == [["A", 0], ["C", 50]]


def test_a_click_repeats_no_import_until_an_erasure_drops_what_was_kept(monkeypatch):
    stored("Name,Quiz /10\nAnn Lee,4\nBo Roy,5")
    calls, real = [], uploading.import_gradebook
    monkeypatch.setattr(uploading, "import_gradebook", lambda *a: calls.append(1) or real(*a))
    app = upload(("b.csv", "Name,Quiz /10\nAnn Lee,6\nBo Roy,5")).run()
    assert len(calls) == 1
    labelled(app.radio, "1 mark").set_value("They are resits").run().run()
    assert len(calls) == 2
    caches.clear()
    saved(app.run())
    assert len(calls) == 3


def test_nothing_is_saved_unseen_when_another_window_changes_what_a_file_would_do():
    stored("Name,Quiz /10\nAnn Lee,4")
    app = upload(("b.csv", "Name,Test /10\nAnn Lee,6"))
    stored("Name,Test /10\nAnn Lee,9")
    assert saved(app)["7B"]["score"].tolist() == [0.4, 0.9]
    assert "Check the preview again" in words(app)


def test_group_labels_are_saved_once_they_are_chosen_and_from_then_on():
    text = "Name,PP,EAL,Quiz {} /5\nAnn Lee,Y,N,3\nBo Roy,N,Y,4"
    app = upload(("7A.csv", text.format(1)))
    saved(labelled(app.multiselect, "Group labels").set_value(["PP"]).run())
    saved(upload(("more.csv", text.format(2) + "\nCy Fox,Y,Y,1")))
    labels = School().records(School().classes()[0].id).labels
    assert labels.to_numpy().tolist() == [[1, "PP", "Y"], [2, "PP", "N"], [3, "PP", "Y"]]


def test_a_far_date_must_be_answered():
    app = upload(("7A.csv", "Name,Q1,Q2,Q3\nDate,2026-09-07,2062-09-14,2026-09-21\nAnn,1,0,1"))
    assert "cell C2" in words(app)
    assert not can_save(app)
    app = labelled(app.radio, "Is that date right").set_value("correct").run()
    assert set(saved(app)["7A"]["time"].dt.year) == {2026}


def test_the_encoding_can_be_changed():
    app = upload(("7A.csv", "Name,Quiz\nŁukasz Lee,1".encode("cp1250")))
    app = labelled(app.selectbox, "Encoding").set_value("cp1250").run()
    assert saved(app)["7A"]["name"].tolist() == ["Łukasz Lee"]


def test_a_letter_among_numbers_is_no_mark_until_the_teacher_says():
    app = upload(("7A.csv", "Name,Test /20,Essay\nAnn,17,B\nBo,A,C\nCy,E,C"))
    assert table(app, "Word").dropna()["Word"].tolist() == ["B", "C"]
    assert saved(app)["7A"]["item"].value_counts().to_dict() == {"Essay": 3, "Test": 1}


def test_a_table_of_tags_goes_with_its_matrix():
    app = upload(("tags.csv", "item,skill\nq1,Add\nq2,Halve"), ("m.csv", "q1,q2\n1,0\n0,1"))
    assert set(saved(app)["m"]["concepts"]) == {"Add", "Halve"}
