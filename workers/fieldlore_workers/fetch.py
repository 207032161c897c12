"""Downloads the models that the live path needs, and lays them out."""

from fieldlore_workers import embed
from fieldlore_workers.compare import model
from fieldlore_workers.extract import labeller

if __name__ == "__main__":
    embed.fetch_model()
    labeller.fetch_model()
    model.fetch_model()
