"""Limits that the client and the API both enforce."""

FILE_BYTES = 500_000_000


def too_large() -> str:
    return f"the file is over the limit of {FILE_BYTES // 10**6} MB: split it, and send the parts"
