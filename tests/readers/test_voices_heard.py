import csv
import re
import sys
import wave

import numpy as np
import pytest

from fieldlore_workers.read import Unreadable, read
from fieldlore_workers.read.voices.sound import RATE, stretches


def letters(text):
    return re.sub(r"\W", "", text.casefold()).replace("12345", "onetwothreefourfive")


def record(path, samples, rate=16_000):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(samples.astype("<i2").tobytes())
    return path


@pytest.mark.parametrize("name", ["count.m4a", "count.mp3", "jfk.mp3"])
def test_a_compressed_recording_gives_its_speech(shared, name):
    assert sum(len(speech) for _, speech in stretches(shared / "data/formats" / name, name)) > 2 * RATE


def expected(shared, name):
    rows = csv.reader((shared / "data/formats/expected.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    return letters(next(row[1] for row in rows if row[0] == name))


@pytest.mark.parametrize("name", ["meeting.vtt", "debugging-en.srt", "debugging-zh.srt", "zh-speech.wav"])
def test_what_was_said_is_found(shared, name):
    assert expected(shared, name) in letters("".join(each.text for each in read(shared / "data/formats" / name, name)))


def test_speech_after_a_long_silence_has_its_words_and_its_time(shared, tmp_path):
    with wave.open(str(shared / "data/formats/en-speech.wav")) as file:
        speech = np.frombuffer(file.readframes(file.getnframes()), "<i2")
    late = record(tmp_path / "blob", np.concatenate([np.zeros(145 * 16_000), speech]))
    *silence, spoken = read(late, "late.wav")
    assert {passage.text for passage in silence} == {""}
    assert spoken.blocks[0].where in ("00:02:24", "00:02:25")
    assert expected(shared, "en-speech.wav") in letters(spoken.text)


@pytest.mark.parametrize("loudness", [0, 2_000])
def test_silence_and_hiss_give_no_words(tmp_path, loudness):
    hiss = record(tmp_path / "blob", np.random.default_rng(1).normal(0, loudness, 35 * 16_000))
    with pytest.raises(Unreadable, match="holds no text"):
        list(read(hiss, "hiss.wav"))


def test_a_recording_past_the_limit_is_refused(tmp_path):
    with pytest.raises(Unreadable, match="longer than 8 hours"):
        list(read(record(tmp_path / "blob", np.zeros(9 * 3600 * 10), rate=10), "long.wav"))


def test_a_playlist_cannot_pass_for_a_recording(tmp_path):
    record(tmp_path / "other.wav", np.zeros(16_000))
    (tmp_path / "blob").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(Unreadable, match="cannot be read as"):
        list(read(tmp_path / "blob", "list.mp3"))


def test_without_the_extra_the_error_names_it(tmp_path, monkeypatch):
    for module in ("recording", "sound"):
        monkeypatch.delitem(sys.modules, f"fieldlore_workers.read.voices.{module}", raising=False)
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(Unreadable, match=re.escape('pip install ".[speech]"')):
        list(read(record(tmp_path / "blob", np.zeros(100)), "talk.wav"))
