"""Downloads the models that the live path needs, and lays them out."""

from pathlib import Path

from fieldlore_infra.settings import Settings
from fieldlore_workers import applicability, classify, embed
from fieldlore_workers.compare import model
from fieldlore_workers.extract import labeller
from fieldlore_workers.hub import fetch_base

if __name__ == "__main__":
    for part in (embed, labeller, model, applicability, classify):
        part.fetch_model()
    if (base := Settings().base_model) and not Path(base).is_dir():
        fetch_base(base)
