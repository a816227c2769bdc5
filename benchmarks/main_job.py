"""The whole job's time and memory, and each question's time through each interface."""

import argparse
import subprocess
from functools import partial

import neo4j
from measure import command_line, median_seconds, show, throwaway, with_peak_memory

from circkg import CircKG
from circkg.kg.library import named_queries

DISEASE = "mesh:D013274"


def command(kg: CircKG, *arguments: str) -> None:
    line = command_line(kg, *arguments)
    subprocess.run(line, check=True, capture_output=True)


def jobs(kg: CircKG, data: str) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for label, arguments in (("demo", ["demo"]), ("first run", ["run", "--data", data]),
                             ("second run", ["run", "--data", data])):  # fmt: skip
        seconds, memory = with_peak_memory(partial(command, kg, *arguments), kg.workspace.home)
        rows.append({"job": label, "seconds": seconds, "peak GB, with Neo4j": memory})
        if label == "demo":
            CircKG(kg.workspace.home / "demo").db("stop")
    return rows


def questions(kg: CircKG) -> list[dict[str, object]]:
    twins = {
        "--help": (["--help"], None),
        "status": (["status"], kg.status),
        "resolve": (
            ["resolve", "disease", "stomach cancer"],
            lambda: kg.resolve("disease", "stomach cancer"),
        ),
        "predict": (["predict", "--disease", DISEASE], lambda: kg.predict(DISEASE)),
        "query": (
            ["query", "top_predictions", "--param", f"disease={DISEASE}"],
            lambda: kg.query("top_predictions", {"disease": DISEASE}),
        ),
    }
    rows: list[dict[str, object]] = [
        {
            "question": name,
            "command": median_seconds(partial(command, kg, *arguments)),
            "Python": median_seconds(call) if call else None,
        }
        for name, (arguments, call) in twins.items()
    ]
    uri, username, password = kg.db("url").iloc[0]
    with neo4j.GraphDatabase.driver(uri, auth=(username, password), telemetry_disabled=True) as driver:
        cypher = named_queries()["top_predictions"]
        rows[-1]["Cypher"] = median_seconds(lambda: driver.execute_query(cypher, disease=DISEASE))
    return rows


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", help="a folder with the real sources")
    data = arguments.parse_args().data
    with throwaway() as kg:
        show("Whole jobs", jobs(kg, data))
        show("Seconds for a warm answer, median of five", questions(kg))
