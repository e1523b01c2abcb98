"""What users bring, through the real models."""

import io
import re

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image

import picsense
from picsense.errors import InputError, PictureError

pillow_heif.register_heif_opener()

LOOK = "Look at the bat!"

# A caption, and patterns for its German and its French.
CAPTIONS = [
    (
        "A dog barks. A cat eats!\r\n\nA bird sings.",
        r"Ein Hund .+\. Eine Katze .+!\r\n\nEin Vogel singt\.",
        r"Un chien .+\. Un chat .+!\r\n\nUn oiseau chante\.",
    ),
    (
        "<p>A dog</p><p>A cat</p>",
        "<p>Ein Hund</p><p>Eine Katze</p>",
        "<p>Un chien</p><p>Un chat</p>",
    ),
    ("a cat on a sofa", "eine Katze auf einem Sofa", "un chat sur un canapé"),
    ("Black Cat", "Schwarze Katze", "Chat noir"),
    ("IT'S A BOY!", "ES IST EIN JUNGE!", "C'EST UN GARÇON ?!"),
    ("dog", "Hund", "chien"),
    ("Backpack", "Rucksack", "Sac à dos"),
    ("bat", "Fledermaus", "chauve-souris"),
    ("New York", "New York", "New York"),
    ("Portrait Of Jane Doe", "Portr.+ Jane Doe", "Portrait de Jane Doe"),
    ("Look at this CUTE puppy!", ".* Welpen an!", "Regardez .*chiot.*!"),
    ("Salt &amp; pepper", "Salz (und|&amp;) Pfeffer", "Sel (et|&amp;) [pP]oivre"),
    ("A <b>red</b> car", "Ein <b>rotes</b> Auto", "Une .*rouge.*"),
    ("{name} added %d pictures.", "{name} hat %d Bilder .*", "{name} a ajouté %d (photos|images)."),
    ("A library with 1,000 books", r".* 1\.000 Büchern", ".* 1 000 livres"),
    ("{name} %s <b></b> 😀 12.5 cm", *["{name} %s <b></b> 😀 12.5 cm"] * 2),
    ("", "", ""),
    (" \n\u00a0", "", ""),
]

# Each stretch in ⟦ ⟧ has to come through once, beside the German and the French word.
KEPT = [
    ("⟦Señor Muñoz⟧ visits ⟦Łódź⟧ with his dog.", "Hund", "chien"),
    ("A sign says ⟦東京⟧ above a door.", "Tür", "porte"),
    ("My ⟦🐶⟧ loves the snow ⟦❄️⟧ ⟦#winter⟧ ⟦@anna_k⟧", "Schnee", "neige"),
    ("Price ⟦<⟧ 5, about ⟦~⟧20 pieces ⟦{}⟧", "Preis", "Prix"),
    ("A ⟦12.5 cm⟧ knife for ⟦$1,299.00⟧ (⟦SKU⟧: ⟦XR-500B⟧)", "Messer", "couteau"),
    ("Write to ⟦anna@example.com⟧ or visit ⟦https://example.org/a_(b)⟧.", "oder", "ou"),
    ('Click ⟦<a href="/a?b=1&c=2">⟧here⟦</a>⟧ to see the dog of ⟦%s⟧.', "Hund", "chien"),
    ("BUY SHOES AT ⟦www.example.com/Shop⟧, ⟦{name}⟧!", "SCHUHE", "CHAUSSURES"),
]


@pytest.fixture(scope="module", params=[0, 1], ids=["de", "fr"])
def language(request):
    return request.param


@pytest.fixture(scope="module")
def translated(language, german, french):
    texts = [re.sub("[⟦⟧]", "", row[0]) for row in CAPTIONS + KEPT]
    results = (german, french)[language].translate_many(texts)
    return dict(zip((row[0] for row in CAPTIONS + KEPT), results, strict=True))


@pytest.mark.parametrize("row", CAPTIONS, ids=lambda row: row[0])
def test_a_caption_keeps_its_shape(translated, language, row):
    result = translated[row[0]]
    assert re.fullmatch(row[1 + language], result.text)
    assert result.problems == ()


@pytest.mark.parametrize("row", KEPT, ids=lambda row: row[0])
def test_what_must_not_change_comes_through_once(translated, language, row):
    result = translated[row[0]]
    assert [s for s in re.findall("⟦(.+?)⟧", row[0]) if result.text.count(s) != 1] == []
    assert row[1 + language] in result.text
    assert result.problems == ()


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("bat", "Schläger"),
        ("BAT", "SCHLÄGER"),
        ("A Bat On The Floor", r"Ein \w*[Ss]chläger .*\w"),
        ("LOOK AT THE BAT!", r"[A-Z ]+SCHLÄGER AN!"),
        ("look at the <b>bat</b> 😀 #fun", r".*<b>.*[Ss]chläger.*</b> 😀 #fun"),
    ],
)
def test_the_picture_decides_in_any_shape(german, examples, text, pattern):
    assert re.fullmatch(pattern, german.translate(text, examples / "baseball-bat.png").text)


@pytest.mark.parametrize(
    ("text", "limit"),
    [("a" * 5001, "5,000"), ("dog " * 101, "100"), ("xq" * 400, "250")],
    ids=["characters", "words", "subwords"],
)
def test_a_caption_past_a_limit_is_refused_and_spares_its_neighbours(german, text, limit):
    with pytest.raises(InputError, match=f"the limit is {limit}"):
        german.translate(text)
    refused, other = german.translate_many([text, "A dog"])
    assert (refused.text, other.text) == ("", "Ein Hund")
    assert f"the limit is {limit}" in refused.problems[0]


def test_every_sentence_of_a_caption_at_the_limit_is_translated(german):
    assert german.translate("Two dogs! " * 500).text == " ".join(["Zwei Hunde!"] * 500)


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def test_every_kind_of_picture_file_gives_the_same_sense(german, examples):
    plain = Image.open(examples / "baseball-bat.png").convert("RGB")
    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    files = [
        *(saved(plain, format) for format in ("JPEG", "WEBP", "AVIF", "HEIF", "TIFF")),
        *(saved(plain.convert(mode), "JPEG") for mode in ("L", "CMYK")),
        saved(Image.fromarray(np.asarray(plain.convert("L"), np.uint16) * 257), "PNG"),
        saved(plain, "GIF", save_all=True, append_images=[plain.rotate(90)]),
        saved(plain.transpose(Image.Transpose.ROTATE_90), "JPEG", exif=turned),
    ]
    results = german.translate_many((LOOK, file) for file in files)
    assert ["Schläger" in result.text for result in results] == [True] * len(files)


def test_a_blank_or_unrelated_picture_gives_the_text_only_translation(german, examples):
    blank = [Image.new("RGB", (64, 64), colour) for colour in ("white", "black")]
    pairs = [*((LOOK, image) for image in blank), ("Look at the crane!", examples / "bat.png")]
    pictured = [result.text for result in german.translate_many(pairs)]
    assert pictured == [result.text for result in german.translate_many(t for t, _ in pairs)]


def test_a_broken_picture_is_an_error_for_one_caption_and_a_note_among_many(german, examples):
    cut = (examples / "bat.png").read_bytes()[:2000]
    with pytest.raises(PictureError, match="cut short"):
        german.translate(LOOK, cut)
    result, text_only = german.translate_many([(LOOK, cut), LOOK])
    assert result.text == text_only.text
    assert "cut short" in result.problems[0]


def test_a_pair_that_the_lexicon_lacks_says_that_the_picture_was_not_used(examples):
    romanian = picsense.Translator("ro", model="google-t5/t5-base")
    result = romanian.translate(LOOK, examples / "baseball-bat.png")
    assert result.text == romanian.translate(LOOK).text != ""
    assert "the picture was not used" in result.problems[0]
