"""The page that walks through a puzzle's deductions."""

import json
import re

import pytest
from browser import DAMAGED, PHONES, digits
from commands import run
from playwright.sync_api import expect

import logic_puzzles as lp


def lit(page):
    """For each tone, the cells of a Sudoku that have it, by the numbers in line with them."""
    return page.evaluate("""() => {
      const found = {}, all = (selector) => [...document.querySelectorAll(`#stage ${selector}`)];
      const middle = (element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return { top: x + width / 2, left: y + height / 2 };
      };
      for (const light of all("[data-lit]")) {
        const [row, column] = ["left", "top"].map((side) => all(`[data-line=${side}]`)
          .find((number) => Math.abs(middle(number)[side] - middle(light)[side]) < 9).textContent);
        (found[light.dataset.lit] ??= []).push(`digit[${row}, ${column}]`);
      }
      return found;
    }""")


def test_a_walk_lights_what_each_step_uses_and_finds(visit, tmp_path):
    line = ["explain", "sudoku", "--steps", "--json", f"--html={tmp_path}/page.html"]
    steps = json.loads(run(*line).stdout)["steps"]
    page = visit()
    for step in steps[1], steps[20], steps[-1]:
        page.locator("#slider").fill(str(step["number"]))
        lights, used = lit(page), {fact["unknown"] for fact in step["uses"]}
        used.update(*(rule["unknowns"] for rule in step["rules"]))
        assert set(lights["found"]) == {fact["unknown"] for fact in step["facts"]}
        assert set(lights["used"]) == used - set(lights["found"])
        assert page.text_content("#caption p").strip() == step["text"].replace("`", "")
    assert len(digits(page.locator("#stage"))) == 81 + 2 * 9
    for width in PHONES:
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate(DAMAGED) == []


def test_a_case_can_be_followed_on_the_board_from_the_keyboard(visit):
    found = lp.steps(lp.load("slitherlink"))
    step = next(step for step in found.steps if step.cases)
    page = visit(found)
    page.locator("#slider").fill(str(step.number))
    links, wrong = page.locator("#caption button"), page.locator("[data-lit=wrong]")
    assert (links.count(), wrong.count()) == (1 + len(step.cases[0].chain), 0)
    links.last.press(" ")
    assert wrong.count() > 0
    links.last.press(" ")
    assert wrong.count() == 0


def test_a_walk_without_a_board_lists_what_is_known_as_text(visit):
    rules = 'unknown x[["<u>", "b"]]: 1..2\nrequire x["<u>"] < x["b"]\nrequire x["b"] == 1'
    page = visit(lp.steps(lp.parse(rules.rpartition("\n")[0])))
    page.keyboard.press("End")
    assert page.locator("#ledger div").all_text_contents() == ["<u>1", "b2"]
    assert page.locator("u").count() == 0
    visit(lp.steps(lp.parse(rules))).keyboard.press("End")
    expect(page.locator("#caption")).to_contain_text("A contradiction follows")


@pytest.mark.parametrize(
    ("model", "given", "numbers"),
    [
        ("nonogram", {"rows": [[2]], "columns": [[1], [1]]}, {"right": "0", "bottom": "01"}),
        ("slitherlink", {"clues": [[3, 3]]}, {"left": "01", "top": "012"}),
        ("queens", {"n": 4}, {"left": "1234", "top": "1234"}),
        ("cryptarithm", {"words": "A + A = B"}, {}),
    ],
)
def test_the_rows_and_columns_have_the_numbers_that_the_text_uses(model, given, numbers):
    found = {}
    page = lp.to_html(lp.steps(lp.load(model, **given)))
    for side, number in re.findall(r"data-line='(\w+)'[^>]*>(\d)", page):
        found[side] = found.get(side, "") + number
    assert found == numbers
