"""The workspace's `circkg.toml`."""

import datetime
import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from cronsim import CronSim, CronSimError
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
)

from circkg.core.errors import CircKGError, InputError
from circkg.models.registry import check_model, model_settings

MemorySize = Annotated[str, Field(pattern=r"^\d+[kKmMgG]$")]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Share = Annotated[float, Field(ge=0, le=1)]
CRON_NAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Neo4jSettings(Section):
    # True ignores NEO4J_URI.
    private: bool = False
    folder: Path | None = None
    heap: MemorySize = "1200m"
    page_cache: MemorySize = "512m"
    idle_minutes: NonNegativeFloat = 30
    maven_mirror: str | None = None


class IngestSettings(Section):
    most_lost: Share = 0.3


class TrainSettings(Section):
    models: list[str] = ["ranker", "saaed", "neae"]
    seed: Seed = 0
    device: Literal["auto", "cpu", "cuda"] = "auto"
    circrnas_per_disease: PositiveInt = 100
    diseases_per_circrna: PositiveInt = 10
    evaluate: bool = True
    worse_by: Share = 0.05
    keep_runs: PositiveInt = 3


class ScheduleSettings(Section):
    cron: str = Field(default_factory=lambda: os.environ.get("CIRCKG_CRON", ""), validate_default=True)
    data: Path | None = None
    retries: NonNegativeInt = 3
    retry_minutes: PositiveFloat = 10
    limit_hours: PositiveFloat = 12

    @field_validator("cron")
    @classmethod
    def _can_come_due(cls, cron: str) -> str:
        cron = CRON_NAMES.get(cron.strip().lower(), cron.strip())
        try:
            if cron:
                next(CronSim(cron, datetime.datetime.now()))
        except (CronSimError, StopIteration) as error:
            raise ValueError(
                f"{cron!r} is not a cron expression like '0 3 * * 1' ({str(error) or 'it never comes'})"
            ) from error
        return cron


class QuerySettings(Section):
    seconds: PositiveFloat = 60
    rows: PositiveInt = 1_000_000


class DownloadSettings(Section):
    timeout_seconds: PositiveFloat = 60
    attempts: PositiveInt = 3
    addresses: dict[str, str] = {}


class Settings(Section):
    neo4j: Neo4jSettings = Neo4jSettings()
    ingest: IngestSettings = IngestSettings()
    train: TrainSettings = TrainSettings()
    schedule: ScheduleSettings = Field(default_factory=ScheduleSettings)
    query: QuerySettings = QuerySettings()
    download: DownloadSettings = DownloadSettings()
    models: dict[str, dict[str, Any]] = {}


def read_settings(path: Path) -> Settings:
    section: tuple[str, ...] = ()
    try:
        settings = Settings.model_validate(
            tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
        )
        for name in (*settings.train.models, *settings.models):
            section = ("models", check_model(name))
            model_settings(name, settings.models.get(name, {}))
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, section + fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise InputError(path, "; ".join(faults)) from error
    except (ValueError, CircKGError) as error:
        raise InputError(path, str(error)) from error
    return settings
