"""Checking an exported bundle with no server."""

import json
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from fieldlore.connection import FieldloreError, Json


def checkpoints_in(files: Iterable[Path]) -> dict[str, Json]:
    try:
        return {str(file)[-256:]: json.loads(file.read_bytes()) for file in files}
    except ValueError:
        raise FieldloreError(
            "a checkpoint is not JSON: give a file that `fieldlore audit checkpoint` printed"
        ) from None


def check_bundle(path: Path, checkpoints: Mapping[str, Json]) -> Json:
    import asyncio
    import zlib
    from zipfile import BadZipFile, ZipFile

    from clickhouse_connect.driver.exceptions import DatabaseError

    from fieldlore_streams.audit.bundle import Bundle
    from fieldlore_streams.audit.chain import Checkpoint

    try:
        with ZipFile(path) as archive, tempfile.TemporaryDirectory() as scratch:
            bundle, kept = (
                Bundle(archive),
                {name: Checkpoint.model_validate(each) for name, each in checkpoints.items()},
            )
            found = asyncio.run(bundle.check(kept, Path(scratch)))
    except (BadZipFile, zlib.error, DatabaseError, EOFError, KeyError, ValueError) as error:
        raise FieldloreError(f"{path} or a checkpoint is damaged, or is not what fieldlore wrote: {error}") from None
    return {"ok": not found, "events": sum(head.position for head in bundle.checkpoint.heads), "findings": found}
