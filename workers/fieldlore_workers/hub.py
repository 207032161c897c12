"""Published models, each pinned to one commit."""

import os
from dataclasses import dataclass
from pathlib import Path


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

    def folder(self) -> Path:
        """Holds the configuration and the weights."""
        self.file("config.json")
        return self.file("model.safetensors").parent


def fetch_base(base: str) -> None:
    """A user's language model, named with an optional @REVISION. Without the network, a cached copy will do."""
    from huggingface_hub import snapshot_download

    name, _, revision = base.partition("@")
    snapshot_download(name, revision=revision or None, allow_patterns=["*.json", "*.jinja", "model*.safetensors"])
