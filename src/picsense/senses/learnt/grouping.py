"""From word links to senses: inflections and compounds are joined, and noise is left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from picsense.formats.sense_data import KnownSense
from picsense.models.alignment import Sentences
from picsense.senses.learnt.links import Link
from picsense.senses.learnt.matching import Matcher, keeps_gender, keys
from picsense.text.english import FUNCTION_WORDS
from picsense.text.inflection import guessed_forms
from picsense.text.lemmas import lemmas

Group = list[Link]
"""The links of one English word that have the same sense."""


@dataclass(frozen=True)
class Thresholds:
    """What it takes for a translation to be a further sense of a word."""

    count: int = 3
    share: float = 0.05
    """Of the word's links."""


class Grouper:
    def __init__(
        self,
        sources: Sentences,
        targets: Sentences,
        links: Sequence[Link],
        language: str,
        least: Thresholds,
    ) -> None:
        self._targets, self._language, self._least = targets, language, least
        self._links: dict[str, Group] = defaultdict(list)
        self._leaning = Counter[str]()  # Above 0 for a lemma that mostly translates function words.
        for link in links:
            word = sources[link.sentence][link.place]
            self._links[word].append(link)
            self._leaning[lemmas(link.form, language)[0]] += 1 if word in FUNCTION_WORDS else -1
        self._inflections: dict[str, list[str]] = defaultdict(list)
        self._vocabulary = Counter(word for words in targets for word in words)
        for form, _ in self._vocabulary.most_common():
            for lemma in lemmas(form, language):
                self._inflections[lemma].append(form)

    def senses(self) -> dict[str, list[tuple[KnownSense, Group]]]:
        """Each English word's senses, the most frequent first, with the links behind them."""
        found = {}
        for word in self._links:
            if groups := self._groups(word):
                found[word] = list(zip(self._described(word, groups), groups, strict=True))
        return found

    def _groups(self, word: str) -> list[Group]:
        links = self._links[word]
        if word in FUNCTION_WORDS:
            return self._by_lemma(word, links)[:1]
        links = [link for link in links if self._leaning[lemmas(link.form, self._language)[0]] <= 0]
        least = max(self._least.count, self._least.share * len(links))
        kept: list[Group] = []
        for group in self._with_compounds(word, self._by_lemma(word, links), least):
            if not kept or (len(group) >= least and not self._accompanies(group, kept)):
                kept.append(group)
        return kept

    def _by_lemma(self, word: str, links: Group) -> list[Group]:
        clusters: list[set[str]] = []
        for form in _by_frequency(link.form for link in links):
            own = keys(form, word, self._language)
            related = [cluster for cluster in clusters if not cluster.isdisjoint(own)]
            clusters = [cluster for cluster in clusters if cluster.isdisjoint(own)]
            clusters.append(set(own).union(*related))
        numbers = {key: number for number, cluster in enumerate(clusters) for key in cluster}
        groups: dict[int, Group] = defaultdict(list)
        for link in links:
            groups[numbers[min(keys(link.form, word, self._language))]].append(link)
        return sorted(groups.values(), key=len, reverse=True)

    def _with_compounds(self, word: str, groups: list[Group], least: float) -> list[Group]:
        """A compound joins its part, if that is a sense already: *Spielfeld* joins *Feld*."""
        if self._language != "de":
            return groups
        joined: dict[str, Group] = {}
        senses: list[KnownSense] = []
        matcher = Matcher(word, self._language, senses)
        for group in sorted(groups, key=lambda group: len(_forms(group)[0])):
            forms = _forms(group)
            if sense := matcher.find_part(forms[0]):
                part = sense.forms[0]
                joined[part] += [link._replace(form=part) for link in group]
                continue
            joined[forms[0]] = list(group)
            if len(group) >= least:
                senses.append(KnownSense(forms[0], len(group), tuple(forms)))
                matcher = Matcher(word, self._language, senses)
        return sorted(joined.values(), key=len, reverse=True)

    def _accompanies(self, group: Group, senses: list[Group]) -> bool:
        """Whether it mostly stands beside a sense, as *dos* does in *sac à dos*. It is no rival."""
        forms = {link.whole for sense in senses for link in sense}
        taken = {link.sentence for sense in senses for link in sense}
        beside = sum(
            link.sentence not in taken and not forms.isdisjoint(self._targets[link.sentence])
            for link in group
        )
        return beside > len(group) / 2

    def _described(self, word: str, groups: list[Group]) -> list[KnownSense]:
        """A form belongs to one sense alone: first of all, to one that it was linked to."""
        seen = [_forms(group) for group in groups]
        compounds = [_by_frequency(link.whole for link in group) for group in groups]
        others = [self._other_forms(word, forms[0]) if groups[1:] else [] for forms in seen]
        owners: dict[str, int] = {}
        for lists in (seen, compounds, others) if groups[1:] else (seen,):
            for number, forms in enumerate(lists):
                for form in forms:
                    owners.setdefault(form, number)
        owned = [[form for form in owners if owners[form] == i] for i in range(len(groups))]
        return [
            KnownSense(self._name(word, group), len(group), tuple(forms))
            for forms, group in zip(owned, groups, strict=True)
        ]

    def _other_forms(self, word: str, form: str) -> list[str]:
        """Inflections that the corpus has elsewhere, and a translator may therefore write."""
        language = self._language
        related = [other for lemma in lemmas(form, language) for other in self._inflections[lemma]]
        if language != "de":  # These dictionaries have gaps.
            related += sorted(guessed_forms(form, language) & self._vocabulary.keys())
        own = keys(form, word, language)
        return [other for other in related if own & keys(other, word, language)]

    def _name(self, word: str, group: Group) -> str:
        """The lemma that most of the links have."""
        forms = Counter(link.form for link in group)
        if keeps_gender(word, self._language):
            return min(forms, key=len)
        votes = Counter(lemma for link in group for lemma in lemmas(link.form, self._language))
        return max(votes, key=lambda lemma: (votes[lemma], forms[lemma]))


def _forms(group: Group) -> list[str]:
    return _by_frequency(link.form for link in group)


def _by_frequency(forms: Iterable[str]) -> list[str]:
    return [form for form, _ in Counter(forms).most_common()]
