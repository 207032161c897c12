"""A field's glossary: each standard term, with the spellings, aliases and units that belong to it."""

from collections import defaultdict

from fieldlore_schemas.events.glossary import Term
from fieldlore_streams.corpus.glossary import standard_of
from fieldlore_streams.views.history import History, Row

_UNMENTIONED = {"spellings": [], "mentions": 0, "units": []}
_UNDEFINED = {"term": "", "aliases": [], "unit": "", "meaning": "", "retired": False, "reviewer": None}


def glossary(history: History, field: str) -> list[Row]:
    """The most mentioned first."""
    mentions = {row["term_id"]: row for row in history.rows("mentions", field=field)}
    terms = {row["term_id"]: row for row in history.rows("terms", field=field)}
    definitions = {row["id"]: row for row in history.rows("term_definitions", field=field)}
    families = defaultdict(list)
    for term_id in mentions.keys() | terms.keys():
        families[_standard(terms, _standard(terms, term_id))].append(term_id)
    entries = []
    for term_id, family in families.items():
        term = terms.get(term_id, {"version": 0, "definition": None, "left_open": "", "readings": []})
        said = [mentions.get(each, _UNMENTIONED) for each in sorted(family, key=lambda each: (each != term_id, each))]
        readings = [mentions[each]["spellings"][0] for each in term["readings"] if each in mentions]
        own = {"field": field, "term_id": term_id, "readings": readings} | {
            name: term[name] for name in ("version", "left_open")
        }
        entries.append(own | _entry(said, definitions.get(term["definition"], _UNDEFINED)))
    return sorted((each for each in entries if each["term"]), key=lambda each: (-each["mentions"], each["term"]))


def _standard(terms: dict[str, Row], term_id: str) -> str:
    if term_id not in terms:
        return term_id
    return standard_of(Term.model_construct(**terms[term_id]))


def _entry(said: list[Row], definition: Row) -> Row:
    spellings = [spelling for each in said for spelling in each["spellings"]]
    names: dict[str, str] = {}
    for name in filter(None, [definition["term"], *definition["aliases"], *spellings]):
        names.setdefault(name.casefold(), " ".join(name.split()))
    term, *aliases = names.values() or [""]
    return {name: definition[name] for name in ("unit", "meaning", "retired", "reviewer")} | {
        "term": term,
        "aliases": aliases,
        "units": sorted({unit for each in said for unit in each["units"]}),
        "mentions": sum(each["mentions"] for each in said),
    }
