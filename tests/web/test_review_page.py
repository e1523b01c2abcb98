import csv
import io
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect

import picsense
from picsense.jobs.review import Review
from picsense.lexicon.lexicon import Lexicon
from picsense.web.access import Access
from picsense.web.corrections import glossary

TAG = "<img src=x onerror=\"document.title='run'\">"
ROWS = {
    "animal": ("I like this bat.", "bat.png"),
    "club": ("This bat is a great gift.", "baseball-bat.png"),
    "markup": (f"A <b>dog</b> runs. {TAG}", "turned.tif"),
    "not a picture": ("A cat sleeps.", "secret.txt"),
    "no picture": ("Here is a seal.", ""),
}


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "image"), *rows])
    return path


def translations(text):
    return {row["text"]: row["translation_de"] for row in csv.DictReader(io.StringIO(text))}


@pytest.fixture(scope="module")
def finished(tmp_path_factory, examples, german):
    folder = tmp_path_factory.mktemp("job")
    shutil.copytree(examples, folder, dirs_exist_ok=True)
    (folder / "secret.txt").write_text("the password")
    Image.new("RGB", (200, 100), "red").save(folder / "turned.tif", tiffinfo={274: 6})
    (folder / "terms.txt").write_text("Acme | keep\nseal | fr: m cachet, cachets\n")
    source = write_csv(folder / "in.csv", ROWS.values())
    picsense.translate_file(source, folder / "out.csv", "de", glossary=folder / "terms.txt")
    with Review(folder / "out.csv") as review:
        yield review


@pytest.fixture
def review(finished):
    yield finished
    for item in list(finished.decided()):
        finished.reopen(item.id)


@pytest.fixture
def site(start, review):
    return start(review.translator("de"), review=review)


def find(review, name):
    return next(item for item in review.items() if item.result.source == ROWS[name][0])


def go_to(page, name):
    page.get_by_role("option", name=ROWS[name][0]).click()
    expect(page.locator("#source")).to_have_text(ROWS[name][0])


def test_rows_come_least_certain_first_and_markup_stays_text(page, site, review):
    page.goto(site.url)
    by_confidence = sorted(review.items(), key=lambda item: item.proposal.confidence)
    expect(page.locator("#list li")).to_contain_text([item.result.source for item in by_confidence])
    expect(page.locator("#source")).to_have_text("A cat sleeps.")
    expect(page.locator("#problems")).to_contain_text("not a picture")
    expect(page.locator("#no-picture")).to_contain_text("not a picture")
    go_to(page, "markup")
    expect(page.get_by_label("German")).to_have_value(find(review, "markup").result.text)
    expect(page.locator("#picture")).to_have_js_property("naturalHeight", 448)
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", 224)
    expect(page.locator("#list img:visible")).to_have_count(3)
    assert page.locator("b, img[src=x]").count() == 0 and page.title() == "out.csv · picsense"


def test_accept_switch_edit_and_export_by_keyboard(page, site, review):
    page.goto(site.url)
    counts, press = page.locator("#counts"), page.keyboard.press
    expect(page.get_by_role("listbox")).to_be_focused()
    first, second, *_ = review.items()
    for key in ("Enter", "a", "u", "ArrowUp"):  # Faster than the replies.
        press(key)
    expect(page.locator("#state")).to_have_text("Accepted, and saved")
    assert [review.item(item.id).state for item in (first, second)] == ["accepted", "open"]

    go_to(page, "club")
    press(page.get_by_role("button", name="flying mammal").get_attribute("aria-keyshortcuts"))
    press("Enter")
    expect(counts).to_have_text("2 of 5 reviewed")
    assert "Fledermaus" in find(review, "club").result.text

    go_to(page, "markup")
    press("e")
    page.keyboard.type("a typo")
    press("Escape")
    press("e")
    page.keyboard.type(" =<i>au</i>\n")
    expect(counts).to_have_text("3 of 5 reviewed")
    edited = find(review, "markup")
    assert edited.result.text == edited.proposal.text + " =<i>au</i>"

    page.reload()
    expect(page.locator("#list li")).to_have_count(2)
    page.get_by_label("Rows to list").select_option(label="All rows")
    expect(page.locator("#list .done")).to_have_count(3)
    page.get_by_role("button", name="Export file").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download a copy").click()
    assert download.value.path().read_bytes() == review.output.read_bytes()
    written = translations(review.output.read_text("utf-8-sig"))
    assert written == {item.result.source: item.result.text for item in review.items()}
    with page.expect_download() as download:
        page.get_by_role("button", name="Export glossary").click()
    assert "\nbat (flying mammal) |" in download.value.path().read_text("utf-8")


def test_an_edit_is_never_lost_or_passed_over(page, site, review):
    page.goto(site.url)
    editor = page.get_by_label("German")
    go_to(page, "animal")
    editor.fill("Schau!")
    go_to(page, "club")
    assert find(review, "animal").result.text == "Schau!"

    page.route("**/edit", lambda route: route.abort())
    editor.fill("Toll!")
    editor.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(editor).to_have_value("Toll!")
    assert find(review, "club").state == "open"
    page.unroute("**/edit")
    editor.press("Enter")
    expect(page.locator("#counts")).to_have_text("2 of 5 reviewed")
    assert find(review, "club").result.text == "Toll!"


def test_paging_skips_no_row_as_rows_are_decided(page, start, german, tmp_path):
    source = write_csv(tmp_path / "in.csv", [(f"{i}", "") for i in range(60)])
    picsense.translate_file(source, tmp_path / "out.csv", "de", images=False)
    with Review(tmp_path / "out.csv") as review:
        page.goto(start(german, review=review).url)
        expect(page.locator("#list li")).to_have_count(50)
        for _ in range(60):
            page.keyboard.press("Enter")
        expect(page.locator("#notice")).to_contain_text("Every row is reviewed")
        assert review.counts()["accepted"] == 60


def test_the_job_is_behind_the_key_and_gives_away_only_pictures(start, review):
    site = start(review.translator("de"), review=review, access=Access("0.0.0.0", api_key="sesame"))
    key = {"Authorization": "Bearer sesame"}
    number = find(review, "not a picture").id
    paths = site.get("/openapi.json").json()["paths"]
    routes = [(path, verb) for path in paths if "review" in path for verb in paths[path]]
    assert len(routes) == 10
    for path, verb in routes:
        reply = getattr(site, verb)(path.format(id=number, number=0))
        assert "needs an API key" in reply.json()["error"]
    reply = site.get(f"/review/items/{number}/picture", headers=key)
    assert reply.status_code == 400 and "the password" not in reply.text
    for path in ("/items/999/picture", f"/items/{2**70}/picture", "/items?limit=-1", "/export/0"):
        assert site.get(f"/review{path}", headers=key).status_code in (400, 404)
    reply = site.post(f"/review/items/{number}/edit", json={"text": " "}, headers=key)
    assert "is empty" in reply.json()["error"]
    assert review.counts()["open"] == 5


def exported(review, tmp_path):
    (path := tmp_path / "glossary.txt").write_text(glossary(review), "utf-8")
    return path


def test_the_glossary_repeats_a_switch_and_keeps_the_jobs_own_terms(review, tmp_path):
    seal = find(review, "no picture")
    review.switch(seal.id, {"seal": "gasket"})
    review.accept(find(review, "club").id)
    path = exported(review, tmp_path)
    lexicon = Lexicon(path)
    assert list(lexicon.glossary) == ["seal"] and lexicon.kept == ("Acme",)
    assert [entry.wordings["fr"].noun.lemma for entry in lexicon.senses("seal", "fr")] == ["cachet"]
    assert "Dichtung" not in seal.proposal.text
    assert "Dichtung" in picsense.Translator("de", glossary=path).translate("Here is a seal.").text


def test_the_glossary_reads_senses_from_edits(review, tmp_path):
    review.edit(find(review, "animal").id, "Ich mag diesen Schläger.")
    review.edit(find(review, "markup").id, "Ein Hund\ndog | keep")
    path = exported(review, tmp_path)
    assert [entry.name for entry in Lexicon(path).glossary["bat"]] == ["club for ball games"]
    assert Lexicon(path).kept == ("Acme",) and "Ein Hund dog | keep" in path.read_text("utf-8")

    review.switch(find(review, "club").id, {"bat": "flying mammal"})
    senses = Lexicon(exported(review, tmp_path)).glossary["bat"]
    assert {entry.name for entry in senses} == {"club for ball games", "flying mammal"}
