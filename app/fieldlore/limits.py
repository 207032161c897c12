"""Limits that the client and the API both enforce."""

import re

POSITION = re.compile(r"([a-z-]+):([0-9]{1,9}):([0-9]{1,18})")
FILE_BYTES = 500_000_000
BODY_BYTES = 64_000_000  # any other request, which is read whole


def too_large(most: int = FILE_BYTES) -> str:
    return f"it is over the limit of {most // 10**6} MB: split it, and send the parts"
