"""Bring the shipped sense vectors up to date with the lexicon, embedding only what changed."""

import numpy as np

from picsense.lexicon.lexicon import built_in_entries
from picsense.senses import vectors
from picsense.senses.gender import PORTRAITS


def main() -> None:
    entries = {vectors.key(entry): entry for entry in [*built_in_entries(), *PORTRAITS]}
    records = dict(vectors.shipped())
    new = [entry for key, entry in entries.items() if key not in records]
    records.update((bytes(record["key"]), record) for record in vectors.embed(new))
    vectors.SHIPPED.mkdir(exist_ok=True)
    # Sixteen files, so that editing one entry rewrites a sixteenth of the vectors, or two.
    for digit in "0123456789abcdef":
        shard = [records[key] for key in sorted(entries) if key.startswith(digit.encode())]
        np.save(vectors.SHIPPED / f"{digit}.npy", np.array(shard, vectors.RECORD))
    print(f"{len(entries)} senses, {len(new)} embedded")


if __name__ == "__main__":
    main()
