"""The explorer, in a real browser."""

import xml.etree.ElementTree as ElementTree

from playwright.sync_api import expect
from python_calamine import CalamineWorkbook
from serving import served

DISEASE = "mesh:D900000001"


def downloaded(page, text):
    with page.expect_download() as event:
        page.get_by_text(text, exact=True).click()
    return event.value.path()


def drawn(page, selector):
    page.wait_for_selector(".canvas canvas")
    return page.evaluate(
        "(selector) => document.querySelector('.canvas')._cyreg.cy.$(selector).length", selector
    )


def test_from_a_typed_name_to_a_list_its_reasons_and_a_spreadsheet(page, site, trained):
    page.goto(site)
    expect(page.locator("#synthetic")).to_be_visible()
    expect(page.locator("#search")).to_be_focused()
    page.keyboard.type("synthetic syndrome 1")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Synthetic Disease 1")
    first = page.locator("tbody a").first
    page.get_by_label("No earlier report").check()
    expected = trained.predict(DISEASE, top=25, unreported=True)
    expect(first).to_have_text(expected["circrna"][0])
    with downloaded(page, "xlsx").open("rb") as file:
        rows = CalamineWorkbook.from_filelike(file).get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[1] for row in rows[1:]] == expected["circrna_id"].tolist()

    page.get_by_text("Why?").first.click()
    assert drawn(page, "edge[type = 'PREDICTED']") == 1
    expect(page.get_by_text("What the score is made of")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("No earlier report")).to_be_checked()


def test_a_circrna_page_fits_a_narrow_window(page, site, world):
    page.set_viewport_size({"width": 380, "height": 700})
    page.goto(f"{site}#/circrna?name={world.circrnas['id'][world.expression['SYNA'].index[0]]}")
    expect(page.get_by_text("Why?").first).to_be_attached()
    assert page.locator("svg.plot circle").count() == sum(
        len(cohort.columns) for cohort in world.expression.values()
    )
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 380


def test_the_graph_expands_filters_and_exports(page, site):
    page.goto(f"{site}#/graph?id={DISEASE}")
    before = drawn(page, "node")
    expect(page.get_by_text("Hidden around")).to_be_visible()
    page.get_by_label("Gene").uncheck()
    assert drawn(page, "node[type = 'Gene']:visible") == 0
    page.get_by_label("Least score").press("End")
    assert drawn(page, "edge[type = 'PREDICTED']:visible") == 1
    assert len(ElementTree.parse(downloaded(page, "SVG")).findall("{*}circle")) == drawn(page, "node:visible")
    assert downloaded(page, "PNG").read_bytes().startswith(b"\x89PNG")
    place = page.evaluate(
        "() => document.querySelector('.canvas')._cyreg.cy.$('node[type = \"CircRNA\"]:visible')[0].renderedPosition()"
    )
    page.locator(".canvas").click(position=place)
    expect(page.locator("h1 a")).to_have_count(2)
    assert drawn(page, "node") > before


def test_a_pasted_list_is_ranked_and_drawn(page, site):
    page.goto(f"{site}#/list")
    page.get_by_label("Your list").fill("hsa_circ_8000001\ncircNOBODY\nhsa_circ_8000002")
    page.get_by_label("Disease").fill(DISEASE)
    page.get_by_role("button", name="Rank").click()
    expect(page.locator("tbody tr")).to_have_count(3)
    assert downloaded(page, "Download tsv").read_text().count("\n") == 4
    page.get_by_text("Draw the top").click()
    assert drawn(page, "node[type = 'CircRNA']") == 2 and drawn(page, "node[type = 'MiRNA']")
    page.go_back()
    expect(page.locator("tbody tr")).to_have_count(3)


def test_the_console_shows_a_table_a_graph_or_the_error(page, site):
    page.goto(f"{site}#/console")
    run = page.get_by_role("button", name="Run")
    run.click()
    expect(page.locator("tbody tr")).to_have_count(60)
    page.get_by_label("Cypher").fill("MATCH path = ()-[:HOSTS]->() RETURN path LIMIT 5")
    page.keyboard.press("Control+Enter")
    assert drawn(page, "edge") == 5
    page.get_by_label("Cypher").fill("CREATE (n)")
    run.click()
    expect(page.get_by_role("alert")).to_contain_text("Only a query that reads")


def test_the_evaluation_stands_beside_the_baseline(page, site, trained):
    auc = trained.evaluate(model="katz")["auc"][0]
    page.goto(f"{site}#/about")
    expect(page.locator("tbody tr").first).to_contain_text(f"katz{auc:.3f}")
    expect(page.get_by_text("baseline").first).to_be_visible()
    page.goto(f"{site}#/disease?name=nothing")
    expect(page.get_by_role("alert")).to_contain_text("no disease")


def test_a_name_stays_text_and_a_new_ingest_shows_without_a_restart(page, kg, release, tmp_path):
    name = "<img src=x onerror=document.title='run'><script>"
    kg.ingest(data=release / "circbank")
    with served(kg.workspace.home) as site:
        (tmp_path / "lab.csv").write_text(f"circRNA,disease\nhsa_circ_8000001,{name}\n")
        kg.ingest(tmp_path / "lab.csv")
        page.goto(f"{site}#/circrna?name=hsa_circ_8000001")
        expect(page.get_by_text("No model has been trained")).to_be_visible()
        page.get_by_text(name).click()
        expect(page.locator("h1")).to_have_text(name)
        assert page.locator("main img, main script").count() == 0
