"""When two spellings are one term."""

import re
import unicodedata

from fieldlore_schemas.envelope import derive_id

_WORD = re.compile(r"[^\W_]+[+#]*")
_PLURAL = re.compile(
    r"(?<=[a-z]{2}[^aeiou])(?:ies|y)$|(?<=ss|ch|sh)es$|(?<=x)es$|(?<=[a-z]{2}[^sui])s$|(?<=[A-Z]{2})s$"
)


def term_id(term: str) -> str:
    """ "O-rings", "o ring" and "oring" share an id. "HTTP" and "HTTPS" do not."""
    words = _WORD.findall(unicodedata.normalize("NFKC", term))
    singular = (_PLURAL.sub("", word.lower() if len(word) > 5 or word.istitle() else word) for word in words)
    return derive_id("t", "".join(singular).casefold() or term)
