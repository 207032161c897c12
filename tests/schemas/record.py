"""Store a new schema version, and sample bytes of it, for each event whose definition changed."""

import json
from pathlib import Path

from fieldlore_schemas.codec import Codec
from fieldlore_schemas.schema import FOLDER, Version, generate, shipped
from fieldlore_schemas.topics import SCHEMAS
from tests.schemas.examples import example

SAMPLES = Path(__file__).with_name("samples")

if __name__ == "__main__":
    versions = list(shipped())
    latest = {version.name: version.schema for version in versions}
    for name, event in SCHEMAS.items():
        if latest.get(name) != generate(event):
            versions.append(Version(len(versions) + 1, name, generate(event)))
            stem = f"{len(versions):04}.{name}"
            (FOLDER / f"{stem}.avsc").write_text(json.dumps(generate(event), indent=1) + "\n")
            (SAMPLES / f"{stem}.bin").write_bytes(Codec(versions).encode(example(event))[0])
            print("stored", stem)
