from circkg.kg.library import named_queries

GROUP = "mesh:D999999900"


def test_every_query_is_documented():
    assert all(text.startswith("// ") for text in named_queries().values())


def test_top_predictions(trained):
    rows = trained.query("top_predictions", {"disease": "mesh:D900000001"})
    expected = trained.predict("mesh:D900000001", model="saaed")
    assert rows[rows["model"] == "saaed"]["circrna_id"].tolist() == expected["circrna_id"].tolist()


def test_known_circrnas_include_subtypes(trained, world):
    in_group = world.reports[world.diseases["module"].to_numpy()[world.reports["right"]] == 0]
    in_group = in_group[~in_group["alias"]]
    rows = trained.query("known_circrnas", {"disease": GROUP})
    assert sorted(rows["circrna_id"]) == sorted("circbase:" + world.circrnas["id"][in_group["left"]])


def test_known_diseases(trained, world):
    first = world.reports["left"][0]
    rows = trained.query("known_diseases", {"circrna": f"circbase:{world.circrnas['id'][first]}"})
    assert set(rows["pmids"].explode()) == set(world.reports["pmid"][world.reports["left"] == first])
