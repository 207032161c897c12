"""Where a language model answers."""

from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from fieldlore_infra.settings import Settings


@dataclass(frozen=True)
class Endpoint:
    url: str  # the part before /chat/completions
    model: str
    api_key: str | None = field(default=None, repr=False)
    timeout: float = 120  # seconds for one call
    concurrency: int = 4  # calls in flight, for one extractor

    def __post_init__(self) -> None:
        parts = urlsplit(self.url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("The model's URL needs a scheme and a host, as in http://127.0.0.1:8080/v1.")
        if "@" in parts.netloc or parts.query:
            raise ValueError("The model's URL cannot hold a user, a password or a query. Set the API key instead.")
        if not self.model.strip():
            raise ValueError("The model has no name. Give the name that the endpoint lists under /models.")
        if not all("!" <= letter <= "~" for letter in self.api_key or ""):
            raise ValueError("The model's API key holds a space, a line break or a non-ASCII letter. Copy it again.")
        if not self.timeout > 0 or self.concurrency < 1:
            raise ValueError("The model's timeout must be above 0, and its concurrency at least 1.")

    @property
    def address(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def is_loopback(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            return ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"


def endpoint_of(settings: Settings, sharers: int = 1) -> Endpoint | None:
    if not (settings.llm_url and settings.llm_model):
        return None
    key = settings.llm_api_key.get_secret_value() if settings.llm_api_key else None
    return Endpoint(
        str(settings.llm_url), settings.llm_model, key, settings.llm_timeout, settings.llm_concurrency // sharers
    )
