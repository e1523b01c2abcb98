import json

import pytest
from libretranslatepy import LibreTranslateAPI

BAT = {"q": "Look at the bat!", "source": "en", "target": "de"}
DOG = "A dog runs."


def test_libretranslates_own_client_works_unchanged(server, german, french):
    client = LibreTranslateAPI(server.url)
    assert client.translate(DOG, "en", "de") == german.translate(DOG).text
    assert client.translate(DOG, "auto", "fr") == french.translate(DOG).text
    assert client.detect("Ein Hund läuft über die Wiese.")[0]["language"] == "de"
    assert client.languages() == [
        {"code": "en", "name": "English", "targets": ["de", "fr"]},
        {"code": "de", "name": "German", "targets": []},
        {"code": "fr", "name": "French", "targets": []},
    ]


def test_json_forms_and_the_address_give_the_same_plain_reply(server):
    fields = BAT | {"q": "A dog runs.\nŁódź is big."}
    reply = server.post("/translate", json=fields).json()
    assert list(reply) == ["translatedText"]
    assert "Hund" in reply["translatedText"] and "\nŁódź" in reply["translatedText"]
    as_browser = {name: (None, value.replace("\n", "\r\n")) for name, value in fields.items()}
    as_curl = "&".join(f"{name}={value}" for name, value in fields.items()).encode()
    for options in (
        {"data": fields},
        {"params": fields},
        {"files": as_browser | {"image": ("", b"")}},
        {"data": as_curl, "headers": {"Content-Type": "application/x-www-form-urlencoded"}},
    ):
        assert server.post("/translate", **options).json() == reply


def test_a_list_gets_lists(server):
    reply = server.translate([DOG, "", "A cat sleeps."], source="auto", alternatives=2).json()
    dog, empty, cat = reply["translatedText"]
    assert "Hund" in dog and empty == "" and "Katze" in cat
    assert [found["language"] for found in reply["detectedLanguage"]] == ["en"] * 3
    assert [len(others) for others in reply["alternatives"]] == [2, 0, 2]
    assert server.translate([DOG]).json() == {"translatedText": [dog]}


def test_alternatives_are_whole_and_distinct(server):
    reply = server.translate("A dog runs. A cat sleeps.", alternatives="3").json()
    wordings = [reply["translatedText"], *reply["alternatives"]]
    assert len(set(wordings)) == 4
    assert all("Hund" in text and "Kat" in text for text in wordings)


def test_an_uploaded_picture_decides_the_sense(server, examples):
    files = [("image", (examples / name).read_bytes()) for name in ("bat.png", "baseball-bat.png")]
    twice = BAT | {"q": [BAT["q"]] * 2}
    animal, club = server.post("/translate", data=twice, files=files).json()["translatedText"]
    assert "Fledermaus" in animal and "Schläger" in club
    shared = server.post("/translate", data=twice, files=files[1:]).json()
    assert shared == {"translatedText": [club, club]}
    refused = server.post("/translate", data=BAT, files=files)
    assert "2 images for 1 texts" in refused.json()["error"]


def test_a_choice_overrules_the_picture_and_is_explained(server, examples):
    fields = BAT | {"choices": json.dumps({"bat": "flying mammal"}), "explain": "true"}
    files = {"image": (examples / "baseball-bat.png").read_bytes()}
    reply = server.post("/translate", data=fields, files=files).json()
    assert "Fledermaus" in reply["translatedText"]
    (word,) = reply["explanation"]["words"]
    assert (word["word"], word["choice"]) == ("bat", "flying mammal")
    seen = max(word["senses"], key=lambda sense: sense["evidence"]["picture"])
    assert seen["noun"] == "Schläger"


def test_a_path_or_url_is_never_opened(server, examples):
    for name in (str(examples / "bat.png"), f"{server.url}/static/icon.svg"):
        for options in (
            {"json": BAT | {"image": name}},
            {"json": BAT | {"image": [name]}},
            {"data": BAT | {"image": name}},
            {"data": BAT, "params": {"image": name}},
            {"data": BAT, "files": {"image": (None, name)}},
        ):
            reply = server.post("/translate", **options)
            assert reply.status_code == 400
            assert "opens no path or URL" in reply.json()["error"]


def test_a_broken_picture_is_an_error(server, examples):
    for data, cause in (
        (b"text", "not a picture"),
        ((examples / "bat.png").read_bytes()[:900], "cut"),
    ):
        reply = server.post("/translate", data=BAT, files={"image": data})
        assert reply.status_code == 400 and cause in reply.json()["error"]


def test_auto_trusts_short_texts_and_notices_other_languages(server):
    assert server.post("/detect", json={"q": "bat"}).json()[0]["language"] == "en"
    german = "Ein kleiner Hund läuft über die grüne Wiese."
    reply = server.translate(german, source="auto").json()
    assert (reply["translatedText"], reply["detectedLanguage"]["language"]) == (german, "de")
    refused = server.translate(german, source="auto", target="fr").json()
    assert refused == {
        "error": "French (fr) is not available as a target language from German (de)"
    }


def test_html_keeps_all_but_its_prose(server):
    page = (
        '<h1 title="a > b">A dog\n runs.</h1><script>if (a<b) say("A dog runs.")</script>\n'
        "<p>It&#39;s a <b>cat</b> &amp; a dog.</p><p>Type <code>the dog</code> here.</p>"
    )
    text = server.translate(page, format="html").json()["translatedText"]
    assert text.startswith('<h1 title="a > b">Ein Hund ')
    assert '</h1><script>if (a<b) say("A dog runs.")</script>\n<p>' in text
    assert "<b>Katze</b>" in text and "&#39;" not in text and "<code>the dog</code>" in text


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"q": None}, "Invalid request: missing q parameter"),
        ({"q": []}, "Invalid request: missing q parameter"),
        ({"source": ""}, "Invalid request: missing source parameter"),
        ({"target": None}, "Invalid request: missing target parameter"),
        ({"target": "es"}, "es is not supported"),
        ({"target": "../de"}, "../de is not supported"),
        ({"source": "xx"}, "xx is not supported"),
        ({"source": "fr"}, "German (de) is not available as a target language from French (fr)"),
        ({"format": "pdf"}, "pdf format is not supported"),
        ({"alternatives": "x"}, "Invalid request: alternatives parameter is not a number"),
        ({"q": ["a", 1]}, "Invalid request: q parameter is not a text or a list of texts"),
        ({"choices": "bat"}, "Invalid request: choices parameter is not a JSON object"),
        ({"q": ["a"] * 257}, "Invalid request: 257 texts, and the limit is 256"),
        ({"q": ["a" * 5000] * 11}, "Invalid request: 55,000 characters, and the limit is 50,000"),
        ({"q": "a" * 5001}, "the caption has 5,001 characters and the limit is 5,000"),
        ({"q": "dog " * 101}, "a sentence has 101 words and the limit is 100"),
        ({"q": "a \ud800"}, "the caption is not valid Unicode"),
        ({"format": "\ud800"}, "? format is not supported"),
    ],
)
def test_errors_come_as_libretranslate_words_them(server, fields, error):
    reply = server.post("/translate", json=BAT | fields)
    assert reply.status_code == 400
    assert list(reply.json()) == ["error"] and reply.json()["error"].startswith(error)


@pytest.mark.parametrize("body", [b"{", b"[]", b"\xff", b"[" * 100_000], ids=lambda b: repr(b[:2]))
def test_broken_json_is_refused(server, body):
    reply = server.post("/translate", data=body, headers={"Content-Type": "application/json"})
    assert (reply.status_code, reply.json()) == (400, {"error": "Invalid JSON format"})


def test_health_and_openapi(server):
    assert server.get("/health").json() == {"status": "ok", "queued": 0}
    assert server.get("/review/items").json() == {"error": "Not Found"}
    kinds = server.get("/openapi.json").json()["paths"]["/translate"]["post"]["requestBody"]
    upload = kinds["content"]["multipart/form-data"]["schema"]
    assert upload["required"] == ["q", "source", "target"] and "image" in upload["properties"]
    assert "image" not in kinds["content"]["application/json"]["schema"]["properties"]
