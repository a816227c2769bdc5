"""A Java that Neo4j supports: the machine's, or else conda-forge's in the cache."""

import asyncio
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from circkg.core.errors import CircKGError
from circkg.core.progress import step

SUPPORTED_VERSIONS = (17, 21)


def find_java(cache: Path) -> str:
    homes = [str(Path(home, "bin")) for home in [os.environ.get("JAVA_HOME")] if home]
    for folder in (*homes, None):
        if (java := shutil.which("java", path=folder)) and _version(java) in SUPPORTED_VERSIONS:
            return java
    prefix = cache / "java"
    installed = prefix / "installed"
    prefix.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "java.lock"):
        if not installed.exists():
            with step("Downloading Java 21, since this machine has neither 17 nor 21"):
                _install(prefix, cache / "conda")
            installed.touch()
    return str(prefix / "lib" / "jvm" / "bin" / "java")


def _version(java: str) -> int | None:
    try:
        banner = subprocess.run([java, "-version"], capture_output=True, text=True, timeout=60).stderr
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(r'version "(\d+)', banner)
    return int(found[1]) if found else None


def _install(prefix: Path, downloads: Path) -> None:
    import rattler

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            ["openjdk=21"],
            gateway=rattler.Gateway(cache_dir=downloads),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads, show_progress=False)

    try:
        # In a thread of its own, because a notebook already runs an event loop in this one.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(asyncio.run, install()).result()
    except Exception as error:  # rattler's errors share no narrower base
        raise CircKGError(
            f"Could not download Java ({error}). Install Java 17 or 21, or set JAVA_HOME."
        ) from error
