"""The token, the projects, the logs and the Function Graph Cache panel."""

import re
import sys

import pytest
from playwright.sync_api import Locator, Page, Route, expect
from sandbox import Sandbox


def figure(within: Locator, name: str) -> Locator:
    return within.locator(f"dt:text-is('{name}') + dd")


def button(page: Page, name: str) -> Locator:
    return page.get_by_role("button", name=name, exact=True)


@pytest.fixture
def cache(page: Page, sandbox: Sandbox) -> Locator:
    """The panel, with one graph of three edges stored."""
    sandbox.store_graph("draw")
    page.goto(sandbox.address())
    panel = page.get_by_role("region", name="Function Graph Cache")
    expect(figure(panel, "Graphs")).to_have_text("1")
    return panel


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no xdg-open")
def test_ui_hands_the_address_to_a_browser(sandbox: Sandbox) -> None:
    address = sandbox.cgctl("ui").strip()  # With no browser to start, it still succeeds.
    assert sandbox.browser_address().split("#")[0] == address.split("#")[0]


def test_the_token_leaves_the_address_and_outlasts_a_reload(page: Page, sandbox: Sandbox) -> None:
    page.goto(sandbox.address())
    expect(page.get_by_role("heading", name="easel")).to_be_visible()
    assert "token" not in page.url
    page.reload()
    expect(page.get_by_role("heading", name="easel")).to_be_visible()


@pytest.mark.parametrize("fragment", ["", "#token=wrong", "#token=%E2%80%A6"])
def test_without_its_token_the_page_says_how_to_get_it(page: Page, sandbox: Sandbox, fragment: str) -> None:
    address = sandbox.address()
    page.goto(address.partition("#")[0] + fragment)
    expect(page.get_by_role("heading", name="This page needs its token")).to_be_visible()
    assert "easel" not in page.content()
    page.goto(address)
    expect(page.get_by_role("heading", name="easel")).to_be_visible()


def test_projects_skipped_files_and_logs_are_live(page: Page, sandbox: Sandbox) -> None:
    sandbox.write("<b>blob.c", "\0")
    page.goto(sandbox.address())
    projects = page.get_by_role("region", name="Projects")
    expect(figure(projects, "Files")).to_have_text("4")
    projects.get_by_text("1 skipped file").click()
    expect(page.get_by_role("region", name="Recent logs")).to_contain_text("serving the page")

    sandbox.write("more.c", "int more;")
    expect(figure(projects, "Files")).to_have_text("5")
    expect(projects.get_by_role("row")).to_have_text(re.compile("<b>blob.c.*binary"))

    sandbox.write("../other/other.c", "int other;")
    sandbox.cgctl("-C", "../other", "index")
    expect(projects.get_by_role("heading", level=3)).to_have_text(["easel", "other"])
    page.get_by_role("combobox", name="Project").select_option(label="other")
    expect(figure(page.locator("#cache"), "Parsed files")).to_have_text("1")


def test_indexing_shows_its_progress(page: Page, sandbox: Sandbox) -> None:
    def hold_midway(route: Route) -> None:
        answer = route.fetch().json()
        assert answer["projects"][0]["progress"].keys() == {"phase", "done", "total"}
        answer["projects"][0].update(state="indexing", progress={"phase": "parsing", "done": 300, "total": 1200})
        route.fulfill(json=answer)

    page.route("**/page/overview", hold_midway)
    page.goto(sandbox.address())
    expect(page.get_by_text("parsing, 300 of 1,200 files")).to_be_visible()
    expect(page.get_by_role("progressbar")).to_have_js_property("position", 0.25)
    page.unroute_all(behavior="wait")
    expect(page.get_by_role("progressbar")).to_have_count(0)


def test_a_project_that_cannot_load_says_why(page: Page, sandbox: Sandbox) -> None:
    sandbox.write(".cgd.toml", "exclud = []\n")
    page.goto(sandbox.address())
    expect(page.locator(".project")).to_contain_text(re.compile("failed.*exclud"))
    page.get_by_role("combobox", name="Search symbols").fill("draw")
    expect(page.locator("#search-note")).to_contain_text("exclud")


def test_a_stopped_daemon_is_announced(page: Page, sandbox: Sandbox) -> None:
    page.goto(sandbox.address())
    expect(page.get_by_role("heading", name="easel")).to_be_visible()
    sandbox.cgctl("stop")
    expect(page.get_by_role("alert")).to_contain_text("The daemon does not answer")


def test_the_panel_shows_versions_and_leads_to_a_graph(page: Page, sandbox: Sandbox, cache: Locator) -> None:
    version = sandbox.stats()["parserVersions"][0]["version"]
    expect(figure(cache, "Edges")).to_have_text("3")
    expect(cache.get_by_role("row", name="Parser")).to_contain_text(f"{version} current")
    cache.get_by_role("link", name="draw").click()
    expect(page.locator("#centre h1")).to_have_text("draw")


def test_prune_needs_a_dry_run_of_the_same_inputs(page: Page, cache: Locator) -> None:
    expect(cache.get_by_label("Keep current versions")).to_be_checked()
    for label in ["Keep parser versions", "Keep resolver versions", "Keep current versions"]:
        expect(button(page, "Prune")).to_be_disabled()
        button(page, "Dry run").click()
        expect(button(page, "Prune")).to_be_enabled()
        expect(cache.get_by_role("status")).to_have_text("Would remove nothing.")
        cache.get_by_label(label).press("Space")
    expect(button(page, "Prune")).to_be_disabled()


def test_a_refused_dry_run_enables_nothing(page: Page, cache: Locator) -> None:
    cache.get_by_label("Keep current versions").uncheck()
    button(page, "Dry run").click()
    expect(cache.get_by_role("status")).to_contain_text("needs something to keep")
    expect(button(page, "Prune")).to_be_disabled()


def test_a_dry_run_overtaken_by_an_edit_enables_nothing(page: Page, cache: Locator) -> None:
    def edit_first(route: Route) -> None:
        cache.get_by_label("Keep parser versions").fill("late")
        route.continue_()

    page.route("**/management/command", edit_first, times=1)
    # The panel asks for the statistics once it has dealt with a dry run.
    with page.expect_request(lambda request: "cache_stats" in (request.post_data or "")):
        button(page, "Dry run").click()
    expect(button(page, "Prune")).to_be_disabled()


def test_prune_removes_what_the_dry_run_counted(page: Page, sandbox: Sandbox, cache: Locator) -> None:
    cache.get_by_label("Keep current versions").uncheck()
    cache.get_by_label("Keep resolver versions").fill("one, two")
    cache.get_by_label("Keep resolver versions").press("Enter")
    expect(cache.get_by_role("status")).to_have_text("Would remove 1 graph, 3 edges and 0 parsed files.")
    assert sandbox.stats()["graphResults"] == 1

    button(page, "Prune").click()
    expect(cache.get_by_role("status")).to_have_text("Removed 1 graph, 3 edges and 0 parsed files.")
    expect(cache).to_contain_text("No graph is stored yet")
    expect(button(page, "Prune")).to_be_disabled()
    assert sandbox.stats()["graphResults"] == 0


def test_prune_removes_no_more_than_the_dry_run_said(page: Page, sandbox: Sandbox, cache: Locator) -> None:
    cache.get_by_label("Keep current versions").uncheck()
    cache.get_by_label("Keep resolver versions").fill("other")
    button(page, "Dry run").click()
    expect(button(page, "Prune")).to_be_enabled()
    sandbox.store_graph("main")
    button(page, "Prune").click()
    expect(cache.get_by_role("status")).to_contain_text("The cache has changed. Would remove 2 graphs")
    assert sandbox.stats()["graphResults"] == 2
