"""The symbol search, the call graph and the source beside it."""

import re

from playwright.sync_api import Locator, Page, expect
from sandbox import FILES, Sandbox


def open_symbol(page: Page, sandbox: Sandbox, name: str) -> None:
    page.goto(sandbox.address())
    page.get_by_role("combobox", name="Search symbols").fill(name)
    page.get_by_role("listbox").get_by_role("option").first.click()
    expect(centre(page)).to_have_text(name)


def centre(page: Page) -> Locator:
    return page.locator("#centre h1")


def names(page: Page, side: str) -> Locator:
    return page.locator(f"#{side} .name")


def test_one_clicks_through_callers_callees_and_source(page: Page, sandbox: Sandbox) -> None:
    open_symbol(page, sandbox, "draw")
    expect(names(page, "callers")).to_have_text(["main", "stroke", "check"])
    expect(names(page, "callees")).to_have_text(["ink", "puts"])
    expect(page.locator("#callees .times")).to_have_text("×2")
    expect(page.locator("#edges .edge")).to_have_count(5)
    expect(page.locator(".code > div")).to_have_text(FILES["pen.cc"].splitlines()[2:7])

    names(page, "callers").first.click()
    expect(centre(page)).to_have_text("main")
    expect(page.locator(".origin")).to_have_text("draw(2);")
    expect(page.locator("#callers")).to_contain_text("No callers found (syntactic)")

    page.locator("#source").get_by_role("link", name="stroke").click()
    expect(centre(page)).to_have_text("stroke")
    page.go_back()
    expect(centre(page)).to_have_text("main")
    page.reload()
    expect(centre(page)).to_have_text("main")


def test_a_guessed_edge_is_dashed_and_says_so(page: Page, sandbox: Sandbox) -> None:
    open_symbol(page, sandbox, "stroke")
    expect(page.locator("#callers .node")).to_have_text([re.compile("^main"), re.compile("^sketch.*guess$")])
    expect(page.locator("#edges .guessed .line")).to_have_css("stroke-dasharray", "5px, 4px")
    expect(page.locator("#edges .precise .line").first).to_have_css("stroke-dasharray", "none")


def test_only_the_call_is_a_link_among_namesakes(page: Page, sandbox: Sandbox) -> None:
    sandbox.write(
        "paint.py", 'def mix(): ...\ndef paint():\n    """mix\n    mix()"""\n    print(mix(), mix=1)  # mix()\n'
    )
    open_symbol(page, sandbox, "paint")
    expect(page.locator("#source a")).to_have_text(["mix"])
    expect(page.locator("#source .string")).to_have_text(['"""mix', 'mix()"""'])
    expect(page.locator("#source .comment")).to_have_text("# mix()")


def test_the_keyboard_is_enough(page: Page, sandbox: Sandbox) -> None:
    page.goto(sandbox.address())
    expect(page.get_by_role("combobox", name="Search symbols")).to_be_enabled()
    page.keyboard.press("/")
    page.keyboard.type("draw\n")
    expect(page.locator("#centre")).to_be_focused()
    expect(names(page, "callers")).to_have_count(3)

    page.keyboard.press("ArrowRight")
    expect(page.locator(".marked")).to_have_text(["ink();", "ink();"])
    for key in ["ArrowLeft", "ArrowLeft", "End", "ArrowUp", "Enter"]:
        page.keyboard.press(key)
    expect(centre(page)).to_have_text("stroke")
    expect(page.locator("#centre")).to_be_focused()


def test_thousands_of_callers_scroll_filter_and_come_in_parts(page: Page, sandbox: Sandbox) -> None:
    callers = "".join(f"void user{index:03}() {{ {'ink(); ' * 5}}}\n" for index in range(500))
    sandbox.write("users.cc", f'#include "pen.h"\n{callers}')
    open_symbol(page, sandbox, "ink")
    expect(page.locator("#callers .note")).to_contain_text("The first 2,000 of 2,502 sites")
    page.get_by_role("button", name="Show more").click()
    expect(names(page, "callers")).to_have_count(501)
    expect(centre(page)).to_be_in_viewport()
    assert 0 < page.locator("#edges .edge").count() < 20

    page.get_by_label("Filter callers").fill("user49")
    expect(names(page, "callers")).to_have_text([f"user49{digit}" for digit in range(10)])
    page.get_by_label("Filter callers").fill("nobody")
    expect(page.locator("#callers .note")).to_have_text("No caller matches")
    expect(page.locator("#edges .edge")).to_have_count(0)


def test_callers_in_tests_can_be_hidden(page: Page, sandbox: Sandbox) -> None:
    open_symbol(page, sandbox, "draw")
    page.get_by_label("Hide callers in tests").check()
    expect(names(page, "callers")).to_have_text(["main", "stroke"])


def test_the_graph_follows_an_edit(page: Page, sandbox: Sandbox) -> None:
    open_symbol(page, sandbox, "ink")
    expect(names(page, "callers")).to_have_text(["draw"])
    sandbox.write("refill.cc", '#include "pen.h"\nvoid refill() { ink(); }\n')
    expect(names(page, "callers")).to_have_text(["draw", "refill"])

    names(page, "callers").last.click()
    expect(centre(page)).to_have_text("refill")
    sandbox.write("refill.cc", "")
    expect(page.locator("#symbol-message")).to_contain_text("no symbol `refill@")


def test_names_and_source_stay_text(page: Page, sandbox: Sandbox) -> None:
    markup = "<img src=x onerror=alert(1)>"
    line = f'void shady() {{ puts("</div>{markup}&amp;"); }} // \u202e\x1b'
    sandbox.write(f"{markup}.cc", line + "\n")
    open_symbol(page, sandbox, "shady")
    expect(page.locator("#source-title")).to_have_text(f"{markup}.cc")
    expect(page.locator("#source")).to_have_text(line[:-2] + r"\u{202e}\u{1b}")
    expect(page.locator("main img")).to_have_count(0)


def test_what_has_nothing_to_show_says_so(page: Page, sandbox: Sandbox) -> None:
    open_symbol(page, sandbox, "colour")
    expect(page.locator("#callees")).to_contain_text("Only a function has calls of its own")
    page.get_by_role("combobox", name="Search symbols").fill("zzzz")
    expect(page.locator("#search-note")).to_contain_text("No symbol matches")


def test_the_colours_follow_the_system(page: Page, sandbox: Sandbox) -> None:
    open_symbol(page, sandbox, "draw")
    expect(page.locator("body")).to_have_css("background-color", "rgb(244, 245, 248)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(13, 15, 20)")


def test_callers_say_what_is_not_ruled_out(page: Page, sandbox: Sandbox) -> None:
    sandbox.write("lone.c", "void lonely(void) {}\n")
    sandbox.write("parse.y", "e: { lonely(); }\n")
    open_symbol(page, sandbox, "lonely")
    expect(page.locator("#callers")).to_contain_text("Not ruled out: 1")
    expect(page.locator("#callers")).to_contain_text("parse.y:1 unread")
