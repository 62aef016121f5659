"""The page follows edits, fits narrow windows, keeps its token and has no dead ends."""

import pytest
from playwright.sync_api import Page, expect
from sandbox import FILES, Sandbox
from test_graph import centre, names, open_symbol


def test_an_edit_its_undoing_and_a_moved_caller_are_followed(page: Page, sandbox: Sandbox) -> None:
    open_symbol(page, sandbox, "draw")
    sandbox.write("pen.cc", FILES["pen.cc"].replace("puts(", "flush(); puts("))
    expect(names(page, "callees")).to_have_text(["ink", "flush", "puts"])
    sandbox.write("pen.cc", FILES["pen.cc"])
    expect(names(page, "callees")).to_have_text(["ink", "puts"])
    (sandbox.root / "main.cc").rename(sandbox.root / "start.cc")
    expect(page.locator("#callers")).to_contain_text("start.cc")


def test_an_unloaded_project_is_followed_too(page: Page, sandbox: Sandbox) -> None:
    open_symbol(page, sandbox, "draw")
    sandbox.cgctl("cache", "clear")
    sandbox.write("more.cc", '#include "pen.h"\nvoid later() { draw(4); }\n')
    expect(page.locator("#callers")).to_contain_text("later")


def test_the_cache_panel_shows_a_new_graph(page: Page, sandbox: Sandbox) -> None:
    page.goto(sandbox.address())
    expect(page.locator("#cache")).to_contain_text("No graph is stored yet")
    sandbox.store_graph("draw")
    expect(page.locator("#cache")).to_contain_text("Largest graphs")


@pytest.mark.parametrize("width", [960, 400])
def test_a_narrow_window_shows_names_and_callees(page: Page, sandbox: Sandbox, width: int) -> None:
    scope = "a_namespace_with_a_long_name::and_another_as_long_as_that::and_a_third_one"
    sandbox.write("deep/er/and/deeper/still.cc", f"void ink();\nnamespace {scope} {{ void compact() {{ ink(); }} }}\n")
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(sandbox.address())
    page.get_by_role("combobox", name="Search symbols").fill("compact")
    expect(page.locator("#matches .own")).to_be_in_viewport(ratio=1)
    page.locator("#matches .own").click()
    expect(names(page, "callees")).to_be_in_viewport(ratio=1)


def test_a_wrong_token_in_another_tab_spoils_nothing(page: Page, sandbox: Sandbox) -> None:
    open_symbol(page, sandbox, "draw")
    other = page.context.new_page()
    other.goto(sandbox.address().split("#")[0] + "#token=wrong")
    expect(other.locator("#overview")).to_be_visible()
    page.reload()
    expect(centre(page)).to_have_text("draw")


def test_the_address_that_a_browser_is_given_works_once(page: Page, sandbox: Sandbox) -> None:
    address = sandbox.browser_address()
    assert sandbox.address().split("=")[1] not in address
    page.goto(address)
    expect(page.locator("#overview")).to_be_visible()
    page.evaluate("localStorage.clear()")
    other = page.context.new_page()
    other.goto(address)
    expect(other.locator("#locked")).to_be_visible()


def test_new_parameters_keep_the_function_open(page: Page, sandbox: Sandbox) -> None:
    open_symbol(page, sandbox, "draw")
    for path in ("pen.cc", "pen.h"):
        sandbox.write(path, FILES[path].replace("int width", "long width, int depth"))
    expect(page.locator("#source")).to_contain_text("int depth")


def test_a_caller_at_the_top_of_a_file_opens(page: Page, sandbox: Sandbox) -> None:
    sandbox.write("run.py", "def launch(): pass\n\nlaunch()\n")
    open_symbol(page, sandbox, "launch")
    names(page, "callers").click()
    expect(centre(page)).to_have_text("run.py")
    expect(page.locator(".origin")).to_have_text("launch()")


def test_back_restores_the_filter_the_scroll_and_the_focus(page: Page, sandbox: Sandbox) -> None:
    sandbox.write("many.cc", "void ink();\n" + "".join(f"void user{it}() {{ ink(); }}\n" for it in range(60)))
    open_symbol(page, sandbox, "ink")
    page.get_by_label("Filter callers").fill("user")
    last = page.locator("#callers .node", has_text="user59")
    last.click()
    expect(centre(page)).to_have_text("user59")
    page.go_back()
    expect(page.get_by_label("Filter callers")).to_have_value("user")
    expect(last).to_be_focused()
    expect(last).to_be_in_viewport()


def test_a_daemon_that_hangs_is_not_shown_as_well(page: Page, sandbox: Sandbox) -> None:
    open_symbol(page, sandbox, "draw")
    page.route("**/page/overview", lambda _: None)
    expect(page.locator("#daemon")).to_contain_class("offline")


def test_hidden_callers_are_said_to_be_hidden(page: Page, sandbox: Sandbox) -> None:
    sandbox.write("nib_test.cc", "void nib() {}\nvoid probe() { nib(); }\n")
    open_symbol(page, sandbox, "nib")
    page.get_by_label("Hide callers in tests").check()
    expect(page.locator("#callers")).to_contain_text("those in tests are hidden")
