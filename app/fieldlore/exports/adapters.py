"""An adapter as a PEFT folder, and a release as a whole model."""

import io
from collections.abc import Callable
from pathlib import Path
from zipfile import ZipFile

from fieldlore.connection import FieldloreError, Json

FILES = ("adapter_config.json", "adapter_model.safetensors")


def write_adapter(run: Json, read: Callable[[str], bytes], folder: Path) -> None:
    """Where releases have changed the base, it is merged here, into `base` beside the adapter's files."""
    if run["target"] != "answers" or not (weights := run["weights"]):
        raise FieldloreError("only a run for answers that passed its check has an adapter to export")
    if folder.exists() and any(folder.iterdir()):
        raise FieldloreError(f"{folder} is not empty: name a new folder")
    if weights["adapter"]:
        ZipFile(io.BytesIO(read(weights["adapter"]))).extractall(folder, FILES)
    if weights["merged"]:
        try:
            from fieldlore_workers.calibration.writer import Writer
        except ImportError:
            raise FieldloreError('merging a release needs the extra `torch`: pip install ".[torch]"') from None
        writer = Writer(weights["base"], [read(each) for each in weights["merged"]])
        writer.model.save_pretrained(folder / "base")
        writer.tokenizer.save_pretrained(folder / "base")
