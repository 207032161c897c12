"""XML. The cases are the outermost elements that repeat. No entity is expanded, and nothing is fetched."""

from collections.abc import Iterator
from pathlib import Path, PurePath

from lxml import etree

from fieldlore_schemas.passages import Passage
from fieldlore_schemas.reading import Reading
from fieldlore_workers.read.limits import NESTING
from fieldlore_workers.read.tables.cases import passages
from fieldlore_workers.read.tables.nested import flattened, too_deep
from fieldlore_workers.read.tables.table import Case, Table
from fieldlore_workers.read.unreadable import Unreadable

_PARTS_OF_A_CASE = {"p", "para", "li", "step", "section"}


def read_xml(path: Path, name: str, reading: Reading) -> Iterator[Passage]:
    repeated = _repeated(path, name)

    def cases() -> Iterator[Case]:
        number = 0
        for depth, element in _closed(path, name):
            if (depth, element.tag) in repeated:
                number += 1
                yield Case(f"{_local(element.tag)} {number}", flattened(_value(element), name))
                element.clear(keep_tail=True)
            elif not depth:
                yield Case(_local(element.tag), flattened(_value(element), name))

    return passages([Table(PurePath(name).stem, cases)], name, reading)


def _repeated(path: Path, name: str) -> set[tuple[int, str]]:
    """The depth and tag of the outermost elements that have fields and a sibling of their own kind."""
    found, siblings = set[tuple[int, str]](), dict[int, set[str]]()
    for depth, element in _closed(path, name):
        siblings.pop(depth + 1, None)
        seen = siblings.setdefault(depth, set())
        if element.tag in seen and (len(element) or element.attrib) and _local(element.tag) not in _PARTS_OF_A_CASE:
            found.add((depth, str(element.tag)))
        seen.add(str(element.tag))
        element.clear()
    outermost = min((depth for depth, _ in found), default=0)
    return {(depth, tag) for depth, tag in found if depth == outermost}


def _closed(path: Path, name: str) -> Iterator[tuple[int, etree._Element]]:
    depth = 0
    with path.open("rb") as file:
        events = etree.iterparse(
            file, ("start", "end"), resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
        )
        try:
            for event, element in events:
                depth += 1 if event == "start" else -1
                if depth > NESTING:
                    raise too_deep(name)
                if event == "end":
                    yield depth, element
        except etree.XMLSyntaxError as error:
            if "Excessive depth" in error.msg:
                raise too_deep(name) from error
            raise Unreadable(f"{name} is not valid XML ({error.msg}). Correct it there.") from error


def _value(element: etree._Element) -> list[object]:
    attributes = {_local(attribute): value for attribute, value in element.items()}
    if (element.text or "").strip() or any(
        (child.tail or "").strip() or isinstance(child, etree._Entity) for child in element
    ):
        return [attributes, "".join(element.itertext())]
    return [
        attributes,
        *({_local(child.tag): _value(child)} for child in element if len(child) or child.text or child.attrib),
    ]


def _local(tag: object) -> str:
    return str(tag).rpartition("}")[2]
