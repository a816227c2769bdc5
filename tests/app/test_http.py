"""The HTTP API and its guards, on a server that the test starts on loopback."""

import pytest
from serving import served

from circkg.web.guard import token_for

DISEASE = "mesh:D900000001"


def test_predictions_are_those_of_the_command(http, site, trained):
    answer = http.get(
        f"{site}api/predictions", params={"disease": "synthetic syndrome 1", "detected": True, "top": 30}
    ).json()
    expected = trained.predict(DISEASE, top=30, detected=True)
    assert [row["circrna_id"] for row in answer["rows"]] == expected["circrna_id"].tolist()
    assert answer["about"]["disease_papers"] == expected.attrs["disease_papers"]
    measured = trained.query("MATCH (c)-[:EXPRESSED_IN]->() RETURN DISTINCT c.id")["c.id"]
    assert (
        expected["circrna_id"].isin(measured).all()
        and not trained.predict(DISEASE, top=30)["circrna_id"].isin(measured).all()
    )
    assert "/api/predictions" in http.get(f"{site}openapi.json").json()["paths"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SYNDROME 12", "mesh:D900000012"),
        ("hsa-circ-8000123", "circbase:hsa_circ_8000123"),
        ("chrSyn2:1000-", "circbase:hsa_circ_8000002"),
        ("oldsyng7", "hgnc:9000007"),
        ("mesh:D900000003", "mesh:D900000003"),
        ("hsa-miR-900005-5", "mirbase:MIMAT9000005"),
    ],
)
def test_search_by_name_alias_id_and_locus(http, site, text, expected):
    assert http.get(f"{site}api/search", params={"q": text}).json()[0]["id"] == expected


def test_a_hub_is_capped_with_a_count_of_what_is_hidden(http, site, trained):
    piece = http.get(f"{site}api/neighbours", params={"id": DISEASE}).json()
    genes = trained.query(
        "MATCH (g:Gene)-[:ASSOCIATED_WITH]->({id: $id}) RETURN count(g)", {"id": DISEASE}
    ).iloc[0, 0]
    assert (
        sum(node["type"] == "Gene" for node in piece["nodes"]) + piece["hidden"]["Gene by ASSOCIATED_WITH"]
        == genes
    )
    assert sum(edge["type"] == "PREDICTED" for edge in piece["edges"]) == 8


def test_other_sites_and_other_names_are_turned_away(http, site):
    assert http.get(site, headers={"Origin": site.rstrip("/")}).status_code == 200
    for headers in (
        {"Host": "circkg.invalid"},
        {"Host": "localhost.invalid:80"},
        {"Origin": "http://circkg.invalid"},
        {"Origin": "null"},
    ):
        assert http.get(f"{site}api/summary", headers=headers).status_code == 403
    assert "default-src 'self'" in http.get(site).headers["Content-Security-Policy"]


def test_a_token_is_needed_off_loopback_and_then_checked(http, trained):
    assert token_for("127.0.0.1", None) is None and len(token_for("0.0.0.0", None)) > 20
    with served(trained.workspace.home, CIRCKG_TOKEN="secret") as address:
        summary = f"{address.partition('?')[0]}api/summary"
        assert (
            http.get(summary).status_code
            == http.get(summary, headers={"Authorization": "Bearer é"}).status_code
            == 401
        )
        assert http.get(summary, headers={"Authorization": "Bearer secret"}).status_code == 200
        assert "token" not in http.get(address).url
        assert http.get(summary).status_code == 200


def test_the_console_reads_only_and_says_when_it_cuts(http, site):
    def ask(cypher):
        return http.post(f"{site}api/query", json={"cypher": cypher})

    assert ask("CREATE (n:Mine)").status_code == ask("SHOW USERS").status_code == 400
    answer = ask("UNWIND range(1, 6000) AS n RETURN n").json()
    assert answer["cut"] and len(answer["rows"]) == 5000
    assert (
        "memory"
        in ask("UNWIND range(1, 2000000) AS n RETURN size(collect([x IN range(1, 500) | toString(x + n)]))")
        .json()["detail"]
        .lower()
    )
    assert ask("RETURN 1").json()["rows"] == [[1]]


def test_bad_input_gets_its_cause(http, site):
    assert "no disease" in http.get(f"{site}api/disease", params={"name": "nothing"}).json()["detail"]
    assert (
        http.post(f"{site}api/rank", data="a,b\n1,2\n")
        .json()["detail"]
        .startswith("Your list: has no circRNA")
    )
