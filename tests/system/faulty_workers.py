"""The product's Ray process, with an embedder that fails on one word and a reader that hangs on one name.

Each fault lasts while a file of its name is in the home.
"""

import time

from fieldlore_infra.home import Home
from fieldlore_workers.__main__ import main
from fieldlore_workers.extractor import Extractor
from fieldlore_workers.reader import Reader

HOME = Home.locate().path


class FailingExtractor(Extractor):
    def __init__(self, endpoint):
        super().__init__(endpoint)
        embed = self.embedder.embed

        def failing(texts):
            if (HOME / "embedder").exists() and any("seventh" in text for text in texts):
                raise RuntimeError("the embedder choked")
            return embed(texts)

        self.embedder.embed = failing


class HangingReader(Reader):
    def _read(self, record):
        while "hangs" in record.path and (HOME / "reader").exists():
            time.sleep(0.1)
        yield from super()._read(record)


main(HangingReader, FailingExtractor)
