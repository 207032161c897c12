"""An example of any event, with every field filled, made from its annotations."""

from datetime import UTC, datetime

from fieldlore_schemas.schema import generate
from fieldlore_streams.confidence.fields import BUILT_IN

VALUES = {"string": "naïve 样本", "long": 7, "double": 0.25, "boolean": True, "bytes": b"\x00\xff"}


def example(event):
    return event.model_validate(_value(generate(event), {}))


def _value(schema, named):
    if isinstance(schema, str):
        return VALUES[schema] if schema in VALUES else named[schema]
    if isinstance(schema, list):
        return _value(schema[-1], named)
    match schema["type"]:
        case "record" if schema["name"] == "FieldTerms":
            return BUILT_IN[0].model_dump()
        case "record":
            named[schema["name"]] = {field["name"]: _value(field["type"], named) for field in schema["fields"]}
            return named[schema["name"]]
        case "array":
            return [_value(schema["items"], named)]
        case "enum":
            return schema["symbols"][-1]
    return datetime(2024, 2, 29, 12, 0, 0, 123456, UTC)
