"""A real model behind a real server: SmolLM2 in llama.cpp, on loopback."""

import json
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import gguf
import httpx
from huggingface_hub import snapshot_download
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_fixed

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


def write_gguf(path):
    """Repacks the makers' weights in 8 bits. llama.cpp's own converter would need torch and transformers."""
    folder = Path(snapshot_download(MODEL, allow_patterns=["config.json", "tokenizer*.json", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(path, "llama")
    _add_shape(writer, config)
    _add_vocabulary(writer, folder)
    _add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_vocabulary(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def _add_weights(writer, folder, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    for name, stored in gguf.utility.SafetensorsLocal(folder / "model.safetensors").tensors.items():
        weights = gguf.dequantize(stored.mmap_bytes(), gguf.GGMLQuantizationType.BF16).reshape(stored.shape)
        if name.endswith(("q_proj.weight", "k_proj.weight")):  # llama.cpp rotates neighbouring rows, not halves
            weights = weights.reshape(-1, 2, head // 2, weights.shape[1]).swapaxes(1, 2).reshape(stored.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, (".weight",)), gguf.quantize(weights, kind), raw_dtype=kind)


@contextmanager
def llama_server(model, key, threads=1):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["llama-server", "-m", model, "--host", "127.0.0.1", "--port", str(port), "--api-key", key]
    command += ["--temp", "0"]
    with subprocess.Popen([*command, "--ctx-size", "2048", "--parallel", "1", "--threads", str(threads)]) as process:
        try:
            still_loading = retry_if_exception(lambda _: process.poll() is None)
            patiently = Retrying(retry=still_loading, stop=stop_after_delay(60), wait=wait_fixed(0.2), reraise=True)
            patiently(lambda: httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).raise_for_status())
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
