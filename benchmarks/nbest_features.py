"""What vec, prob and crossed add to the CPU time of tuning and of re-ranking a 100-best list.

Every sentence gets random class probabilities, since only the cost is measured.
"""

import tempfile
import time
from collections import deque
from pathlib import Path

import numpy as np
from corpora import DATA

from picsense.formats.vectors import write_vectors
from picsense.toolkit.reranking import Reranker
from picsense.toolkit.settings import Scoring
from picsense.toolkit.tuning import tune_file

LIST = DATA / "nbest/test_2016_flickr.en-de.100best.gz"
REFERENCE = DATA / "multi30k/data/task1/tok/test_2016_flickr.lc.norm.tok.de"

with tempfile.TemporaryDirectory() as folder:
    weights, vectors = Path(folder, "weights"), Path(folder, "vgg16.npy")
    write_vectors(vectors, np.random.default_rng(0).dirichlet(np.full(1000, 0.01), 1000))
    scoring = Scoring(tokenized=True)
    tune_file(LIST, [REFERENCE], None, scoring)  # Loads MIRA's compiled loop.
    for add in ([], ["vec"], ["prob"], ["crossed"]):
        features = [vectors] if add else []
        start = time.process_time()
        tune_file(LIST, [REFERENCE], weights, scoring, features=features, add=add)
        tuned = time.process_time()
        deque(Reranker(weights=weights, features=features).rerank([LIST]), 0)
        end = time.process_time()
        print(f"{''.join(add) or 'none':8} tune {tuned - start:.1f} s, rerank {end - tuned:.1f} s")
