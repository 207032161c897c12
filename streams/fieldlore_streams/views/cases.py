"""Cases as people see them: six elements, nine layers and an anchor map. What is missing is said to be."""

from collections import defaultdict
from typing import get_args

from fieldlore_schemas.cases import DISTINCTIONS, Layer
from fieldlore_streams.views.history import History, Row

_PLACE = ("start", "end", "quote", "where")


def cases(history: History, field: str = "", practitioner: str = "", record_id: str = "") -> list[Row]:
    answered = defaultdict(set)
    for answer in history.rows("gap_answers", case_id=""):
        answered[answer["case_id"]].add(answer["element"])
    found = history.rows("cases", field=field, practitioner=practitioner, record_id=record_id)
    for each in found:
        given = {*each.pop("given"), *answered[each["case_id"]]}
        each["missing"] = [element for element in DISTINCTIONS if element not in given]
        each["layers"] = [layer for layer in get_args(Layer) if layer in each["layers"]]
    return found


def case(history: History, case_id: str) -> Row | None:
    if not (remarks := history.rows("remarks", case_id=case_id)):
        return None
    elements: dict[str, list[Row]] = {element: [] for element in DISTINCTIONS}
    layers: dict[str, list[Row]] = {layer: [] for layer in get_args(Layer)}
    for remark in remarks:
        said = {name: remark[name] for name in ("record_id", *_PLACE, "refers_to")}
        for element, distinction in (each.split("/") for each in remark["elements"]):
            elements[element].append(said | {"distinction": distinction})
        for layer in remark["layers"]:
            layers[layer].append(said | {"terms": sorted({anchor["term_id"] for anchor in remark["anchors"]})})
    for answer in history.rows("gap_answers", case_id=case_id):
        told = {"record_id": answer["record_id"], "quote": answer["answer"], "where": answer["question"]}
        elements[answer["element"]].append(told | {"distinction": "interview"})
    return {name: remarks[0][name] for name in ("case_id", "record_id", "field", "practitioner", "title")} | {
        "elements": elements,
        "missing": [element for element, said in elements.items() if not said],
        "layers": layers,
        "anchors": _anchor_map(remarks),
    }


def _anchor_map(remarks: list[Row]) -> list[Row]:
    found: dict[str, Row] = {}
    for anchor in (anchor for remark in remarks for anchor in remark["anchors"]):
        entry = found.setdefault(anchor["term_id"], {"term_id": anchor["term_id"], "term": anchor["term"], "at": []})
        entry["at"].append([anchor["start"], anchor["end"]])
    return list(found.values())
