"""A script that builds the index of one Qdrant Edge shard, which nothing else has open."""

import os
import sys
from pathlib import Path

from qdrant_edge import CountRequest, EdgeShard

from fieldlore_infra.disk import sync

# Edge's own count includes sparse vectors, which are indexed as they arrive.
INDEXED = "points-indexed"


def index(folder: Path) -> None:
    shard = EdgeShard.load(str(folder))
    shard.optimize()
    (folder / INDEXED).write_text(str(shard.count(CountRequest(exact=True))))
    shard.flush()
    shard.close()
    # Edge syncs only the files that it changed, and the others are fresh copies.
    for path in [*folder.rglob("*"), folder]:
        sync(path)


if __name__ == "__main__":
    os.nice(10)
    index(Path(sys.argv[1]))
