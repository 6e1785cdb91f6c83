"""The replay page, in headless Chromium."""

import json
import re
import time

import pytest
from browser import DAMAGED, PHONES
from commands import run
from playwright.sync_api import expect

import logic_puzzles as lp
from logic_puzzles.analysis.stepper import PlanStepper

CLIMB = "state hp: int = 40\nstate x: 0..9 = 0\nmove go: x += 1; hp += x % 2\ngoal x == 9"
# The different places that the buttons take over the first steps.
LAYOUTS = """() => {
  const layouts = new Set(), buttons = [...document.querySelectorAll("#controls button")];
  for (let step = 0; step < 15; step++) {
    layouts.add(JSON.stringify(buttons.map((button) => button.getBoundingClientRect())));
    document.getElementById("next").click();
  }
  return [...layouts];
}"""


def data_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


@pytest.fixture(scope="module")
def crossings():
    return lp.solve(lp.load("missionaries"), all=True)


def test_stepping_playing_and_choosing(visit, tmp_path):
    run("solve", "missionaries", "--all", "--html", f"{tmp_path}/page.html")
    page = visit()
    far_bank, counter = page.locator('[data-group="far bank"]'), page.locator("#counter")
    assert (far_bank.count(), page.locator("#which option").count()) == (0, 4)
    assert page.locator("#graph circle").count() == 15
    page.keyboard.press("End")
    assert sorted(each.get_attribute("data-text") for each in far_bank.all()) == list("CCCMMM")
    assert page.locator("#graph .goal.here").count() == 1
    page.click("#previous")
    expect(counter).to_have_text("10 / 11")
    page.locator("#slider").fill("3")
    page.keyboard.press(" ")
    expect(page.locator("#play")).to_have_class("playing")
    expect(counter).not_to_have_text("3 / 11")
    page.keyboard.press(" ")
    expect(page.locator("#play")).not_to_have_class("playing")
    page.select_option("#which", index=3)
    page.click("#next")
    expect(page.locator("#caption")).to_have_text("cross(1, 1)")


def test_the_keys_drive_the_player_while_the_menu_has_the_focus(visit, crossings):
    page = visit(crossings)
    page.focus("#which")
    page.keyboard.press("ArrowDown")
    for key, step in ("ArrowRight", 1), ("End", 11), ("ArrowLeft", 10), ("Home", 0):
        page.keyboard.press(key)
        assert page.inner_text("#counter") == f"{step} / 11"
        assert page.input_value("#which").startswith("Solution 2")
    page.keyboard.press(" ")
    expect(page.get_by_role("button", name="Pause", exact=True)).to_be_visible()


def test_going_back_returns_to_the_same_solution_and_step(visit, crossings, tmp_path):
    page = visit(crossings)
    page.select_option("#which", index=3)
    page.click("#next")
    (other := tmp_path / "other.html").write_text("<p>Another page")
    page.goto(other.as_uri())
    page.go_back()
    expect(page.locator("#counter")).to_have_text("1 / 11")
    assert page.input_value("#which").startswith("Solution 4")
    assert page.locator("#steps .label").all_inner_texts()[1:] == crossings.solutions[3].moves


def test_each_tab_keeps_its_step_and_space_presses_the_focused_button(visit, crossings):
    page = visit(crossings)
    page.locator("#slider").fill("5")
    page.click("#show-search")
    page.keyboard.press("ArrowRight")
    for button, counter in [
        ("#show-solutions", "5 / 11"),
        ("#previous", "4 / 11"),
        ("#show-search", "1 / 163"),
    ]:
        page.locator(button).press(" ")
        assert page.inner_text("#counter") == counter
        expect(page.locator("#play")).not_to_have_class("playing")
    page.locator("#steps").press("ArrowDown")
    expect(page.get_by_role("option", selected=True)).to_contain_text("an earlier state")
    page.click("#first")
    page.keyboard.press(" ")  # which does not press a button that the mouse has left the focus on
    expect(page.locator("#play")).to_have_class("playing")


def test_the_search_shows_no_move_but_that_of_the_event(visit):
    puzzle = lp.parse(
        "state x: 0..5 = 0\nmove hop(by in 1..3): x += by\nalways x != 2\ngoal x == 5\n"
        'draw {(0, x): "@"}\nshow {"hopped": x - was(x)}'
    )
    page = visit(lp.solve(puzzle))
    page.click("#show-search")
    shown = page.evaluate("""() => [...document.querySelectorAll("#steps li")].map((row) => {
      row.click();
      return Number(document.querySelector("#columns dd").textContent);
    })""")
    events, hop = list(lp.trace(puzzle)), 0
    assert {"back", "refused", "solution"} < {event.kind for event in events}
    for event, hopped in zip(events, shown, strict=True):
        if event.kind == "move" or event.rule == "x != 2":
            hop = int(event.move[4])
        elif event.kind != "solution":
            hop = 0
        assert hopped == hop, event


@pytest.mark.parametrize("model", ["missionaries", "jealous_husbands"])
def test_the_buttons_stay_put_and_no_word_is_cut(visit, model):
    page = visit(lp.solve(lp.load(model), all=True, limit=2))
    page.emulate_media(reduced_motion="reduce")
    for width in *PHONES, 900:
        page.set_viewport_size({"width": width, "height": 700})
        for tab in "#show-solutions", "#show-search":
            page.dispatch_event(tab, "click")
            page.dispatch_event("#first", "click")
            assert len(page.evaluate(LAYOUTS)) == 1, (width, tab)
            assert page.evaluate(DAMAGED) == [], (width, tab)


def test_backticks_mark_code_unless_they_are_the_users_text(visit):
    puzzle = lp.parse(
        '# Keep `x` low.\nstate x: 0..2 = 0\nmove go(w in ["`a`"]): x += 1\n'
        "always low: x < 1\ngoal x == 2"
    )
    page = visit(lp.solve(puzzle))
    page.keyboard.press("End")
    assert page.locator("#description code, #caption code").all_inner_texts() == ["x", "low"]
    assert "`" not in page.inner_text("body").replace("`a`", "")
    assert "`a`" in page.inner_text("#caption")


def test_a_trace_that_is_cut_short_says_why(visit, crossings, monkeypatch, tmp_path):
    now, advance = time.monotonic(), PlanStepper.advance

    def in_a_second(*arguments):
        nonlocal now
        now += 1
        return advance(*arguments)

    monkeypatch.setattr(PlanStepper, "advance", in_a_second)
    for module in "core.budget", "views.replay":
        monkeypatch.setattr(f"logic_puzzles.{module}.monotonic", lambda: now)
    lp.write_html(crossings, tmp_path / "page.html", time_limit=50)
    page = visit()
    page.click("#show-search")
    expect(page.locator("#note")).to_contain_text("because it was stopped by time limit")
    monkeypatch.setattr("logic_puzzles.views.replay._EXTRA_SECONDS", 0.1)
    assert "it gets 0.1 seconds, unless a time limit allows more" in lp.to_html(crossings)
    assert data_of(lp.to_html(crossings, events=30, time_limit=600))["search"]["note"] == ""


def test_the_search_and_the_page_share_the_time_limit(tmp_path, monkeypatch):
    given, search = [], lp.api.search

    def timed(it):
        given.append(it.budget.deadline - it.budget.began)
        return search(it)

    monkeypatch.setattr("logic_puzzles.api.search", timed)
    run("solve", "hanoi", "--time-limit=60", f"--html={tmp_path}/page.html")
    assert given == [pytest.approx(59)]


def test_an_unsolvable_puzzle_shows_its_search(visit):
    page = visit(lp.solve(lp.load("missionaries", n=4)))
    expect(page.locator("#title")).to_contain_text("Plain backtracking: all")
    page.locator("#steps li", has_text="nobody_eaten").first.click()
    expect(page.locator("#stage")).to_have_class("refused")


def test_a_route_on_a_phone_in_the_dark(visit):
    page = visit(lp.solve(lp.load("grid_paths")))
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 360, "height": 640})
    page.keyboard.press("End")
    assert page.locator("[data-step]").count() == 6
    assert page.evaluate(background) != light
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_cut_off_is_charted(visit):
    puzzle, cutoff = lp.parse(CLIMB), "hp <= 32 + steps * 10 // 29"
    result = lp.solve(puzzle, cutoff=cutoff)
    hp = data_of(lp.to_html(result))["solutions"][0]["charts"][0]
    assert hp["cutoff"] == [32 + steps * 10 // 29 for steps in range(10)]
    assert visit(result).locator(".chart .cutoff").count() == 1


@pytest.mark.parametrize("key", ["text", "(0, 0)"])
def test_a_rule_file_stays_text(visit, key):
    text = "</script><u>$data&amp;<!--"
    puzzle = lp.parse(
        f'# {text}\nlet text = "{text}"\nstate x: 0..1 = 0\nmove go(w in [text]): x = 1\n'
        f"goal x == 1\ndraw {{{key}: text}}\nshow {{text: x}}\n"
    )
    page = visit(lp.solve(puzzle))
    assert page.locator("u").count() == 0
    for part in "#description", "#stage", "#columns", "#steps", "#charts":
        assert text in page.locator(part).text_content()


def test_a_page_that_is_out_of_time_shows_less_and_says_so():
    result = lp.solve(lp.load("hanoi"))
    assert "the first 1 shown" in lp.to_html(result, time_limit=0)
    assert "the first 1 shown" not in lp.to_html(result)


def test_every_page_comes_from_python_too_and_holds_its_time_limit():
    found = lp.steps(lp.load("zebra"))
    assert f"has 0 of the {len(found.steps)} steps" in lp.to_html(found, time_limit=0)
    made = lp.generate("sudoku", count=2, seed=1)
    assert lp.to_html(made).count("<figure>") == 4
    with pytest.raises(lp.PuzzleError, match="there is no sheet"):
        lp.to_html(made, time_limit=0)


# Presses a button, and gives the things that then travel, each with its x at the start and the end.
TRAVELS = """(button) => {
  document.getElementById(button).click();
  return document.getElementById("stage").getAnimations({ subtree: true }).flatMap((animation) => {
    const { effect } = animation, stops = effect.getKeyframes().filter((stop) => stop.transform);
    const xs = stops.map((stop) => new DOMMatrix(stop.transform).e / 40);
    if (effect.getTiming().direction === "reverse") xs.reverse();
    return xs.length ? [[xs[0], xs.at(-1)]] : [];
  });
}"""


def test_the_peg_jumps_forwards_and_back(visit):
    page = visit(lp.solve(lp.load("peg_solitaire", board=["oo."], diagonal=False)))
    assert page.evaluate(TRAVELS, "next") == [[0, 2]]
    expect(page.locator("#stage [data-text], #stage .ghost")).to_have_count(1)
    assert page.evaluate(TRAVELS, "previous") == [[2, 0]]
    expect(page.locator("#stage [data-text]")).to_have_count(2)


def test_things_that_swap_places_turn_about_their_middle(visit):
    rules = (
        "state a[i in 0..3]: 1..2 = [1, 1, 2, 2][i]\nmove spin: a = reversed(a)\ngoal a[0] == 2\n"
    )
    page = visit(lp.solve(lp.parse(rules + "draw {(0, i): a[i] for i in 0..3}")))
    halfway = page.evaluate("""() => {
      document.getElementById("next").click();
      return document.getElementById("stage").getAnimations({ subtree: true }).map(({ effect }) => {
        const { transform } = effect.getKeyframes().find((stop) => stop.offset === 0.5);
        return [Math.round(new DOMMatrix(transform).e), Math.sign(new DOMMatrix(transform).f)];
      });
    }""")
    assert sorted(halfway) == [[60, -1], [60, -1], [60, 1], [60, 1]]
