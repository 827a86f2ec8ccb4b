"""The school server: Chromium, through nginx over HTTPS, against a real OpenID Connect provider."""

import os
import re
import subprocess
from typing import NamedTuple

import pytest
from browsing import settle, visit
from builders import change_named
from playwright.sync_api import expect
from proxying import NGINX, nginx
from staffing import SET_1, SET_2, filling

from benchmarks.provider import PROVIDER, claims_of, provider, school_server
from benchmarks.serving import MASTERYMAP, free_port, status
from kt_core.school import School
from kt_core.school.info import Action

TEACHERS = ("ann", "bob", "cat", "dan")
PEOPLE = [
    *map(claims_of, ("head", "new", "stranger", *TEACHERS)),
    claims_of("impostor", email="eve@school.example", email_verified=False),
]
SIGN_IN = "Sign in with your school account"

pytestmark = pytest.mark.slow


class Site(NamedTuple):
    url: str
    port: int
    school: School
    users: dict[str, int]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Ann and Cat teach 9M1, and Bob and Dan 9M2. Nobody has signed in yet."""
    if not (NGINX and PROVIDER):
        assert not os.environ.get("CI"), "CI needs nginx and the provider"
        pytest.skip("needs nginx, and oidc-provider-mock on PATH or named in OIDC_PROVIDER")
    folder, public = tmp_path_factory.mktemp("school"), free_port()
    school, url = School(folder=folder / "data"), f"https://localhost:{public}"
    sets = [change_named(school, n, "", filling(t)) for n, t in (("9M1", SET_1), ("9M2", SET_2))]
    school.invite(*(f"{name}@school.example" for name in (*TEACHERS, "eve")))
    for account, class_id in zip(school.accounts(), sets * 2, strict=False):
        school.change_account(account, account._replace(classes=frozenset([class_id])))
    users = {account.email.partition("@")[0]: account.id for account in school.accounts()}
    with (
        provider(folder, PEOPLE) as metadata,
        school_server(folder, url, metadata) as (port, _),
        nginx(folder, public, port),
    ):
        yield Site(url, port, school, users)
    assert "Traceback" not in (folder / "server.log").read_text()


@pytest.fixture
def sign_in(page, site):
    """Gives a tab in a browser of the person's own."""

    def as_person(name):
        context = page.context.browser.new_context(
            ignore_https_errors=True, viewport=page.viewport_size
        )
        (tab := context.new_page()).goto(site.url)
        button(tab, SIGN_IN).click()
        tab.locator(f"button[name=sub][value={name}]").click()
        expect(button(tab, "Sign out")).to_be_visible()
        settle(tab)
        return tab

    return as_person


def button(tab, name):
    return tab.get_by_role("button", name=name, exact=True).first


def main(tab):
    return tab.get_by_test_id("stMain")


def choose(tab, label, option):
    tab.get_by_role("combobox", name=label).click()
    tab.get_by_role("option", name=option).click()
    tab.keyboard.press("Escape")
    settle(tab)


def without_the_watcher(tab):
    """So that only a click can tell the tab that its sign-in has ended."""
    tab.route("**/projector", lambda route: route.abort())
    return tab


def test_a_stranger_and_an_unverified_address_get_nothing(sign_in, site):
    for name, words in (("stranger", "has no invitation"), ("impostor", "does not vouch")):
        tab = sign_in(name)
        tab.goto(f"{site.url}/student")
        expect(main(tab)).to_contain_text(words)
        expect(tab.locator("body")).not_to_contain_text(re.compile("9M|Quill|Heatmap"))
        assert tab.request.get(f"{site.url}/projector").status == 403
    assert not School(site.users["eve"], site.school.path.parent).account().joined


def test_the_first_administrator_invites_a_teacher_and_later_removes_them(sign_in, site, tmp_path):
    head = sign_in("head")
    head.goto(f"{site.url}/people")
    head.get_by_role("textbox", name="Email addresses").fill("N. Ew <New@school.example>")
    button(head, "Invite").click()
    expect(head.get_by_text("Invited new@")).to_be_visible()
    choose(head, "Person", "new@school.example")
    choose(head, "Teaches", "9M2")
    button(head, "Save").click()
    expect(head.get_by_text("Saved what")).to_be_visible()

    new = sign_in("new")
    visit(new, "Heatmap")
    expect(main(new)).to_contain_text("Esme Birch")
    new.goto(f"{site.url}/people")
    settle(new)
    expect(new.locator("body")).not_to_contain_text(re.compile("9M1|Quill|ann@"))

    laptop = School(folder=tmp_path)
    club = change_named(laptop, "Club", "", filling("Name,Chess /4\nIvo Lark,1\nJo Reed,4"))
    (backup := tmp_path / "club.masterymap").write_bytes(laptop.backup(club))
    new.goto(f"{site.url}/upload")
    new.get_by_text("from a backup").click()
    new.locator("input[type=file][accept*=masterymap]").set_input_files(backup)
    button(new, "Restore").click()
    expect(new.get_by_role("heading", name="This week")).to_be_visible()
    visit(new, "Heatmap")
    expect(main(new)).to_contain_text("Ivo Lark")

    head.get_by_text("Remove this person").click()
    button(head, "Remove").click()
    expect(button(new, SIGN_IN)).to_be_visible()


def test_a_download_and_projector_mode_are_one_teachers_own(sign_in, site):
    ann, cat = sign_in("ann"), sign_in("cat")
    assert all(cookie["secure"] for cookie in ann.context.cookies(site.url))
    assert not [c for c in ann.context.cookies() if c["name"].startswith("_streamlit_user")]
    with ann.expect_download() as download:
        ann.get_by_test_id("stDownloadButton").get_by_role("button").first.click()
    address = download.value.url
    assert download.value.path().stat().st_size
    assert [tab.request.get(address).status for tab in (ann, cat)] == [200, 403]
    assert status(site.port, address.removeprefix(site.url)) == 403
    (entry,) = site.school.log(1)
    assert (entry.email, entry.action) == ("ann@school.example", Action.EXPORTED)

    for tab in (ann, cat):
        visit(tab, "Heatmap")
        expect(main(tab)).to_contain_text("Ada Quill")
    ann.get_by_text("Projector mode").click()
    expect(main(ann)).not_to_contain_text("Ada Quill")
    cat.reload()
    expect(main(cat)).to_contain_text("Ada Quill")


def test_signing_out_reaches_every_tab_and_saved_cookies_are_useless(sign_in, site):
    first = sign_in("bob")
    saved = first.context.cookies()
    watched, clicked = first.context.new_page(), without_the_watcher(first.context.new_page())
    for tab in (watched, clicked):
        tab.goto(f"{site.url}/heatmap")
        expect(main(tab)).to_contain_text("Esme Birch")
    button(first, "Sign out").click()
    button(first, "End session").click()
    clicked.get_by_text("Projector mode").click()
    for tab in (first, watched, clicked):
        expect(button(tab, SIGN_IN)).to_be_visible()
        expect(tab.locator("body")).not_to_contain_text(re.compile("Birch|9M2"))
    assert not School(site.users["bob"], site.school.path.parent).projector()
    first.context.add_cookies(saved)
    first.goto(f"{site.url}/heatmap")
    expect(button(first, SIGN_IN)).to_be_visible()


def test_a_removed_teachers_next_click_shows_nothing(sign_in, site):
    dan = without_the_watcher(sign_in("dan"))
    site.school.remove_account(site.users["dan"])
    visit(dan, "Heatmap")
    expect(button(dan, SIGN_IN)).to_be_visible()
    expect(dan.locator("body")).not_to_contain_text(re.compile("Birch|9M2"))


def test_the_running_server_is_healthy_and_its_backup_restores(site, tmp_path):
    assert status(site.port, "/health") == 200
    assert status(site.port, "/health", host="elsewhere.example") == 400
    config, copy = site.school.path.parents[1] / "school.toml", tmp_path / "copy.sqlite"
    subprocess.run([*MASTERYMAP, "backup", "--config", config, "--out", copy], check=True)
    (restored := School(folder=tmp_path / "new")).restore_store(copy)
    assert restored.accounts() == site.school.accounts()
    assert restored.records(1).marks.equals(site.school.records(1).marks)
