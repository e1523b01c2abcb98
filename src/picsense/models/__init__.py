"""Translation networks of our own: their layers, their training and beam search."""

MANIFEST = "picsense-model.json"
"""The file that marks a folder as a finished model of our own."""

RECORD = "training.json"
"""The file that says how a model was trained, and how that went."""

CHECKPOINTS = "checkpoints"
"""The folder in which a model's unfinished training is kept."""

LATEST = "latest.safetensors"
"""The file in it that a run goes on from."""
