"""Text as the WMT multimodal tasks prepared it: lower-cased, normalised and tokenised by Moses."""

from picsense.errors import require


class TaskTokenizer:
    """Gives Multi30K's tokenised files from its raw ones, byte for byte, XML escapes included.

    The organisers prepared the 2018 test set a little otherwise, which `like_2018` follows: English
    rules for quotation marks in every language, and in English the normaliser after the tokeniser.
    """

    def __init__(self, language: str, like_2018: bool = False) -> None:
        require("lists", "sacremoses")
        from sacremoses import MosesPunctNormalizer, MosesTokenizer

        self._normalizer = MosesPunctNormalizer("en" if like_2018 else language, perl_parity=True)
        self._tokenizer = MosesTokenizer(language)
        self._normalizes_last = like_2018 and language == "en"

    def __call__(self, line: str) -> str:
        if self._normalizes_last:
            return self._normalize(self._tokenize(line.lower()))
        return self._tokenize(self._normalize(line.lower()))

    def _normalize(self, line: str) -> str:
        # Moses' rules see the line feed, which one of them takes for the character after a quote.
        # Here a mark that no rule touches stands in for it, and keeps a final space from trimming.
        return str(self._normalizer.normalize(line + "\0")).removesuffix("\0")

    def _tokenize(self, line: str) -> str:
        return str(self._tokenizer.tokenize(line, return_str=True))
