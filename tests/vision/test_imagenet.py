import numpy as np
import pytest
from PIL import Image

from picsense.errors import PictureError
from picsense.types import Picture
from picsense.vision import siglip
from picsense.vision.imagenet import Network, class_names
from picsense.vision.pictures import load_picture


@pytest.fixture(scope="module")
def dog(data):
    """A Boston terrier on grass."""
    return Image.open(data / "pictures/1009434119.jpg")


@pytest.mark.parametrize("size", [(500, 375), (333, 500), (256, 256), (900, 300)])
def test_the_crop_is_that_of_scaling_to_256_and_then_cutting_224(dog, size):
    image = dog.resize(size)
    width, height = (int(256 * side / min(size)) for side in size)
    left, top = round((width - 224) / 2), round((height - 224) / 2)
    scaled = image.resize((width, height), Image.Resampling.BILINEAR)
    expected = np.asarray(scaled, int)[top : top + 224, left : left + 224]
    assert abs(load_picture(image, crop=True).pixels - expected).max() <= 1


def test_resnet_in_the_processors_precision_agrees_with_float32(dog):
    pictures = [load_picture(dog, crop=True)]
    (fast,), (exact,) = (Network("resnet50", exact).embed(pictures, 1) for exact in (False, True))
    assert fast @ exact / np.linalg.norm(fast) / np.linalg.norm(exact) > 0.999


def test_vgg_gives_probabilities_in_the_order_of_the_class_names(dog):
    (probabilities,) = Network("vgg16").embed([load_picture(dog, crop=True)], 1)
    assert probabilities.sum() == pytest.approx(1, abs=1e-4)
    names = class_names()
    assert len(names) == 1000
    assert "Boston terrier" in [name for i in np.argsort(-probabilities)[:5] for name in names[i]]


def test_siglip_cannot_use_another_networks_features():
    with pytest.raises(PictureError, match="pixels"):
        siglip.embed_pictures([Picture(features={"resnet50": np.ones(2048, np.float32)})])
