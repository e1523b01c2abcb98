import re

from playwright.sync_api import expect

from picsense.web.access import Access

DROP = """([bytes, name]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    const event = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
    document.getElementById("drop").dispatchEvent(event);
}"""


def test_drop_type_and_switch(page, server, examples):
    page.goto(server.url)
    translation = page.locator("#translation")
    page.get_by_label("Caption in English").fill("Look at the bat!")
    page.evaluate(DROP, [list((examples / "baseball-bat.png").read_bytes()), "club.png"])
    expect(translation).to_contain_text("Schläger")
    expect(page.get_by_alt_text("Your picture")).to_have_js_property("naturalWidth", 448)
    club = page.get_by_role("row", name="club for ball games")
    expect(club.locator(".picture")).to_have_text(re.compile(r"\+\d"))
    evidence = club.inner_text()

    animal = page.get_by_role("button", name="Fledermaus flying mammal")
    animal.click()
    expect(translation).to_contain_text("Fledermaus")
    expect(animal).to_have_attribute("aria-pressed", "true")
    expect(animal).to_be_focused()
    assert club.inner_text() == evidence

    page.get_by_text("French").click()
    expect(translation).to_contain_text("batte")
    page.get_by_label("Picture", exact=True).last.set_input_files(examples / "bat.png")
    expect(translation).to_contain_text("chauve-souris")

    page.evaluate(DROP, [list(b"no picture"), "<b>notes</b>.png"])
    expect(page.get_by_role("alert")).to_contain_text("not a picture")
    expect(page.locator("#file-name")).to_contain_text("<b>notes</b>.png")
    expect(translation).to_be_empty()
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_role("alert")).to_be_hidden()


def test_markup_stays_text_and_the_key_is_asked_for(page, start, german):
    page.goto(start(german, access=Access(api_key="sesame")).url)
    tag = "<img src=x onerror=\"document.title='run'\">"
    page.get_by_label("Caption in English").fill(f"A <b>dog</b> runs. {tag}")
    for key, prompt in (("other", "needs its key"), ("sesame", "key is wrong")):
        expect(page.get_by_role("dialog")).to_contain_text(prompt)
        page.keyboard.type(key + "\n")
    expect(page.locator("#translation")).to_contain_text("<b>Hund</b>")
    expect(page.locator("#translation")).to_contain_text(tag)
    assert page.locator("#translation *").count() == 0 and page.title() == "picsense"


def test_the_api_page_needs_nothing_from_outside(page, server):
    page.goto(f"{server.url}/docs")
    expect(page.get_by_text("/translate", exact=True)).to_be_visible()
