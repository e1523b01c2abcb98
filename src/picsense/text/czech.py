"""Declining a Czech noun from its dictionary form, its gender, and whether it is animate.

A noun's ending and gender give its pattern, named by the grammars' model word. The words that
depart from their pattern in a common way are listed; rarer departures get the regular form.
"""

import re
from functools import lru_cache
from itertools import pairwise

from picsense.types import Noun

Cases = tuple[str, ...]
"""Nominative, genitive, dative, accusative, locative and instrumental."""

LOCATIVE, INSTRUMENTAL = 4, 5

# The singular's endings, then the plural's. `=` is the dictionary form, `0` the bare stem, and `^`
# softens the consonant before it.
_PATTERNS = {
    "pán": "= a ovi a ovi em / ^i ů ům y ech y",
    "muž": "= e i e i em / i ů ům e ích i",
    "předseda": "= y ovi u ovi ou / ové ů ům y ech y",
    "hrad": "= u u = u em / y ů ům y ech y",
    "most": "= u u = ^e em / y ů ům y ech y",
    "les": "= a u = ^e em / y ů ům y ech y",
    "stroj": "= e i = i em / e ů ům e ích i",
    "žena": "= y ^e u ^e ou / y 0 ám y ách ami",
    "růže": "= e i i i í / e í ím e ích emi",
    "ulice": "= e i i i í / e 0 ím e ích emi",
    "píseň": "= e i = i í / e í ím e ích emi",
    "kost": "= i i = i í / i í em i ech mi",
    "město": "= a u = ^e em / a 0 ům a ech y",
    "jablko": "= a u = u em / a 0 ům a ách y",
    "centrum": "= a u = u em / a 0 ům a ech y",
    "studio": "= a u = u em / a í ím a ích i",
    "téma": "= tu tu = tu tem / ta t tům ta tech ty",
    "moře": "= e i = i em / e í ím e ích i",
    "hřiště": "= e i = i em / e 0 ím e ích i",
    "kuře": "= ete eti = eti etem / ata at atům ata atech aty",
    "stavení": "= = = = = ím / = = ím = ích ími",
    "taxi": "= = = = = = / = = = = = =",
}
_ADJECTIVES = {
    "animate": "ý ého ému ého ém ým / ^í ých ým é ých ými",
    "m": "ý ého ému ý ém ým / é ých ým é ých ými",
    "f": "á é é ou é ou / é ých ým é ých ými",
    "n": "é ého ému é ém ým / á ých ým á ých ými",
}
_SOFT = ".*[cčďjňřšťž]|.*[aei]tel|.*král|cíl|chmel|jitrocel|kněz|kotel|motýl|plevel|pytel|vítěz"
_VOWELS = "aáeéěiíoóuúůyý"
# The first expression that a word matches gives its pattern.
_RULES = {
    "animate": {".*a": "předseda", f"{_SOFT}|.*ce": "muž", ".*[eiuy]": "taxi", ".*": "pán"},
    "m": {
        "pastel|plac|tác": "hrad",
        f"{_SOFT}|.*dce": "stroj",
        ".*[eiouy]": "taxi",
        "chléb|chlév|domov|dvůr|klášter|komín|kostel|kout|les|mlýn|oběd|ostrov|oves|svět|sýr|"
        "venkov|zákon|život": "les",
        "byt|dům|hrad|led|most|nos|obchod|obraz|ocas|plot|sál|sklad|strom|strop|stůl|vůz|úřad|"
        "záchod": "most",
        ".*": "hrad",
    },
    "f": {
        ".*a": "žena",
        ".*(ice|lžíce|yně|šile)": "ulice",
        ".*[eě]": "růže",
        ".*(t|moc|paměť)|měď|myš|noc|řeč|rez|rtuť|směs|sůl|věc|zeď|zvěř": "kost",
        f".*[{_VOWELS}]": "taxi",
        ".*": "píseň",
    },
    "n": {
        ".*[aeiu](o|um)": "studio",
        ".*[ghk]o": "jablko",
        ".*(um|ivo|tvo|smo|ero)": "centrum",
        ".*o": "město",
        ".*ma": "téma",
        ".*iště|vejce": "hřiště",
        ".*ce|moře|nebe|pole|vole": "moře",
        ".*([čřž]e|ě)|house|kůzle|prase|sele|tele": "kuře",
        ".*í": "stavení",
        ".*": "taxi",
    },
}
# How a masculine or feminine stem differs from the dictionary form.
_FLEETING_E = re.compile(  # zámek, zámku
    f"(?!.*(?:[bv]lek|česnek|úsek)$).*[{_VOWELS}rl][^{_VOWELS}]+[eě][kc]|.*[^lř]eň|.*[oíá]jem|"
    f"(?!.*[jl]ev$).*[^{_VOWELS}]ev|březen|buben|datel|ďábel|dehet|hrozen|kel|kotel|kozel|len|lev|"
    "loket|násep|nehet|ocet|orel|osel|oves|pes|počet|posel|pytel|ret|rez|sen|sysel|účet|úhel|uhel|"
    "uzel|zeď"
)
_RINGED = re.compile("bůh|důl|dům|dvůr|hnůj|hůl|kůň|nůž|stůl|sůl|vůl|vůz")  # stůl, stolu
_LATIN = re.compile("(.*[st]m|.*vir|cykl|glób|eukalypt|papyr)us")  # rytmus, rytmu
_ODD_STEMS = {
    "chléb": "chleb", "déšť": "dešť", "hrách": "hrach", "kámen": "kamen", "mráz": "mraz",
    "práh": "prah", "sníh": "sněh", "švec": "ševc", "vítr": "větr",
}  # fmt: skip
_ODD_PLURALS = {
    "člověk": "lidé lidí lidem lidi lidech lidmi",
    "dítě": "děti dětí dětem děti dětech dětmi",
    "dveře": "dveře dveří dveřím dveře dveřích dveřmi",
    "kůň": "koně koní koním koně koních koňmi",
    "noha": "nohy nohou nohám nohy nohách nohama",
    "oko": "oči očí očím oči očích očima",
    "přítel": "přátelé přátel přátelům přátele přátelích přáteli",
    "ruka": "ruce rukou rukám ruce rukou rukama",
    "ucho": "uši uší uším uši uších ušima",
}
_FEMININE_IN_PLURAL = ("dítě", "oko", "ucho")
_ODD_BARE_STEMS = {  # The genitive plural: kráva, krav.
    "alb": "alb", "bank": "bank", "blán": "blan", "boud": "bud", "brán": "bran", "dír": "děr",
    "dráh": "drah", "houb": "hub", "jám": "jam", "kaps": "kapes", "kart": "karet", "kráv": "krav",
    "líp": "lip", "lžíc": "lžic", "mouch": "much", "placht": "plachet", "rán": "ran", "síl": "sil",
    "skál": "skal", "tráv": "trav", "troub": "trub", "váh": "vah", "vejc": "vajec", "vrán": "vran",
    "žáb": "žab", "žíl": "žil",
}  # fmt: skip
_PLURAL_ONLY = {
    "m": ".*(?<!e)(?<!safet)y|.*(če|tě)|smyčce",
    "f": "(?!whisky).*y|brýle|dveře|housle|hrábě|jesle|kamaše|kleště|saně|saze|šle|štafle|vidle",
    "n": ".*[^mo]a",
}
_SOFTENED = {"ch": "š", "k": "c", "h": "z", "g": "z", "r": "ř", "d": "ď", "t": "ť", "n": "ň"}
_PREPOSITION = re.compile("[kosuvz]e?|bez|do|na|od|pod?|pro(ti)?|před|za")


@lru_cache(maxsize=8192)
def decline(noun: Noun, plural: bool) -> Cases:
    """Empty for the singular of a noun that has none, such as *nůžky*."""
    words = noun.lemma.split()
    head = _head(words, noun.gender)
    if not plural and _is_plural(words[head], noun.gender):
        return ()
    last = head + _agrees_after(words, head, noun.gender)
    columns = [
        _word(word, noun, plural, i != head) if i <= last else (word,) * 6
        for i, word in enumerate(words)
    ]
    return tuple(map(" ".join, zip(*columns, strict=True)))


def agreement(noun: Noun, plural: bool) -> str:
    """What adjectives and verbs agree with: `m`, `f`, `n` or `animate`."""
    if plural and noun.lemma.split()[-1] in _FEMININE_IN_PLURAL:
        return "f"
    return "animate" if noun.animate else noun.gender


def takes_locative(before: str) -> bool:
    """Whether the text ends in a preposition of the locative, and perhaps adjectives."""
    return bool(re.search(r"(?i)\b(na|o|po|při|ve?) (\w+([éí]m?|[ýí]ch|o|ě),? )*$", before))


def vocalised(before: str, word: str, instrumental: bool) -> str:
    """The text before `word`, with a closing preposition as it is said there: *se psem*.

    Before any other case than the instrumental, *se* is the reflexive pronoun.
    """
    if not (match := re.search(rf"(?i)\b([kvz{'s' * instrumental}])e? $", before)):
        return before
    alike = {"k": "kg", "v": "vf"}.get(match[1].lower(), "szšž")
    cluster = re.match(
        f"[^{_VOWELS}]([{alike}]|[^{_VOWELS}rl][^{_VOWELS}])|ps|měst|lž|dv[oř]", word
    )
    needs_vowel = word[0].lower() in alike or (cluster and not word.startswith("ch"))
    return f"{before[: match.end(1)]}{'e' * bool(needs_vowel)} "


def _head(words: list[str], gender: str) -> int:
    """The place of the noun, after any adjectives."""
    for place, (word, following) in enumerate(pairwise(words)):
        is_verbal = gender == "n" and word.endswith(("ání", "ení", "ění", "utí"))
        if word[-1] not in "áéíý" or is_verbal or _PREPOSITION.fullmatch(following):
            return place
    return len(words) - 1


def _agrees_after(words: list[str], head: int, gender: str) -> bool:
    """As in the name of a species: *hohol bělavý*."""
    return len(words) == head + 2 and words[-1][-1] == {"m": "ý", "f": "á", "n": "é"}[gender]


def _is_plural(word: str, gender: str) -> bool:
    return bool(re.fullmatch(_PLURAL_ONLY[gender], word))


def _word(word: str, noun: Noun, plural: bool, is_adjective: bool) -> Cases:
    kind = agreement(noun, plural)
    if is_adjective or re.fullmatch(".*(né|ské)" if noun.gender == "n" else ".*[áíý]", word):
        endings = _endings(_ADJECTIVES[kind], plural)
        if word.endswith("í"):
            return tuple(word + re.sub(r"^\^?(ou|.)", "", ending) for ending in endings)
        return tuple(_join(word[:-1], ending) for ending in endings)
    if plural and word in _ODD_PLURALS:
        return tuple(_ODD_PLURALS[word].split())
    if _is_plural(word, noun.gender):
        ending = {"m": "", "f": "a" if word.endswith("y") else word[-1], "n": "o"}[noun.gender]
        word = _soft_stem(word) if word[-1] == "ě" and not ending else word[:-1] + ending
    pattern = next(p for rule, p in _RULES[kind].items() if re.fullmatch(rule, word))
    if noun.gender == "n" or word[-1] in _VOWELS:
        stem = word if pattern == "téma" else _soft_stem(word.removesuffix("m"))
    else:
        stem = _stem(word)
    endings = _endings(_PATTERNS[pattern], plural)
    if plural and noun.animate and pattern != "taxi":
        endings[0] = _animate_plural(word) or endings[0]
    if re.search("[bmpv]ě$", word):  # země, zeměmi
        endings = [re.sub("^e", "ě", ending) for ending in endings]
    elif pattern == "kost" and stem[-1] in "ďť":  # zeď, zdem
        stem = _join(stem, "i")[:-1]
    return tuple(word if ending == "=" else _join(stem, ending) for ending in endings)


def _endings(pattern: str, plural: bool) -> list[str]:
    return pattern.split("/")[plural].split()


def _animate_plural(word: str) -> str | None:
    if re.fullmatch(".*(ista|[aei]tel|čan)|soused|anděl|manžel|host", word) and word != "datel":
        return "é"
    return "ové" if re.fullmatch(".*[fgm]|.*král|otec|pán|syn", word) else None


def _stem(word: str) -> str:
    if word in _ODD_STEMS:
        return _ODD_STEMS[word]
    if _FLEETING_E.fullmatch(word):
        return _soft_stem(word[:-1]) + word[-1]
    if _RINGED.fullmatch(word):
        return word.replace("ů", "o")
    return word[:-2] if _LATIN.fullmatch(word) else word


def _soft_stem(word: str) -> str:
    """A word less its last vowel. Before *ě*, the letters d, t and n stand for ď, ť and ň."""
    stem = word[:-1]
    return stem[:-1] + _SOFTENED[stem[-1]] if re.search("[dtn]ě$", word) else stem


def _join(stem: str, ending: str) -> str:
    if ending == "0":
        return _bare(stem)
    if ending == "ech" and stem[-1:] in ("g", "h", "k"):
        ending = "^ích"
    if ending == "^í" and stem.endswith(("sk", "ck")):
        return stem[:-2] + ("ští" if stem[-2] == "s" else "čtí")
    if ending.startswith("^"):
        ending = "ě" if ending == "^e" and stem[-1:] in tuple("bfmpv") else ending[1:]
        stem = re.sub("(?:ch|[dghknrt])$", lambda last: _SOFTENED[last[0]], stem)
    elif ending == "y" and stem[-1:] in tuple("cčďjňřšťž"):
        ending = "i"
    if stem[-1:] in tuple("ďťň") and ending[0] in "eií":
        stem, ending = stem[:-1] + "dtn"["ďťň".index(stem[-1])], re.sub("^e", "ě", ending)
    return stem + ending


def _bare(stem: str) -> str:
    """A stem without an ending parts its last two consonants: *matka*, *matek*."""
    if stem in _ODD_BARE_STEMS:
        return _ODD_BARE_STEMS[stem]
    is_syllable = re.search(f"[^{_VOWELS}][lr][^k]$", stem)
    if not is_syllable and re.search(f"[^{_VOWELS}][klmnrv]$|[^{_VOWELS}m]b$", stem):
        return _join(stem[:-1], "e") + stem[-1]
    return stem
