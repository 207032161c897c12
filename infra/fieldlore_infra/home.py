"""The data folder. Client commands import this, so it stays light."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def locate(cls) -> "Home":
        named = os.environ.get("FIELDLORE_HOME")
        return cls(Path(named).expanduser().resolve() if named else platformdirs.user_data_path("fieldlore"))

    @property
    def settings_file(self) -> Path:
        return self.path / "fieldlore.toml"
