"""Downloads Whisper as its makers publish it, and lays its weights out once for CTranslate2, as 8-bit integers.

CTranslate2's own converter needs PyTorch and Transformers, which take gigabytes.
"""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from filelock import FileLock
from numpy.typing import NDArray
from platformdirs import user_cache_path
from safetensors.numpy import load_file

# The smaller models mishear characters in clearly read Mandarin.
_REPOSITORY = "openai/whisper-medium"
_REVISION = "abdf7c39ab9d0397620ccaea8974cc764cd0953e"

_Weights = dict[str, NDArray[np.float32]]


def published(file: str) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read once, on import
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(_REPOSITORY, file, revision=_REVISION))


def settings(file: str) -> Any:
    return json.loads(published(file).read_bytes())


def fetch_model() -> Path:
    """The folder of the converted model, which is made unless it is cached."""
    folder = user_cache_path("fieldlore") / f"whisper-{_REVISION[:8]}-int8"
    unfinished = folder.with_suffix(".unfinished")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            unfinished.mkdir(exist_ok=True)
            _model().save(str(unfinished))
            unfinished.rename(folder)
    return folder


def _model() -> Any:
    sizes, decoding = settings("config.json"), settings("generation_config.json")
    model = WhisperSpec(
        *(sizes[f"{half}_{n}"] for half in ("encoder", "decoder") for n in ("layers", "attention_heads"))
    )
    _fill(model, load_file(published("model.safetensors")))
    ids = settings("vocab.json") | settings("added_tokens.json")
    model.register_vocabulary(sorted(ids, key=ids.get))
    model.config.suppress_ids = decoding["suppress_tokens"]
    model.config.suppress_ids_begin = decoding["begin_suppress_tokens"]
    model.config.lang_ids = sorted(decoding["lang_to_id"].values())
    model.validate()
    model.optimize(quantization="int8")
    return model


def _fill(model: Any, weights: _Weights) -> None:
    _affine(model.encoder.conv1, weights, "model.encoder.conv1")
    _affine(model.encoder.conv2, weights, "model.encoder.conv2")
    # Whisper scores its next token with the matrix that embeds tokens.
    model.decoder.embeddings.weight = model.decoder.projection.weight = weights["model.decoder.embed_tokens.weight"]
    for half, name in ((model.encoder, "model.encoder"), (model.decoder, "model.decoder")):
        half.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
        _norm(half.layer_norm, weights, f"{name}.layer_norm")
        for number, layer in enumerate(half.layer):
            _layer(layer, weights, f"{name}.layers.{number}")


def _layer(layer: Any, weights: _Weights, name: str) -> None:
    _attention(layer.self_attention, weights, f"{name}.self_attn", ("q k v", "out"))
    if name.startswith("model.decoder"):
        _attention(layer.attention, weights, f"{name}.encoder_attn", ("q", "k v", "out"))
    _affine(layer.ffn.linear_0, weights, f"{name}.fc1")
    _affine(layer.ffn.linear_1, weights, f"{name}.fc2")
    _norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")


def _attention(attention: Any, weights: _Weights, name: str, stacks: tuple[str, ...]) -> None:
    _norm(attention.layer_norm, weights, f"{name}_layer_norm")
    for linear, stack in zip(attention.linear, stacks, strict=True):
        _affine(linear, weights, *(f"{name}.{part}_proj" for part in stack.split()))


def _affine(target: Any, weights: _Weights, *names: str) -> None:
    """Stacks the named maps into one. Keys have no bias."""
    none = np.zeros(len(weights[f"{names[0]}.weight"]), np.float32)
    target.weight = np.concatenate([weights.pop(f"{name}.weight") for name in names])
    target.bias = np.concatenate([weights.get(f"{name}.bias", none) for name in names])


def _norm(target: Any, weights: _Weights, name: str) -> None:
    target.gamma, target.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
