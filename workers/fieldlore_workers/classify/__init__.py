"""Field classification: which of the built-in fields one turn of a conversation belongs to."""

from threading import Lock

from fieldlore_workers.classify.chinese import UNREAD, with_cues
from fieldlore_workers.classify.features import Encoders, fetch_model
from fieldlore_workers.classify.model import FieldModel
from fieldlore_workers.embed import Embedder, is_unspaced

__all__ = ["FieldClassifier", "fetch_model"]


class FieldClassifier:
    """Threads may share one. Its models are loaded when first needed."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder, self._loading = embedder, Lock()
        self._models: tuple[Encoders, FieldModel] | None = None

    def fields(self, text: str) -> dict[str, float]:
        """A probability for each built-in field, likeliest first, before any safeguard."""
        found = with_cues(text, self._read(text) if _is_readable(text) else UNREAD)
        return dict(sorted(found.items(), key=lambda each: -each[1]))

    def _read(self, text: str) -> dict[str, float]:
        with self._loading:
            encoders, model = self._models = self._models or (Encoders(self._embedder), FieldModel.shipped())
        return model.chances(text, encoders.vectors(text))


def _is_readable(text: str) -> bool:
    return not is_unspaced(text) and any(each.isascii() and each.isalpha() for each in text)
