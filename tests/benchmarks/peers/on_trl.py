"""TRL's DPOTrainer, on the job in a file. It writes its speed, or the loss and gradients of one batch."""

import json
import os
import sys
import tempfile
import time

os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}

import torch
from datasets import Dataset
from peft import PeftModel
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import DPOConfig, DPOTrainer

job = json.load(sys.stdin)
torch.set_num_threads(job["threads"])
device = "cuda" if torch.cuda.is_available() else "cpu"
model = AutoModelForCausalLM.from_pretrained(job["base"], dtype=getattr(torch, job["dtype"])).to(device)
model = PeftModel.from_pretrained(model, job["adapter"], is_trainable=True)
tokenizer = AutoTokenizer.from_pretrained(job["base"])
rows = [
    {"prompt": tokenizer.decode(pair["prompt"])}
    | {name: tokenizer.decode(pair[name]) for name in ("chosen", "rejected")}
    for pair in job["pairs"]
]


def trainer_for(folder, **options):
    """The reference is computed once, nothing is recomputed to save memory, and nothing is logged or saved."""
    terms = DPOConfig(
        folder,
        beta=job["beta"],
        learning_rate=job["learning_rate"],
        per_device_train_batch_size=job["at_once"],
        gradient_checkpointing=False,
        max_grad_norm=0,
        bf16=False,
        use_cpu=device == "cpu",
        optim="adamw_torch_fused",
        report_to="none",
        save_strategy="no",
        logging_strategy="no",
        disable_tqdm=True,
        **options,
    )
    return DPOTrainer(model, args=terms, train_dataset=Dataset.from_list(rows), processing_class=tokenizer)


def speed(folder):
    began = time.perf_counter()
    in_order = {"train_sampling_strategy": "sequential"}
    trainer_for(folder, num_train_epochs=job["epochs"], precompute_ref_log_probs=True, **in_order).train()
    if device == "cuda":
        torch.cuda.synchronize()
    return {"seconds": time.perf_counter() - began}


def gradients(folder):
    trainer = trainer_for(folder)
    # TRL takes a copy of a trained adapter for its reference. Ours is the base model, which a copy of nothing is.
    for name, each in model.named_parameters():
        if ".ref." in name:
            each.data.zero_()
    batch = trainer._prepare_inputs(trainer.data_collator(list(trainer.train_dataset)))
    (loss := trainer.compute_loss(model.train(), batch)).backward()
    torch.save({name: each.grad for name, each in model.named_parameters() if each.grad is not None}, job["gradients"])
    return {"loss": loss.item()}


with tempfile.TemporaryDirectory() as folder:
    print(json.dumps(gradients(folder) if "gradients" in job else speed(folder)))
