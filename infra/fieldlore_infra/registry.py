"""The codec, with an outside schema registry's ids where one is named."""

import json

import httpx

from fieldlore_infra.settings import Settings
from fieldlore_schemas.codec import Codec
from fieldlore_schemas.schema import Version, shipped


def open_codec(settings: Settings) -> Codec:
    if not settings.registry_url:
        return Codec()
    with httpx.Client(base_url=settings.registry_url) as registry:
        return Codec(ids={version.id: _register(registry, version) for version in shipped()})


def _register(registry: httpx.Client, version: Version) -> int:
    response = registry.post(
        f"/subjects/fieldlore.{version.name}/versions", json={"schema": json.dumps(version.schema)}
    )
    return int(response.raise_for_status().json()["id"])
