"""WebVTT and SubRip files."""

import html
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePath

import webvtt

from fieldlore_schemas.passages import Passage
from fieldlore_schemas.reading import Reading
from fieldlore_workers.read.text import decoded
from fieldlore_workers.read.voices.captions import Caption, into_pieces, joined
from fieldlore_workers.read.voices.labels import label_at, speakers_among
from fieldlore_workers.read.voices.speakers import credit
from fieldlore_workers.read.writer import Piece, written

_VOICE = re.compile(r"<v(?:\.[\w.-]+)?[ \t]([^<>]+)>")
# Styles and karaoke times. Any other tag is more likely a placeholder, as in "drain <node>".
_STYLE = re.compile(r"</?(?:[biucv]|font|lang|ruby|rt)(?:[ .][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE)
_NEW_VOICE = re.compile(r"^(?:[-–—] |>> ?)")
_SOUND = re.compile(r"\[[^\[\]]*\]|[♪♫ ]+")
_NOT_LATIN = re.compile(r"[\u0400-\u0e7f\u3040-\u9fff\uac00-\ud7af]")

_Cue = tuple[float, float, list[Caption]]  # its start, its end and its lines


def subtitles(path: Path, name: str, reading: Reading) -> Iterator[Passage]:
    source = io.StringIO(decoded(path, name).lstrip(), newline=None)
    track = webvtt.from_buffer(source, PurePath(name).suffix[1:].lower())
    cues = list(_unrolled([_cue(cue) for cue in track.captions]))
    return written(piece for lines in _by_language(cues) for piece in _credited(lines, reading))


def _cue(cue: webvtt.Caption) -> _Cue:
    start, speaker, lines = _seconds(cue.start), None, []
    for line in cue.lines:
        for position, part in enumerate(_VOICE.split(line)):
            words = _NEW_VOICE.sub("", " ".join(html.unescape(_STYLE.sub("", part)).split()))
            if position % 2:
                speaker = words
            elif words and not _SOUND.fullmatch(words):
                lines.append(Caption(start, words, speaker))
    return start, _seconds(cue.end), lines


def _seconds(time: str) -> float:
    hours, minutes, seconds = map(float, time.split(":"))
    return hours * 3600 + minutes * 60 + seconds


def _unrolled(cues: list[_Cue]) -> Iterator[list[Caption]]:
    """Live captions scroll, so a cue opens with the last lines of the one that it follows at once."""
    shown, until = list[tuple[str | None, str]](), 0.0
    for start, end, lines in cues:
        showing = [(line.speaker, line.words) for line in lines]
        overlaps = (n for n in (4, 3, 2, 1) if start - until < 0.5 and n <= len(shown) and shown[-n:] == showing[:n])
        yield lines[next(overlaps, 0) :]
        shown, until = showing, end


def _by_language(cues: list[list[Caption]]) -> list[list[Caption]]:
    """Where most cues show two scripts, all that is said in the upper one comes first."""
    scripts = [[bool(_NOT_LATIN.search(line.words)) for line in lines] for lines in cues]
    if 2 * sum(len(set(cue)) == 2 for cue in scripts) <= len(cues):
        return [[line for lines in cues for line in lines]]
    upper = 2 * sum(cue[0] for cue in scripts if cue) > len(cues)
    first, second = list[Caption](), list[Caption]()
    for lines, cue in zip(cues, scripts, strict=True):
        # A name or a command is the same in both languages, and then only its place tells them apart.
        is_first = [True, False] if cue == [False, False] else [script == upper for script in cue]
        for line, goes_first in zip(lines, is_first, strict=True):
            (first if goes_first else second).append(line)
    return [first, second]


def _credited(lines: list[Caption], reading: Reading) -> list[Piece]:
    pieces = into_pieces(joined(lines if any(line.speaker for line in lines) else _by_prefix(lines, reading)))
    blocks = credit([(piece.block, piece.words) for piece in pieces], reading)
    return [replace(piece, block=block) for piece, block in zip(pieces, blocks, strict=True)]


def _by_prefix(lines: list[Caption], reading: Reading) -> Iterator[Caption]:
    labels = [label_at(line.words, 0, len(line.words)) for line in lines]
    speakers, speaker = speakers_among([label.name for label in labels if label], reading), None
    for line, label in zip(lines, labels, strict=True):
        words = line.words
        if label and label.name in speakers:
            speaker, words = label.name, words[label.end :]
        if words:
            yield Caption(line.second, words, speaker)
