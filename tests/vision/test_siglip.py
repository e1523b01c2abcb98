import numpy as np
from PIL import Image

from picsense.downloads import fetch
from picsense.vision import siglip
from picsense.vision.pictures import load_picture


def test_the_int8_encoder_agrees_with_the_float32_model(examples):
    import torch
    from transformers import SiglipImageProcessorPil, SiglipVisionModel

    folder, paths = fetch(siglip.MODEL), [examples / "bat.png", examples / "baseball-bat.png"]
    images = [Image.open(path).convert("RGB") for path in paths]
    inputs = SiglipImageProcessorPil.from_pretrained(folder)(images, return_tensors="pt")
    with torch.inference_mode():
        exact = SiglipVisionModel.from_pretrained(folder)(**inputs).pooler_output
    ours = siglip.embed_pictures([load_picture(path) for path in paths])
    cosines = ours @ torch.nn.functional.normalize(exact).numpy().T
    assert cosines.diagonal().min() > 0.98
    assert cosines[0, 1] < 0.9


def test_a_vector_does_not_depend_on_its_batch(examples):
    bat, other = examples / "bat.png", examples / "baseball-bat.png"
    alone = siglip.embed_pictures([load_picture(bat)])
    together = siglip.embed_pictures([load_picture(other), load_picture(bat)])
    assert np.array_equal(alone[0], together[1])
