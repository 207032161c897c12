"""Downloads the models that the live path needs, and lays them out."""

from fieldlore_workers import applicability, classify, embed
from fieldlore_workers.compare import model
from fieldlore_workers.extract import labeller

if __name__ == "__main__":
    for part in (embed, labeller, model, applicability, classify):
        part.fetch_model()
