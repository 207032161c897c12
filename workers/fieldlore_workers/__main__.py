"""The process that owns Ray and works through published records."""

import asyncio

from fieldlore_infra.blobs import Blobs
from fieldlore_infra.home import Home
from fieldlore_infra.log import Log
from fieldlore_infra.ray_cluster import start_ray
from fieldlore_infra.settings import Settings
from fieldlore_workers.extractor import Extractor
from fieldlore_workers.reader import Reader


async def serve(home: Home, settings: Settings, reader: type[Reader], extractor: type[Extractor]) -> None:
    from fieldlore_workers.calibration.calibrating import Calibrating
    from fieldlore_workers.consolidating import Consolidating
    from fieldlore_workers.dispatch import Dispatch
    from fieldlore_workers.distillery import Distillery  # imports Ray, which must be configured first
    from fieldlore_workers.hearing import Hearing

    log, blobs = await Log.connect(settings), Blobs.of(home, settings)
    distillery = Distillery(log, blobs, reader, extractor)
    await distillery.started()
    await asyncio.gather(
        _serve_model(home, settings, blobs),
        Calibrating(home, log, blobs).run(),
        Hearing(log).run(),
        Consolidating(home, log, distillery.extractors).run(),
        Dispatch(log, distillery.distil).run(lambda: home.mark_ready("ray")),
    )


async def _serve_model(home: Home, settings: Settings, blobs: Blobs) -> None:
    if settings.base_model and settings.model_url:
        from fieldlore_workers.calibration.serving import serve_model

        await serve_model(settings.model_url, settings.own_token(home), settings.base_model, blobs)


def main(reader: type[Reader] = Reader, extractor: type[Extractor] = Extractor) -> None:
    home, settings = Home.locate(), Settings()
    start_ray(home, settings)
    asyncio.run(serve(home, settings, reader, extractor))


if __name__ == "__main__":
    main()
