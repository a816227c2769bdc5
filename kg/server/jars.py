"""Jars, fetched from Maven Central and checked against their pinned checksums."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from filelock import FileLock

from circkg.core.errors import CircKGError
from circkg.core.progress import step
from circkg.core.storage import file_sha256

ATTEMPTS = 3
NEO4J = "Downloading Neo4j Community (GPLv3; it runs unmodified, as its own process)"


@dataclass(frozen=True)
class Jar:
    sha256: str
    group: str
    artifact: str
    version: str
    classifier: str = ""

    def path(self, repository: Path) -> Path:
        name = "-".join(filter(None, (self.artifact, self.version, self.classifier)))
        return repository.joinpath(*self.group.split("."), self.artifact, self.version, f"{name}.jar")

    def is_intact(self, repository: Path) -> bool:
        return self.path(repository).is_file() and file_sha256(self.path(repository)) == self.sha256


def locked_jars() -> list[Jar]:
    lines = files("circkg.kg.server").joinpath("neo4j.lock").read_text().splitlines()
    entries = (line.split() for line in lines if not line.startswith("#"))
    return [Jar(sha256, *coordinates.split(":")) for coordinates, sha256 in entries]


def class_path(cache: Path, jars: list[Jar], mirror: str | None = None, label: str = NEO4J) -> str:
    """Every jar is verified at every start; one that is missing or altered is fetched."""
    repository = cache / "maven"
    repository.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "maven.lock"):
        if wanted := [jar for jar in jars if not jar.is_intact(repository)]:
            with step(label, len(wanted)) as advance, ThreadPoolExecutor(8) as pool:
                for _ in pool.map(lambda jar: _fetch(jar, repository, mirror), wanted):
                    advance(1)
    return os.pathsep.join(str(jar.path(repository)) for jar in jars)


def _fetch(jar: Jar, repository: Path, mirror: str | None) -> None:
    from jgo.maven import MavenContext

    remotes = {"mirror": mirror} if mirror else None
    context = MavenContext(repo_cache=repository, local_repos=[], remote_repos=remotes, timeout=60)
    artifact = (
        context.project(jar.group, jar.artifact).at_version(jar.version).artifact(classifier=jar.classifier)
    )
    cause = "its checksum is wrong"
    for _ in range(ATTEMPTS):
        jar.path(repository).unlink(missing_ok=True)
        try:
            artifact.resolve()
        except (OSError, RuntimeError) as error:
            cause = str(error)
        if jar.is_intact(repository):
            return
    jar.path(repository).unlink(missing_ok=True)
    raise CircKGError(
        f"Could not download {jar.group}:{jar.artifact}:{jar.version}: {cause}. "
        "Try again, or name a neo4j.maven_mirror in circkg.toml."
    )
