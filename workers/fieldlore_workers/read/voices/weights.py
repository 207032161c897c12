"""Downloads Whisper as its makers publish it, and lays its weights out once for CTranslate2, as 8-bit integers.

CTranslate2's own converter needs PyTorch and Transformers, which take gigabytes.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray
from safetensors.numpy import load_file

from fieldlore_workers.hub import Published, made_once

# The smaller models mishear characters in clearly read Mandarin.
WHISPER = Published("openai/whisper-medium", "abdf7c39ab9d0397620ccaea8974cc764cd0953e")

_Weights = dict[str, NDArray[np.float32]]


def settings(file: str) -> Any:
    return json.loads(WHISPER.file(file).read_bytes())


def fetch_model() -> Path:
    """The folder of the converted model, which is made unless it is cached."""
    return made_once(f"whisper-{WHISPER.revision[:8]}-int8", lambda folder: _model().save(str(folder)))


def _model() -> Any:
    sizes, decoding = settings("config.json"), settings("generation_config.json")
    model = WhisperSpec(
        *(sizes[f"{half}_{n}"] for half in ("encoder", "decoder") for n in ("layers", "attention_heads"))
    )
    _fill(model, load_file(WHISPER.file("model.safetensors")))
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
