"""Recordings. They name no speaker, so their words are credited to the publisher's practitioner."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import islice
from pathlib import Path

from fieldlore_schemas.passages import Passage
from fieldlore_workers.read.unreadable import Unreadable
from fieldlore_workers.read.voices.captions import into_pieces, joined
from fieldlore_workers.read.voices.sound import stretches
from fieldlore_workers.read.voices.whisper import Whisper
from fieldlore_workers.read.writer import moved, written

_PATIENCE = 60
_STRETCHES = 2  # to a passage: a minute of sound at most, so that one comes often even on a busy machine


def recording(path: Path, name: str) -> Iterator[Passage]:
    """Silence gives an empty passage, which shows that the reading goes on."""
    start, sound = 0, stretches(path, name)
    while batch := list(islice(sound, _STRETCHES)):
        if any(len(speech) for _, speech in batch):
            yield from _while_loading(start)
        heard = [said for second, speech in batch if len(speech) for said in _whisper().transcribe(second, speech)]
        passages = list(written(into_pieces(joined(heard))))
        yield from (moved(passage, start) for passage in passages or [Passage(0, "", ())])
        start += sum(len(passage.text) for passage in passages)


def _while_loading(start: int) -> Iterator[Passage]:
    """The first use downloads the model, which on a slow line takes longer than a passage may."""
    with ThreadPoolExecutor(1) as thread:
        loading = thread.submit(_whisper)
        while not wait([loading], _PATIENCE).done:
            yield Passage(start, "", ())
        loading.result()


@cache
def _whisper() -> Whisper:
    try:
        return Whisper()
    except OSError as error:
        remedy = "Its first use downloads it from the Hugging Face hub: check the connection and the disk, then retry."
        raise Unreadable(f"The speech model cannot be loaded ({error}). {remedy}") from error
