"""Published models, each pinned to one commit."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock
from platformdirs import user_cache_path

if TYPE_CHECKING:
    from tokenizers import Tokenizer


@dataclass(frozen=True)
class Published:
    repository: str
    revision: str

    def __str__(self) -> str:
        return f"{self.repository}@{self.revision[:8]}"

    def file(self, name: str) -> Path:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read once, on import
        from huggingface_hub import hf_hub_download

        # Given a commit, the hub's client returns a cached file without asking the network.
        return Path(hf_hub_download(self.repository, name, revision=self.revision))

    def tokenizer(self, most: int) -> Tokenizer:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self.file("tokenizer.json")))
        tokenizer.no_padding()
        tokenizer.enable_truncation(most)
        tokenizer.encode_special_tokens = True  # "[SEP]" in a text is text
        return tokenizer

    def folder(self) -> Path:
        """Holds the configuration and the weights."""
        self.file("config.json")
        return self.file("model.safetensors").parent


def made_once(name: str, fill: Callable[[Path], object]) -> Path:
    """A folder in the cache, which appears only once it is whole."""
    folder = user_cache_path("fieldlore", ensure_exists=True) / name
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            (unfinished := folder.with_suffix(".unfinished")).mkdir(exist_ok=True)
            fill(unfinished)
            unfinished.rename(folder)
    return folder


def fetch_base(base: str) -> None:
    """A user's language model, named with an optional @REVISION. Without the network, a cached copy will do."""
    from huggingface_hub import snapshot_download

    name, _, revision = base.partition("@")
    snapshot_download(name, revision=revision or None, allow_patterns=["*.json", "*.jinja", "model*.safetensors"])
