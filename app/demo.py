"""The demo's own workspace, with a synthetic release in it."""

from pathlib import Path

from circkg.core.errors import InputError
from circkg.core.storage import remove
from circkg.settings import IngestSettings, Settings
from circkg.synthetic.leaks import with_leaks
from circkg.synthetic.release import write_release
from circkg.synthetic.world import Size, make_world
from circkg.workspace import Workspace

SETTINGS = (
    "# The demo's data is synthetic, so it never goes to the server in NEO4J_URI.\n[neo4j]\nprivate = true\n"
)


def prepare_demo(home: Path, size: float, seed: int) -> tuple[Path, str]:
    """The release's folder, and the id of its most studied disease."""
    settings, release = home / "circkg.toml", home / "synthetic-release"
    if any(home.glob("*")) and not (settings.exists() and settings.read_text("utf-8").startswith(SETTINGS)):
        raise InputError(home, "is not the demo's folder, and is not empty; choose another --home")
    world = with_leaks(make_world(Size.scaled(size), seed), seed)
    if not settings.exists():
        home.mkdir(parents=True, exist_ok=True)
        settings.write_text(SETTINGS, "utf-8")
    with Workspace(home).writing():
        remove(release)
        write_release(world, release)
    return release, f"mesh:{world.diseases['id'][world.reports['right'].mode()[0]]}"


def holding_nothing_back(settings: Settings) -> Settings:
    """A demo of another size or seed is another world, and no next release of the last one."""
    lenient = {
        "ingest": IngestSettings(most_lost=1),
        "train": settings.train.model_copy(update={"worse_by": 1}),
    }
    return settings.model_copy(update=lenient)
