"""The peer: t5-base in transformers at beam 4, in batches sorted by length. A caption a line."""

import sys

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

MODEL = "google-t5/t5-base"
BATCH = 32

tokenizer = AutoTokenizer.from_pretrained(MODEL, local_files_only=True)
model = AutoModelForSeq2SeqLM.from_pretrained(MODEL, local_files_only=True)
captions = sys.stdin.read().splitlines()
order = sorted(range(len(captions)), key=lambda i: len(captions[i]))
translations = {}
for start in range(0, len(order), BATCH):
    batch = order[start : start + BATCH]
    prompts = [f"translate English to German: {captions[i]}" for i in batch]
    with torch.inference_mode():
        output = model.generate(
            **tokenizer(prompts, padding=True, return_tensors="pt"),
            num_beams=4,
            max_new_tokens=128,
            early_stopping=True,
        )
    translations.update(
        zip(batch, tokenizer.batch_decode(output, skip_special_tokens=True), strict=True)
    )
print(*(translations[i] for i in range(len(captions))), sep="\n")
