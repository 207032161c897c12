"""Field classification: which of the built-in fields one turn of a conversation belongs to."""

from threading import Lock

from fieldlore_workers.classify.chinese import UNREAD, with_cues
from fieldlore_workers.classify.model import FieldModel, fetch_model
from fieldlore_workers.embed import Embedder, is_unspaced

__all__ = ["FieldClassifier", "fetch_model"]


class FieldClassifier:
    """Threads may share one. Its model is loaded when first needed."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder, self._loading = embedder, Lock()
        self._model: FieldModel | None = None

    def fields(self, text: str) -> dict[str, float]:
        """A probability for each built-in field, likeliest first, before any safeguard."""
        found = with_cues(text, UNREAD if is_unspaced(text) else self._loaded().chances(text))
        return dict(sorted(found.items(), key=lambda each: -each[1]))

    def _loaded(self) -> FieldModel:
        with self._loading:
            self._model = self._model or FieldModel(self._embedder)
            return self._model
