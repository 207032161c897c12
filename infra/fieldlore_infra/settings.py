"""Settings: `FIELDLORE_*` variables first, then `fieldlore.toml` in the home."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, HttpUrl, Secret, SecretStr, model_validator
from pydantic_settings import (
    BaseSettings,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    TomlConfigSettingsSource,
)

from fieldlore_infra.home import Home


def _listed(urls: object) -> object:
    return urls.split() if isinstance(urls, str) else urls


def _signing_secret(secret: SecretStr) -> SecretStr:
    if not re.fullmatch(r"whsec_([A-Za-z0-9+/]{4}){8,}([A-Za-z0-9+/]{2,3}=*)?", secret.get_secret_value()):
        raise ValueError("give whsec_ and then at least 24 random bytes in base64")
    return secret


class Settings(BaseSettings):
    """Where each part runs. What changes a result is not here: that is an event."""

    model_config = SettingsConfigDict(env_prefix="FIELDLORE_", env_ignore_empty=True, hide_input_in_errors=True)

    host: str = "127.0.0.1"
    port: int | None = Field(None, ge=1, le=65535)

    kafka: str | None = None
    kafka_security: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    kafka_username: str | None = None
    kafka_password: SecretStr | None = None
    kafka_ca_file: Path | None = None
    kafka_cert_file: Path | None = None
    kafka_key_file: Path | None = None
    topic_prefix: str = Field("fieldlore", pattern=r"^[a-zA-Z][a-zA-Z0-9-]*$")
    partitions: int = Field(2, ge=1)
    replication: int = Field(1, ge=1)
    registry_url: str | None = None

    url: str | None = None  # of the API, for a worker or client on another machine
    token: SecretStr | None = None
    run_faust: bool = True
    run_ray: bool = True
    ray_address: str | None = None
    clickhouse_url: SecretStr | None = None
    qdrant_url: str | None = None
    qdrant_api_key: SecretStr | None = None
    blobs_url: str | None = None
    llm_url: HttpUrl | None = None
    llm_model: str | None = None
    llm_api_key: SecretStr | None = None
    llm_extracts: bool = True
    llm_answers: bool = True
    llm_timeout: float = Field(120, gt=0)
    llm_concurrency: int = Field(4, ge=1)
    llm_input_price: float = Field(0, ge=0)
    llm_output_price: float = Field(0, ge=0)

    base_model: str | None = None
    model_url: str | None = None  # where the `ray` process serves it; `up` chooses this
    calibrate_every: float = Field(6, ge=0)  # hours

    webhooks: Annotated[list[Secret[HttpUrl]], NoDecode, BeforeValidator(_listed)] = []
    webhook_secret: Annotated[SecretStr, AfterValidator(_signing_secret)] | None = None
    silent_after: float = Field(3600, gt=0)
    java: Path | None = None

    @model_validator(mode="after")
    def model_is_named(self) -> Self:
        if bool(self.llm_url) != bool(self.llm_model):
            raise ValueError("llm_url and llm_model go together")
        return self

    def own_token(self, home: Home) -> str:
        """What this system's processes show each other."""
        return self.token.get_secret_value() if self.token else home.token()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls, Home.locate().settings_file)
