"""A language model with its adapters, and text as that model reads it."""

import io
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

RANK = 16
ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors")
Message = Mapping[str, str]


class Writer:
    def __init__(self, base: str, merged: Sequence[bytes] = (), dtype: torch.dtype | None = None) -> None:
        """`base` is a folder, or a name on the Hugging Face hub with an optional @REVISION. None of its code is run."""
        logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        name, _, revision = (base, "", "") if Path(base).is_dir() else base.partition("@")
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        is_narrow = torch.cuda.is_bf16_supported(False) if self.device.type == "cuda" else False
        source: dict[str, Any] = {"revision": revision or "main", "trust_remote_code": False}
        self.tokenizer: Any = AutoTokenizer.from_pretrained(name, **source)
        if not self.tokenizer.chat_template:
            raise ValueError(f"{base} has no chat template: name an instruction-tuned model")
        dtype = dtype or (torch.bfloat16 if is_narrow else torch.float32)
        self.model: Any = AutoModelForCausalLM.from_pretrained(name, **source, dtype=dtype, use_safetensors=True)
        self.revision: str = getattr(self.model.config, "_commit_hash", None) or ""
        self.model = self.model.to(self.device).eval()
        for adapter in merged:
            self.wear(adapter)
            self.model = self.model.merge_and_unload()
        self._marks = re.compile("|".join(map(re.escape, self.tokenizer.get_added_vocab())) or "$^")

    def wear(self, adapter: bytes | None, trainable: bool = False, seed: int = 0) -> None:
        """In place of the one that it wears. To train from none is to train a new one."""
        self.model = self.model.unload() if isinstance(self.model, PeftModel) else self.model
        if adapter:
            with _unpacked(adapter) as folder:
                self.model = PeftModel.from_pretrained(self.model, folder, is_trainable=trainable).eval()
        elif trainable:
            torch.manual_seed(seed)
            terms = LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules="all-linear", task_type="CAUSAL_LM")
            self.model = get_peft_model(self.model, terms).eval()

    def adapter(self) -> bytes:
        """PEFT's own two files, zipped."""
        with tempfile.TemporaryDirectory() as folder, ZipFile(packed := io.BytesIO(), "w") as archive:
            self.model.save_pretrained(folder, save_embedding_layers=False)
            for name in ADAPTER_FILES:
                archive.writestr(name, Path(folder, name).read_bytes())
        return packed.getvalue()

    def prompt(self, messages: Sequence[Message]) -> list[int]:
        said = [{"role": each["role"], "content": self._as_text(each["content"])} for each in messages]
        return self._ids(self.tokenizer.apply_chat_template(said, add_generation_prompt=True, tokenize=False))

    def answer(self, text: str) -> list[int]:
        return [*self._ids(self._as_text(text)), self.tokenizer.eos_token_id]

    @torch.inference_mode()
    def write(self, prompts: Sequence[list[int]], most: int, temperature: float = 0) -> list[list[int]]:
        """Each answer, with its closing token if it came to one."""
        end, longest = self.tokenizer.eos_token_id, max(map(len, prompts))
        ids = torch.tensor([[end] * (longest - len(each)) + each for each in prompts], device=self.device)
        mask = torch.tensor([[0] * (longest - len(each)) + [1] * len(each) for each in prompts], device=self.device)
        sampling = {"do_sample": True, "temperature": temperature} if temperature else {"do_sample": False}
        written = self.model.generate(ids, attention_mask=mask, max_new_tokens=most, pad_token_id=end, **sampling)
        return [each[: each.index(end) + 1] if end in each else each for each in written[:, longest:].tolist()]

    def text(self, ids: list[int]) -> str:
        return str(self.tokenizer.decode(ids, skip_special_tokens=True)).strip()

    def _ids(self, text: str) -> list[int]:
        return list(self.tokenizer(text, add_special_tokens=False)["input_ids"])

    def _as_text(self, text: str) -> str:
        """Someone who types the mark that ends a turn does not end one."""
        return self._marks.sub(lambda mark: f"{mark[0][0]}\u200b{mark[0][1:]}" if mark[0].strip() else mark[0], text)


@contextmanager
def _unpacked(adapter: bytes) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder, ZipFile(io.BytesIO(adapter)) as archive:
        archive.extractall(folder, ADAPTER_FILES)
        yield folder
