"""Reads the lines in a picture, in English or Chinese, with the models that come in RapidOCR's own package."""

import math
import os
from functools import cache
from importlib.resources import files
from typing import Any

from PIL import Image

from fieldlore_workers.read.documents.lines import Line
from fieldlore_workers.read.documents.pages import Page
from fieldlore_workers.read.documents.parts import tidy
from fieldlore_workers.read.unreadable import Unreadable

PIXELS_READ = 2_500_000  # a letter page at about 160 dots an inch; time and memory grow with it
# Given no path, the library downloads any model that it finds missing or changed.
_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}


def scanned(picture: Image.Image, where: str, name: str) -> Page:
    try:
        engine = _engine()
    except ImportError as error:
        raise Unreadable(f'{name} needs text recognition (OCR). Add it with: pip install ".[ocr]"') from error
    picture = _prepared(picture)
    found = engine(picture)
    lines = [_line(*pair) for pair in zip(found.txts, found.boxes, strict=True)] if found.txts else []
    return Page(where, picture.height, [line for line in lines if line.words], scanned=True)


def _line(words: str, corners: Any) -> Line:
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    return Line(tidy(words), left, top, right, bottom, math.dist(corners[0], corners[3]), scanned=True)


def _prepared(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I;16"):  # a plain conversion would clip it to white
        picture = picture.convert("I").point(lambda value: value / 256)
    picture = picture.convert("RGBA" if picture.has_transparency_data else "L")
    scale = math.sqrt(PIXELS_READ / (picture.width * picture.height))
    picture.thumbnail((picture.width * scale + 1, picture.height * scale + 1))
    # The library enlarges a picture until its short side is 736 pixels, which would make a thin strip enormous.
    paper = Image.new("RGB", (max(picture.width, 736), max(picture.height, 736)), "white")
    paper.paste(picture, mask=picture if picture.mode == "RGBA" else None)
    return paper


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, as the runtime loads
    import onnxruntime
    from rapidocr import RapidOCR

    onnxruntime.disable_telemetry_events()
    models = {f"{stage}.model_path": str(files("rapidocr") / "models" / model) for stage, model in _MODELS.items()}
    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    return RapidOCR(params={"Global.log_level": "error", "Global.max_side_len": 6000, **models, **threads})
