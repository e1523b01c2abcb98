"""The little English grammar that finding and replacing a noun takes."""

import re


def _set_of(text: str) -> frozenset[str]:
    return frozenset(text.split())


SINGULAR_DETERMINERS = _set_of("a an another each every one this that")
PLURAL_DETERMINERS = _set_of("""
    these those several many few both two three four five six seven eight nine ten eleven twelve
    twenty
""")
DETERMINERS = (
    SINGULAR_DETERMINERS
    | PLURAL_DETERMINERS
    | _set_of("the my your his her its our their some any no all other whose which what such")
)
PREPOSITIONS = _set_of("""
    aboard about above across after against along alongside amid among amongst around as at atop
    before behind below beneath beside besides between beyond by despite down during except for
    from in inside into like near next of off on onto out outside over past through throughout to
    toward towards under underneath until up upon via with within without
""")
SUBJECTS = _set_of("i we he she they who i'll we'll you'll i'd let's")
MODALS = _set_of("""
    can could may might must shall should will would do does did don't doesn't didn't can't cannot
    won't wouldn't couldn't shouldn't please
""")
FUNCTION_WORDS = (
    DETERMINERS
    | PREPOSITIONS
    | SUBJECTS
    | MODALS
    | _set_of("""
    am is are was were be been being has have had isn't aren't wasn't weren't hasn't haven't not
    and or but nor so yet if because although though while whilst when where why how whom than
    then there here now today tonight yesterday tomorrow again too also very just still never ever
    always often already anymore away back together alone once soon enough else either neither
    you it me him us them it's that's there's here's what's where's i'm i've you're we're they're
    he's she's myself yourself himself herself itself ourselves themselves someone something
    everyone everything anyone anything nothing nobody
""")
)
PAST_FORMS = _set_of("""
    ate became began blew bought broke broken brought built came caught drank drew drove fell felt
    flew found gave gone got grew held hid hung kept knew laid lay left lost made meant met put
    ran rode said sang sank sat seen sent shown slept sold stole stolen stood stuck swam taken
    thought threw told took went wore worn
""")
ADJECTIVES = _set_of("""
    big small large little tiny huge giant great tall short long wide narrow thick thin high low
    deep round flat old new young fresh modern antique vintage good bad nice fine cute best better
    bigger smaller larger older younger same own first second third last single whole entire real
    rare wild dead live hot cold warm cool wet dry clean soft hard sharp bright dark pale strong
    black white red green blue yellow orange brown grey gray pink purple beige tan silver golden
    wooden plastic metal steel leather heavy empty dirty pretty lovely ugly shiny rusty fancy happy
    tasty sturdy fluffy furry lonely fast slow cheap expensive favorite favourite strange unusual
    special perfect simple plain elegant professional electric male female very most more really
""")
LIGHT_VERBS = _set_of("""
    take takes taking took taken have has having had give gives giving gave make makes making made
    do does doing did get gets getting got go goes going went
""")
"""With their object these often make one verb of another language: take a picture, have a bath."""
VAGUE = LIGHT_VERBS | _set_of("""
    look looks looking see seen use used using put show shows photo picture image like need want
    buy find found big small large little old new good man woman person people thing
""")
"""Words that fit any subject, so that they are no cue to a sense."""
MASCULINE = _set_of("""
    he him his himself man men male boy boys guy guys gentleman father dad son brother husband
    uncle grandfather boyfriend mr sir bearded beard mustache moustache
""")
FEMININE = _set_of("""
    she her hers herself woman women female girl girls lady ladies mother mom mum daughter
    sister wife aunt grandmother girlfriend mrs ms miss madam pregnant
""")
PEOPLE = _set_of("""
    person people child children kid kids baby toddler crowd group couple family team others
    someone they their them themselves nonbinary binary
""")

_IRREGULAR_PLURALS = {
    "man": "men", "child": "children", "foot": "feet", "tooth": "teeth", "goose": "geese",
    "mouse": "mice", "louse": "lice", "ox": "oxen", "die": "dice", "knife": "knives",
    "wife": "wives", "leaf": "leaves", "loaf": "loaves", "calf": "calves", "half": "halves",
    "shelf": "shelves", "wolf": "wolves", "scarf": "scarves", "hoof": "hooves", "thief": "thieves",
    "cactus": "cacti", "fungus": "fungi", "antenna": "antennae", "larva": "larvae",
}  # fmt: skip
_AGREEING = {"is": "are", "was": "were", "has": "have", "this": "these", "that": "those"}


def words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())


def singulars(word: str) -> list[str]:
    """The nouns whose plural `word` could be, likeliest first."""
    guesses = [word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y"]
    guesses += [
        word.removesuffix(many) + one
        for one, many in _IRREGULAR_PLURALS.items()
        if word.endswith(many)
    ]
    return [guess for guess in guesses if word in (_regular_plural(guess), plural(guess))]


def plural(noun: str) -> str:
    for one, many in _IRREGULAR_PLURALS.items():
        if noun.endswith(one) and (noun == one or one in ("man", "knife", "shelf")):
            return noun.removesuffix(one) + many
    return noun + "es" if noun.endswith("o") else _regular_plural(noun)


def _regular_plural(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "z", "ch", "sh")) else "s")


def is_adjective(word: str) -> bool:
    return word in ADJECTIVES or word.endswith(("ed", "ful", "ous", "less", "ible", "able", "est"))


def replace_noun(text: str, start: int, end: int, noun: str, many: bool) -> str:
    """`text` with the span replaced by `noun`, and the words beside it made to agree."""
    old = text[start:end]
    new = plural(noun) if many else noun
    before, after = text[:start], text[end:]
    if many != bool(singulars(old.lower())):
        swaps = _AGREEING if many else {b: a for a, b in _AGREEING.items()}

        def agree(match: re.Match[str]) -> str:
            return _cased_like(match[0], swaps.get(match[0].lower(), match[0]))

        before = re.sub(r"(?i)\b(this|that|these|those)(?= $)", agree, before)
        after = re.sub(r"(?<=^ )(is|are|was|were|has|have)\b", agree, after)
        if many:
            before = re.sub(r"(?i)\ban? (?=(\S+ ){0,2}$)(?!.*\b(of|with|in|on|and) )", "", before)
        else:
            before = re.sub(r"(?i)\b(pair|set) of (?=(\S+ )?$)", "", before)
    article = "an" if new[0] in "aeiou" else "a"
    before = re.sub(r"(?i)\ban?(?= $)", lambda match: _cased_like(match[0], article), before)
    return _cased_like(text, before + new + after)


def _cased_like(model: str, text: str) -> str:
    return text[0].upper() + text[1:] if model[0].isupper() else text
