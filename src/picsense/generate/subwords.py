"""The subword vocabularies of T5 and Marian models, read without transformers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path


class Subwords(ABC):
    """Text to pieces and back, and what the pieces tell about the model's spelling."""

    def __init__(self) -> None:
        self._spellable: dict[str, bool] = {}

    @abstractmethod
    def encode(self, text: str) -> list[str]:
        """The source pieces of a text, with `<unk>` for what the vocabulary lacks."""

    def decode(self, pieces: list[str]) -> str:
        return " ".join("".join(pieces).replace("▁", " ").split())

    def can_spell(self, character: str) -> bool:
        if character not in self._spellable:
            self._spellable[character] = self.decode(self.encode(character)) == character
        return self._spellable[character]

    def is_name(self, word: str) -> bool:
        """A vocabulary spells a word in fewer pieces in the case that it usually has."""
        return len(self.encode(word)) < len(self.encode(word.lower())) and len(word) > 3


class T5Subwords(Subwords):
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        super().__init__()
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()

    def encode(self, text: str) -> list[str]:
        return self.pieces(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def pieces(self, numbers: Iterable[int]) -> list[str]:
        return [self._tokenizer.id_to_token(number) or "<unk>" for number in numbers]

    def numbers(self, pieces: Iterable[str]) -> list[int]:
        """Of those that the vocabulary has."""
        return [n for n in map(self._tokenizer.token_to_id, pieces) if n is not None]


class SentencePieces(Subwords):
    def __init__(self, path: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        super().__init__()
        self._processor = SentencePieceProcessor(model_proto=path.read_bytes())

    def encode(self, text: str) -> list[str]:
        return [self._processor.id_to_piece(i) for i in self._processor.encode(text)]
