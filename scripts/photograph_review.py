"""Draw a small catalogue, translate it, and save its review page as `docs/review.png`."""

import csv
import io
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

ROOT = Path(__file__).parent.parent
PICSENSE = [sys.executable, "-m", "picsense"]

DRAWINGS = {
    "bulb": """<path d="M0 0h100v100H0z" fill="#24405c"/>
        <circle cx="50" cy="40" r="34" fill="#ffe07a" opacity=".14"/>
        <path d="M40 68c0-10-13-14-13-29a23 23 0 0 1 46 0c0 15-13 19-13 29z" fill="#ffdf6e"/>
        <path d="M46 68l-4-24 4 3 4-4 4 4 4-3-4 24"
        fill="none" stroke="#d98a1c" stroke-width="1.4"/>
        <path d="M40 68h20v13l-6 6h-8l-6-6z" fill="#b9c0c8"/>
        <path d="M40 73h20M40 78h20" stroke="#7c858f" stroke-width="1.6"/>""",
    "bow": """<path d="M0 0h100v100H0z" fill="#f7dfd9"/>
        <path d="M47 46L27 82l10-2 5 9 9-38 8 38 5-9 10 2-21-36z" fill="#b5222f"/>
        <path d="M50 44C34 18 12 20 12 41s22 22 38 5c16 17 38 16 38-5S66 18 50 44z" fill="#dc3545"/>
        <path d="M48 45C36 34 26 35 26 41s12 7 22 4h4c10 3 22 2 22-4s-10-7-22 4z" fill="#921824"/>
        <rect x="43" y="36" width="14" height="17" rx="5" fill="#ec5563"/>""",
    "key": """<path d="M0 0h100v100H0z" fill="#cfe5df"/>
        <g transform="rotate(-40 50 50)" fill="#c9972c">
        <circle cx="23" cy="50" r="12" fill="none" stroke="#c9972c" stroke-width="7"/>
        <path d="M35 46.5h56V66h-6v-6h-5v6h-7V53.5H35z"/><path d="M40 43h4v14h-4z"/></g>""",
    "crane": """<path d="M0 0h100v100H0z" fill="#bfe0f5"/><path d="M0 90h100v10H0z" fill="#9a8468"/>
        <g fill="none" stroke="#e39a12" stroke-width="1.6" stroke-linejoin="round">
        <path d="M28 90V24l4-14 4 14v66l-8-8 8-8-8-8 8-8-8-8 8-8-8-8 8-4M10 24h82l-4 6H10z"/>
        <path d="M36 30l5-6 5 6 5-6 5 6 5-6 5 6 5-6 5 6 5-6 5 6"/></g>
        <path d="M12 24l20-14 48 14M76 30v26l-9 8m9-8l9 8"
        fill="none" stroke="#444" stroke-width=".7"/>
        <path d="M10 30h11v8H10z" fill="#667"/><path d="M64 64h24v6H64z" fill="#c4452f"/>""",
    "glasses": """<path d="M0 0h100v100H0z" fill="#f3e3b8"/>
        <g fill="none" stroke="#4b2e24" stroke-width="3" stroke-linecap="round">
        <path d="M12 54l12-24q4-5 9 0M88 54L76 30q-4-5-9 0M44 54q6-5 12 0"/>
        <circle cx="28" cy="57" r="16" fill="#e9f4f4"/>
        <circle cx="72" cy="57" r="16" fill="#e9f4f4"/></g>""",
    "seal": """<path d="M0 0h100v100H0z" fill="#5d6f8c"/><path d="M10 24h80v54H10z" fill="#f5ecd7"/>
        <path d="M10 24l40 32 40-32M10 78l30-30m50 30L60 48" fill="none" stroke="#cdbf9f"/>
        <path d="M50 41q7-1 10 4 6 4 4 11 0 7-6 10-7 5-14 1-8-2-8-10-2-7 4-12 4-5 10-4"
        fill="#a81f27"/>
        <circle cx="50" cy="55" r="9" fill="none" stroke="#7c1219" stroke-width="1.4"/>
        <path d="M50 49l2 4 4 2-4 2-2 4-2-4-4-2 4-2z" fill="#7c1219"/>""",
    "spring": """<path d="M0 0h100v100H0z" fill="#e3dff2"/>
        <path d="M52 14c-34 0-34 16 0 16 24 0 24-8 0-8-34 0-34 22 0 22 24 0 24-8 0-8-34 0-34 22 0 22
        24 0 24-8 0-8-34 0-34 22 0 22 24 0 24-8 0-8-34 0-34 22 0 22h14" fill="none" stroke="#69717d"
        stroke-width="3.4" stroke-linecap="round"/>""",
}
CAPTIONS = [
    ("Look at the bat!", "bat"),
    ("This bat is a great gift.", "baseball-bat"),
    ("We sell this bulb in packs of four.", "bulb"),
    ("A red bow for every occasion.", "bow"),
    ("A spare key is included.", "key"),
    ("The crane stands near the water.", "crane"),
    ("These glasses are made in Italy.", "glasses"),
    ("The seal is dark red.", "seal"),
    ("The spring is very strong.", "spring"),
]


def translate_catalogue(page: Page, folder: Path) -> Path:
    shutil.copytree(ROOT / "examples", folder, dirs_exist_ok=True)
    for name, shapes in DRAWINGS.items():
        page.set_content(f'<svg viewBox="0 0 100 100" width="448" height="448">{shapes}</svg>')
        page.locator("svg").screenshot(path=folder / f"{name}.png")
    source, output = folder / "catalogue.csv", folder / "catalogue.de.csv"
    with source.open("w", encoding="utf-8", newline="") as file:
        rows = [(caption, f"{name}.png") for caption, name in CAPTIONS]
        csv.writer(file).writerows([("caption", "photo"), *rows])
    options = ["--input", source, "--output", output, "--to", "de"]
    subprocess.run([*PICSENSE, "translate", *options], check=True)
    return output


def photograph(page: Page, output: Path) -> bytes:
    command = [*PICSENSE, "serve", "--review", output, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            ready = next(line for line in server.stderr if line.startswith("Ready"))
            page.goto(re.search(r"http\S+", ready)[0])
            expect(page.locator("#list img:visible")).to_have_count(len(CAPTIONS))
            for done, (row, noun) in enumerate([("bulb", "Glühbirne"), ("glasses", "Brille")], 1):
                page.get_by_role("option", name=row).click()
                page.get_by_role("button", name=noun).click()
                page.keyboard.press("Enter")
                expect(page.locator("#counts")).to_contain_text(f"{done} of")
            page.get_by_role("option", name="great gift").click()
            expect(page.locator("#source")).to_contain_text("great gift")
            expect(page.locator("#picture")).to_be_visible()
            return page.screenshot()
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        quiet = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(viewport={"width": 1280, "height": 700}, device_scale_factor=1.5)
        shot = photograph(page, translate_catalogue(page, Path(folder)))
    Image.open(io.BytesIO(shot)).save(ROOT / "docs/review.png", optimize=True)
