"""sentence-transformers as it comes. Reads sentences from one file, saves their vectors to another."""

import json
import sys
import time
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

sentences = json.loads(Path(sys.argv[1]).read_text())
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
model.encode(sentences[:64])
began = time.perf_counter()
vectors = model.encode(sentences)
print(time.perf_counter() - began)
np.save(sys.argv[2], vectors)
