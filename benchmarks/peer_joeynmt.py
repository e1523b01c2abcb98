"""The peer: JoeyNMT 2.3.0 in the sizes of ours. Prints its target pieces a second in training, and
its seconds for a beam search of a fixed number of steps. Usage: FOLDER ARCH UPDATES BEAM STEPS."""

import logging
import re
import sys
import time
from pathlib import Path
from statistics import harmonic_mean

from joeynmt.config import parse_global_args
from joeynmt.prediction import predict, prepare
from joeynmt.training import train

folder, arch = Path(sys.argv[1]), sys.argv[2]
updates, beam, steps = map(int, sys.argv[3:])
shared = {"embeddings": {"embedding_dim": 128, "scale": True}, "dropout": 0.3}
if arch == "transformer":
    sizes = {"num_layers": 4, "num_heads": 4, "hidden_size": 128, "ff_size": 256}
    encoder = decoder = {"type": "transformer", "layer_norm": "pre", **sizes, **shared}
else:
    shared |= {"type": "recurrent", "rnn_type": "gru", "hidden_size": 256, "num_layers": 1}
    encoder = {"bidirectional": True, **shared}
    decoder = {"attention": "bahdanau", "init_hidden": "bridge", "input_feeding": True, **shared}
side = {"level": "word", "lowercase": False, "voc_file": str(folder / "vocabulary")}


def config(name: str) -> dict:
    (folder / arch / name).mkdir(parents=True)
    return {
        "name": "peer",
        "model_dir": str(folder / arch / name),
        "use_cuda": False,
        "data": {
            "train": str(folder / "train"),
            "dev": str(folder / "test"),
            "src": {"lang": "en", **side},
            "trg": {"lang": "de", **side},
        },
        "training": {
            "batch_type": "token",
            "batch_size": 4096 if arch == "transformer" else 2048,
            "normalization": "tokens",
            "label_smoothing": 0.1,
            "learning_rate": 0.001,
            "scheduling": "warmupinversesquareroot",
            "clip_grad_norm": 1.0,
            "updates": updates,
            "logging_freq": updates // 5,
            "validation_freq": 1000 * updates,
        },
        "testing": {
            "batch_size": 64,
            "beam_size": beam,
            "beam_alpha": 1.0,
            "min_output_length": steps,
            "max_output_length": steps,
        },
        "model": {
            "tied_embeddings": True,
            "tied_softmax": arch == "transformer",
            "encoder": encoder,
            "decoder": decoder,
        },
    }


log = folder / f"{arch}.log"
logging.getLogger("joeynmt.training").addHandler(logging.FileHandler(log))
train(0, 1, config("train"), skip_test=True)
speeds = re.findall(r"Tokens per Sec: +(\d+)", log.read_text())[1:]  # The first holds its warm-up.

args = parse_global_args(config("search"), rank=0, mode="train")
model, _, test, _ = prepare(args, rank=0, mode="train")
start = time.perf_counter()
predict(model, test, args.device, 0, args=args.test, autocast=args.autocast)
print(harmonic_mean(list(map(int, speeds))), time.perf_counter() - start)
