"""Sentence vectors from an int8 MiniLM, on the CPU."""

import os
from collections.abc import Iterator, Sequence

import numpy as np
import tokenizers
from numpy.typing import NDArray

_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_WEIGHTS = "onnx/model_quantized.onnx"
_VOCABULARY = "tokenizer.json"
_TEXT_TOKENS = 256  # the length that the model is published for; the rest of a text is ignored
_BATCH_TOKENS = 1024

EMBEDDER = f"{_REPOSITORY}@{_REVISION[:8]}/int8"
DIMENSIONS = 384


def fetch_model() -> None:
    """Downloads the model, unless it is cached."""
    _fetch(_VOCABULARY)
    _fetch(_WEIGHTS)


class Embedder:
    def __init__(self, threads: int = 1) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, as the runtime loads
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._model = onnxruntime.InferenceSession(_fetch(_WEIGHTS), options, providers=["CPUExecutionProvider"])
        tokenizers.set_max_threads(threads)
        self._tokenizer = tokenizers.Tokenizer.from_file(_fetch(_VOCABULARY)).compile()

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector a text, in order. The int8 scale is set per batch, so neighbours shift a vector slightly."""
        cut = tokenizers.Truncation(_TEXT_TOKENS)
        encodings = self._tokenizer.encode_batch(list(texts), padding=None, truncation=cut, encode_special_tokens=True)
        rows = [encoding.ids for encoding in encodings]
        vectors = np.empty((len(rows), DIMENSIONS), np.float32)
        for batch in _batches([len(row) for row in rows]):
            vectors[batch] = self._pool([rows[index] for index in batch])
        return vectors

    def _pool(self, rows: list[list[int]]) -> NDArray[np.float32]:
        lengths = np.array([len(row) for row in rows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(rows)
        inputs = {"input_ids": ids, "attention_mask": mask.astype(np.int64), "token_type_ids": np.zeros_like(ids)}
        sums = (self._model.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1)
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Indexes of texts of like length, since padding costs as much as words do."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if (len(batch) + 1) * lengths[index] > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def _fetch(file: str) -> str:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read once, on import
    from huggingface_hub import hf_hub_download

    # Given a commit, the hub's client returns a cached file without asking the network.
    return hf_hub_download(_REPOSITORY, file, revision=_REVISION)
