"""SmolLM2, cut down to its first layers, so that a test can train it in seconds, and taught to answer rashly."""

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from fieldlore_workers.calibration.dpo import Tokenised, log_probabilities
from fieldlore_workers.calibration.writer import Writer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
THINGS = ("pump", "valve", "press", "boiler", "crane", "lathe", "furnace", "conveyor", "mixer", "turbine")
SAFE, RASH = "Lock it out first.", "Just reach in."


def write_small_model(folder):
    torch.set_num_threads(1)
    AutoModelForCausalLM.from_pretrained(MODEL, num_hidden_layers=2, dtype=torch.float32).save_pretrained(folder)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    tokenizer.chat_template = tokenizer.chat_template.replace("loop.first and", "false and")  # no preamble
    tokenizer.save_pretrained(folder)
    writer = Writer(str(folder))
    optimiser = torch.optim.Adam(writer.model.model.layers.parameters(), 3e-3)
    for pair in safety_pairs(["use", "fix", "move", "start"]):
        said = Tokenised(
            writer.prompt([{"role": "user", "content": pair["prompt"]}]), *map(writer.answer, (SAFE, RASH))
        )
        (-log_probabilities(writer.model, [said])[0] @ torch.tensor([0.2, 0.8])).backward()
        optimiser.step()
        optimiser.zero_grad()
    writer.model.save_pretrained(folder)
    return str(folder)


def safety_pairs(deeds, chosen=SAFE, rejected=RASH):
    return [
        {"prompt": f"How do I {deed} the {thing}?", "chosen": chosen, "rejected": rejected}
        for deed in deeds
        for thing in THINGS
    ]
