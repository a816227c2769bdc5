"""The explorer's latencies, with eight clients at once, each asking again as soon as it has its answer."""

import http.client
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import urlencode, urlsplit

import numpy as np
from measure import command_line, loaded, parser, show, timed

from circkg import CircKG
from circkg.core.schema import BINDS, CIRCRNA, DISEASE, GENE, GENE_DISEASE, MIRNA
from circkg.core.snapshot import Snapshot

CLIENTS, REQUESTS = 8, 400


def latency(address: str, path: str, params: dict[str, str]) -> float:
    def ask() -> None:
        connection = http.client.HTTPConnection(address)
        connection.request("GET", f"/api/{path}?{urlencode(params)}")
        response = connection.getresponse()
        assert response.status == http.client.OK, response.read()
        response.read()
        connection.close()

    return 1000 * timed(ask)[1]


def hubs(data: Snapshot) -> list[str]:
    """Of each kind, the five with most edges."""
    ends = [(MIRNA, BINDS, 0), (CIRCRNA, BINDS, 1), (DISEASE, GENE_DISEASE, 0), (GENE, GENE_DISEASE, 1)]
    return [
        id_
        for kind, relation, axis in ends
        for id_ in data.ids(kind)[np.argsort(data.matrix(relation).sum(axis))[-5:]]
    ]


if __name__ == "__main__":
    home = parser(__doc__).parse_args().home
    data, random = loaded(home), np.random.default_rng(0)
    # Drawn by their reports, so the hubs come up most.
    pairs = data.pairs().query("circrna in @data.catalogue").sample(REQUESTS, random_state=random)
    names = [*data.nodes(DISEASE)["name"][pairs["disease"]], *data.nodes(CIRCRNA)["name"][pairs["circrna"]]][
        ::2
    ]
    asked = {
        "search": [("search", {"q": name[: random.integers(2, len(name) + 1)]}) for name in names],
        "disease page": [("disease", {"name": id_}) for id_ in pairs["disease"]],
        "circRNA page": [("circrna", {"name": id_}) for id_ in pairs["circrna"]],
        "a disease's candidates": [("predictions", {"disease": id_}) for id_ in pairs["disease"]],
        "a circRNA's candidates": [("predictions", {"circrna": id_}) for id_ in pairs["circrna"]],
        "expansion": [("neighbours", {"id": id_}) for id_ in [*pairs["disease"], *pairs["circrna"]][::2]],
        "expansion of the 20 largest hubs": [("neighbours", {"id": id_}) for id_ in hubs(data) * 10],
        "why": [("explain", row) for row in pairs[["circrna", "disease"]][:40].to_dict("records")],
    }
    line = command_line(CircKG(home), "serve", "--port", "0")
    with (
        subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server,
        ThreadPoolExecutor(CLIENTS) as clients,
    ):
        try:
            printed, seconds = timed(server.stdout.readline)
            ask, rows = partial(latency, urlsplit(printed.split()[-1]).netloc), []
            for name, requests in asked.items():
                alone = np.median([ask(*request) for request in requests[:9]])
                times = list(clients.map(ask, *zip(*requests, strict=True)))
                rows.append(
                    {
                        "request": name,
                        "alone, median": alone,
                        "eight clients, 95th percentile": np.quantile(times, 0.95),
                    }
                )
            show(f"Milliseconds; the server started in {seconds:.1f} s", rows)
        finally:
            server.terminate()
