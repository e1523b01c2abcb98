"""One BPE vocabulary for both languages, learnt by SentencePiece."""

import io
from collections.abc import Sequence
from itertools import chain

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from picsense.errors import InputError
from picsense.models.batches import Pieces
from picsense.models.network import END, PAD, UNKNOWN


class Vocabulary:
    def __init__(
        self, model: bytes, order: Sequence[int], outputs: int, right_to_left: bool = False
    ) -> None:
        """`order` has SentencePiece's id for each of ours. The target's `outputs` come first."""
        self.model, self.order, self.outputs = model, list(order), outputs
        self.right_to_left = right_to_left
        """Whether a target's pieces go from its end to its start."""
        self._processor = SentencePieceProcessor(model_proto=model)
        self._ids = {theirs: ours for ours, theirs in enumerate(order)}

    @classmethod
    def learn(
        cls,
        sources: list[str],
        targets: list[str],
        size: int,
        tokenised: bool,
        right_to_left: bool = False,
    ) -> Vocabulary:
        model = io.BytesIO()
        characters = set(chain.from_iterable(sources + targets))
        if size < len(characters) + 4:
            raise InputError(
                f"the text has {len(characters)} different characters. "
                f"Raise --vocabulary to {len(characters) + 4} or more"
            )
        SentencePieceTrainer.train(
            sentence_iterator=iter(sources + targets),
            model_writer=model,
            model_type="bpe",
            vocab_size=size,
            hard_vocab_limit=False,
            character_coverage=1.0,
            normalization_rule_name="identity",
            split_by_unicode_script=not tokenised,  # A token such as l&apos; may stay whole.
            pad_id=PAD,
            unk_id=UNKNOWN,
            eos_id=END,
            bos_id=-1,
            minloglevel=2,
        )
        processor = SentencePieceProcessor(model_proto=model.getvalue())
        written = {PAD, UNKNOWN, END, *chain.from_iterable(processor.encode(targets))}
        read = set(chain.from_iterable(processor.encode(sources)))
        letters = {i for i in range(len(processor)) if len(processor.id_to_piece(i)) == 1}
        order = [*sorted(written), *sorted((read | letters) - written)]
        return cls(model.getvalue(), order, len(written), right_to_left)

    def __len__(self) -> int:
        return len(self.order)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vocabulary) and self._pieces() == other._pieces()

    def encode(self, texts: list[str], as_target: bool = False) -> list[Pieces]:
        """Each text's pieces, closed by `END`."""
        limit = self.outputs if as_target else len(self)
        # Or a pool of threads is started at every call, even for one text.
        split = self._processor.encode([" ".join(text.split()) for text in texts], num_threads=1)
        encoded = (
            [i if i < limit else UNKNOWN for theirs in pieces for i in self._ours(theirs)]
            for pieces in split
        )
        return [[*(self._turn(pieces) if as_target else pieces), END] for pieces in encoded]

    def decode(self, pieces: Pieces) -> str:
        """A target's text."""
        return " ".join(self._processor.decode([self.order[i] for i in self._turn(pieces)]).split())

    def piece(self, i: int) -> str:
        return str(self._processor.id_to_piece(self.order[i]))

    def _turn(self, pieces: Pieces) -> Pieces:
        return pieces[::-1] if self.right_to_left else pieces

    def _ours(self, theirs: int) -> Pieces:
        """A piece that was only a step on the way to longer ones falls into known parts."""
        if theirs in self._ids:
            return [self._ids[theirs]]
        rest, parts = self._processor.id_to_piece(theirs), []
        while rest:
            heads = ((n, self._processor.piece_to_id(rest[:n])) for n in range(len(rest), 0, -1))
            known = (head for head in heads if head[1] != UNKNOWN and head[1] in self._ids)
            length, head = next(known, (1, UNKNOWN))
            parts.append(self._ids[head])
            rest = rest[length:]
        return parts

    def _pieces(self) -> tuple[int, list[str]]:
        return self.outputs, [self.piece(i) for i in range(len(self))]
