"""Writes down up to half a minute of speech, in the language in which it is spoken."""

import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
from ctranslate2 import StorageView, models
from numpy.typing import NDArray
from opencc import OpenCC
from scipy.signal import get_window
from tokenizers import Tokenizer

from fieldlore_workers.read.voices.captions import Caption
from fieldlore_workers.read.voices.sound import RATE, WINDOW, Samples
from fieldlore_workers.read.voices.weights import WHISPER, fetch_model, settings

_FRAME, _HOP = 400, 160
_TICK = 320  # the samples from one time token to the next
_THREADS = 2


def _arithmetic() -> str:
    """On an AMD processor without VNNI, CTranslate2's 8-bit path mishears what its other paths get right."""
    processor = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    return "float32" if "AuthenticAMD" in processor and "vnni" not in processor else "int8"


class Whisper:
    def __init__(self) -> None:
        self._model = models.Whisper(str(fetch_model()), compute_type=_arithmetic(), intra_threads=_THREADS)
        self._tokenizer = Tokenizer.from_file(str(WHISPER.file("tokenizer.json")))
        self._bands = np.array(settings("preprocessor_config.json")["mel_filters"], np.float32)
        self._first_time: int = settings("generation_config.json")["no_timestamps_token_id"] + 1
        self._simplified = OpenCC("t2s")

    def transcribe(self, second: float, speech: Samples) -> Iterator[Caption]:
        """Whisper may stop short, and then it is given the rest."""
        while len(speech) >= RATE // 4:
            language, tokens = self._hear(speech)
            tick = 0
            for is_time, run in groupby(tokens, lambda token: token >= self._first_time):
                if is_time:
                    tick = max(run) - self._first_time
                elif words := self._words(list(run), language):
                    yield Caption(second + tick * _TICK / RATE, words)
            stopped_short = len(tokens) > 2 and min(tokens[-2:]) >= self._first_time  # it began another phrase
            if not stopped_short or tick * _TICK < RATE:
                return
            second, speech = second + tick * _TICK / RATE, speech[tick * _TICK :]

    def _hear(self, speech: Samples) -> tuple[str, list[int]]:
        """Asked for times too, since without them Whisper may skip the opening words."""
        heard = self._model.encode(StorageView.from_array(self._spectrogram(speech)))
        language, _ = self._model.detect_language(heard)[0][0]
        task = ["<|startoftranscript|>", language, "<|transcribe|>"]
        [result] = self._model.generate(heard, [task], return_scores=True, return_no_speech_prob=True)
        is_noise = result.no_speech_prob > 0.6 and result.scores[0] < -1  # the test of the Whisper paper, section 4.5
        return language, [] if is_noise else result.sequences_ids[0]

    def _words(self, tokens: list[int], language: str) -> str:
        words: str = self._tokenizer.decode(tokens).strip()
        # Whisper drifts between the two Chinese scripts, so one term would be spelled two ways.
        return str(self._simplified.convert(words)) if language == "<|zh|>" else words

    def _spectrogram(self, speech: Samples) -> NDArray[np.float32]:
        """The log-mel picture that Whisper was trained on."""
        padded = np.pad(np.pad(speech, (0, WINDOW - len(speech))), _FRAME // 2, "reflect")
        frames = np.lib.stride_tricks.sliding_window_view(padded, _FRAME)[:WINDOW:_HOP]
        power = np.abs(np.fft.rfft(frames * get_window("hann", _FRAME))) ** 2
        levels = np.log10(np.maximum(self._bands @ power.T, 1e-10))
        return np.ascontiguousarray([np.maximum(levels, levels.max() - 8) / 4 + 1], np.float32)
