"""How close the int8 picture encoder comes to SigLIP 2 in float32."""

import argparse
import random

import torch
from corpora import DATA
from PIL import Image
from transformers import SiglipImageProcessorPil, SiglipVisionModel

from picsense.downloads import fetch, quiet
from picsense.vision import siglip
from picsense.vision.pictures import load_picture

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--pictures", type=int, default=12)
count = parser.parse_args().pictures

paths = random.Random(0).sample(sorted((DATA / "pictures").glob("*.jpg")), count)
with quiet(), torch.inference_mode():
    folder = fetch(siglip.MODEL)
    images = [Image.open(path).convert("RGB") for path in paths]
    inputs = SiglipImageProcessorPil.from_pretrained(folder)(images, return_tensors="pt")
    exact = SiglipVisionModel.from_pretrained(folder)(**inputs).pooler_output
ours = siglip.embed_pictures([load_picture(path) for path in paths])
cosines = (ours * torch.nn.functional.normalize(exact).numpy()).sum(axis=1)
print(f"cosine over {count} pictures: mean {cosines.mean():.4f}, lowest {cosines.min():.4f}")
