"""The small models that the API runs itself, so that a question never queues behind a bulk load."""

from functools import cached_property, lru_cache

from fieldlore_workers.applicability import Weigher
from fieldlore_workers.classify import FieldClassifier
from fieldlore_workers.embed import Embedder
from fieldlore_workers.extract.labeller import Labeller
from fieldlore_workers.search import Searcher


class Models:
    def __init__(self) -> None:
        self.embedder = Embedder()
        self.searcher, self.weigher = Searcher(self.embedder), Weigher(self.embedder)
        self.classifier = FieldClassifier(self.embedder)
        self.vectors_of = lru_cache(maxsize=10_000)(lambda *texts: self.embedder.embed(texts))

    @cached_property
    def labeller(self) -> Labeller:
        """Only a verdict needs it."""
        return Labeller()
