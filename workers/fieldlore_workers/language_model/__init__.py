"""Finds advice with a language model behind any OpenAI-compatible endpoint. The model cites; it never quotes."""

from fieldlore_workers.language_model.endpoint import Endpoint
from fieldlore_workers.language_model.extractor import Extracted, ModelExtractor
from fieldlore_workers.language_model.failures import ModelFailure

__all__ = ["Endpoint", "Extracted", "ModelExtractor", "ModelFailure"]
