"""Makes `gallery.png` and `replay.png`, beside this script, in headless Chromium."""

import os
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

import logic_puzzles as lp
from logic_puzzles.views import svg
from logic_puzzles.views.pictures import Painter

HERE = Path(__file__).parent
# Each model of the gallery, with the step of its plan that is shown.
GALLERY = {
    **{"sudoku": 0, "slitherlink": 0, "rush_hour": 0, "nonogram": 0, "sokoban": 0, "hashi": 0},
    **{"missionaries": 5, "pentominoes": 0, "peg_solitaire": 2, "rubik": 2, "klotski": 0},
    "water_sort": 3,
}
STYLE = """
body { display: grid; grid-template-columns: repeat(6, 1fr); gap: 14px 18px; margin: 0;
       padding: 18px; background: #fff; color: #667085; font: 14px system-ui; text-align: center }
svg { display: block; width: 100%; height: 165px; margin-bottom: 6px }
"""
CUTOFF = "hp <= 32 + steps * 10 // 29"


def panel(name: str, step: int) -> str:
    puzzle = lp.load(name)
    path = [puzzle.start] if puzzle.start and not step else lp.solve(puzzle).solution.path
    scene, _ = Painter(puzzle).scene(path[step], path[max(0, step - 1)])
    return f"<div>{svg.image(scene)}{name}</div>"


def main() -> None:
    gallery = "".join(panel(name, step) for name, step in GALLERY.items())
    replay = lp.to_html(lp.solve(lp.load("swamp"), cutoff=CUTOFF))
    with sync_playwright() as playwright:
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), chromium_sandbox=not as_root
        )
        page = browser.new_page(viewport={"width": 1100, "height": 400}, device_scale_factor=1.5)
        page.set_content(f"<!doctype html><style>{STYLE}</style>{gallery}")
        page.locator("body").screenshot(path=HERE / "gallery.png")
        page = browser.new_page(viewport={"width": 1100, "height": 800}, reduced_motion="reduce")
        page.set_content(replay)
        page.locator("#slider").fill("40")
        page.locator("#slider").blur()
        page.screenshot(path=HERE / "replay.png", full_page=True)


if __name__ == "__main__":
    main()
