"""Merges a LoRA adapter into a published BERT or RoBERTa, and lays the result out once as an 8-bit ONNX graph.

The usual exporters need torch, which would add gigabytes to every install.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from xxhash import xxh3_64_hexdigest

from fieldlore_workers.hub import Published, made_once

Weights = dict[str, NDArray[Any]]

ADAPTER, HEADS = "adapter_model.safetensors", "heads.safetensors"
_LAYOUT = 1
_FUSED = "com.microsoft"


def name_of(base: Published, adapter: Path) -> str:
    return f"{base}+{xxh3_64_hexdigest((adapter / HEADS).read_bytes())[:8]}"


def graph_of(base: Published, adapter: Path | None = None) -> Path:
    """The graph's file, which is made unless it is cached."""
    digest = xxh3_64_hexdigest((adapter / ADAPTER).read_bytes()) if adapter else "plain"

    def fill(folder: Path) -> None:
        sizes = json.loads(base.file("config.json").read_text())
        _Graph(_merged(load_file(base.file("model.safetensors")), adapter), sizes).save(folder)

    return made_once(f"encoder-{base.revision[:8]}-{digest}-{_LAYOUT}", fill) / "graph.onnx"


def _merged(published: Weights, adapter: Path | None) -> Weights:
    weights = {name.removeprefix("roberta."): each for name, each in published.items()}
    if not adapter:
        return weights
    lora, terms = load_file(adapter / ADAPTER), json.loads((adapter / "adapter_config.json").read_text())
    for name in (name for name in lora if ".lora_A" in name):
        change = lora[name.replace("lora_A", "lora_B")].astype(np.float32) @ lora[name].astype(np.float32)
        target = name.removeprefix("base_model.model.").replace(".lora_A", "")
        weights[target] = weights[target] + change * (terms["lora_alpha"] / terms["r"])
    return weights


def _rounded(matrix: NDArray[Any], highest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Each row as small integers, and the scale of each."""
    scales = np.maximum(np.maximum(matrix.max(axis=1), -matrix.min(axis=1)), 1e-8) / highest
    scaled = matrix / scales[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scales


class _Graph:
    """Takes rows of one length, with no padding."""

    def __init__(self, weights: Weights, sizes: dict[str, Any]) -> None:
        self.weights, self.sizes = weights, sizes
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.states = self._embeddings()
        for number in range(sizes["num_hidden_layers"]):
            self.states = self._layer(self.states, f"encoder.layer.{number}")

    def save(self, folder: Path) -> None:
        from onnx import TensorProto, helper, save

        ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["rows", "tokens"])
        states = helper.make_tensor_value_info(self.states, TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "encoder", [ids], [states], self.constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        (folder / "weights").unlink(missing_ok=True)  # a stopped attempt's, which would be added to
        # Weights in a file of their own are mapped, so processes share them and unused words stay on disk.
        model = helper.make_model(graph, opset_imports=versions, ir_version=8)
        save(model, folder / "graph.onnx", save_as_external_data=True, location="weights")

    def _embeddings(self) -> str:
        table, scales = _rounded(self.weights["embeddings.word_embeddings.weight"], 127)
        words = self._node("Cast", self._node("Gather", table, "input_ids"), to=1)
        words = self._node("Mul", words, self._node("Gather", scales[:, None], "input_ids"))
        places = self.weights["embeddings.position_embeddings.weight"]
        if self.sizes["model_type"] == "roberta":  # which counts places from after its padding
            places = places[self.sizes["pad_token_id"] + 1 :]
        places = places + self.weights["embeddings.token_type_embeddings.weight"][0]
        used = self._node("Slice", places, np.array([0]), self._node("Shape", "input_ids", start=1))
        return self._normalised(words, used, "embeddings")

    def _layer(self, states: str, name: str) -> str:
        parts = (self._linear(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        attended = self._node("MultiHeadAttention", *parts, domain=_FUSED, num_heads=self.sizes["num_attention_heads"])
        attended = self._linear(attended, f"{name}.attention.output.dense")
        states = self._normalised(attended, states, f"{name}.attention.output")
        wide = self._node("Gelu", self._linear(states, f"{name}.intermediate.dense"), domain=_FUSED)
        return self._normalised(self._linear(wide, f"{name}.output.dense"), states, f"{name}.output")

    def _linear(self, given: str, name: str) -> str:
        # Seven bits: a processor without VNNI adds products in sixteen, which eight would overflow.
        matrix, scales = _rounded(self.weights[f"{name}.weight"], 63)
        bias = self.weights[f"{name}.bias"]
        return self._node("DynamicQuantizeMatMul", given, matrix.T, scales, "", bias, domain=_FUSED)

    def _normalised(self, given: str, skipped: str, name: str) -> str:
        terms = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self._node(
            "LayerNormalization", self._node("Add", given, skipped), *terms, epsilon=self.sizes["layer_norm_eps"]
        )

    def _node(self, operation: str, *given: str | NDArray[Any], **attributes: Any) -> str:
        from onnx import helper

        inputs = [each if isinstance(each, str) else self._constant(each) for each in given]
        self.nodes.append(helper.make_node(operation, inputs, [name := f"node{len(self.nodes)}"], **attributes))
        return name

    def _constant(self, value: NDArray[Any]) -> str:
        from onnx import numpy_helper

        self.constants.append(numpy_helper.from_array(value, name := f"constant{len(self.constants)}"))
        return name
