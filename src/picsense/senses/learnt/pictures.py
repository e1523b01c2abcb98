"""The pictures that MLT is given, as ResNet-50's pool5 features."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from picsense.errors import InputError
from picsense.formats.lines import check_counts
from picsense.formats.sense_data import LabelledSentence, SenseData
from picsense.formats.vectors import WIDTHS, read_pictures
from picsense.types import Picture

if TYPE_CHECKING:
    from picsense.types import Vectors

NETWORK = "resnet50"
FEATURES = WIDTHS[NETWORK]

Pictures = Sequence[Picture | None]
Pictured = list[tuple[LabelledSentence, Picture | None]]


def read_features(path: Path | None, lines: int | None) -> Pictures | None:
    """From a `.npy` file with a row for each of so many lines, if there is a file."""
    return read_pictures(path, NETWORK, lines) if path else None


def with_pictures(data: SenseData, pictures: Pictures | None) -> Pictured:
    """Each sentence with the picture of its line in the corpus."""
    if pictures is not None:
        check_counts({"the sense data's corpus": data.lines, "the list of pictures": len(pictures)})
    return [(s, None if pictures is None else pictures[s.line - 1]) for s in data.sentences]


def features_of(picture: Picture) -> Vectors:
    vector = picture.features.get(NETWORK)
    if vector is None or vector.shape != (FEATURES,):
        widths = " and ".join(str(other.size) for other in picture.features.values())
        raise InputError(
            f"mlt needs a picture's {FEATURES} {NETWORK} features, and this one has "
            f"{widths or 'none'}. Make them with picsense features"
        )
    return vector
