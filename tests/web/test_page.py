"""The page, driven in Chromium."""

import math
import re
import shlex
import subprocess
import sys
from itertools import combinations
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from playwright.sync_api import expect
from starlette.testclient import TestClient

from tests.meaning.stand_in import concepts
from tests.web.conftest import LONG, MARKUP, serving
from tfidf_store import Store
from tfidf_store.web import create_app

expect.set_options(timeout=20_000)
ODD_ID = f"a/b?c=d&e#{MARKUP}"


def visit(page, /, **state):
    """Load the page once. After that, change its address as Back and Forward do, which is much quicker."""
    if page.url == "about:blank":
        page.goto(f"?{urlencode(state)}")
    else:
        change = "to => { history.pushState(null, '', to); dispatchEvent(new Event('popstate')) }"
        page.evaluate(change, f"?{urlencode(state)}")
    settle(page)


def settle(page):
    page.wait_for_selector("main[aria-busy=false]:not(:has([aria-busy=true]))")


def state_of(page):
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).query))


def section(page, heading):
    return page.locator("section", has=page.get_by_role("heading", name=heading))


def link(page, name):
    return page.locator("main").get_by_role("link", name=name)


def command_line(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "tfidf_store", *arguments], capture_output=True, text=True, check=True
    ).stdout


def tab_to(page, target):
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail("Tab never reached it")


def test_search_as_you_type_and_the_address(page):
    visit(page)
    expect(page.locator("h1")).to_have_text("4 documents")
    page.keyboard.type("lemon rocke")
    expect(page.locator(".results .title")).to_have_text(["salad", "launch"])
    expect(page.locator(".results mark")).to_have_text(["rocket", "lemon", "rocket", "rocket"])
    expect(page.locator(".respelling")).to_have_count(0)
    page.get_by_label("All words").check()
    page.get_by_label("Ranking").select_option("bm25")
    assert state_of(page) == {"q": "lemon rocke", "prefix": "true", "match": "all", "ranking": "bm25"}

    page.reload()
    expect(page.locator(".results .title")).to_have_text(["salad"])
    expect(page.get_by_role("searchbox")).to_have_value("lemon rocke")
    expect(page.get_by_label("Ranking")).to_have_value("bm25")
    for _ in range(3):  # All the typing was one step.
        page.go_back()
    expect(page.locator("h1")).to_have_text("4 documents")


def test_back_returns_to_each_search_that_was_entered(page):
    visit(page)
    for query in ("moon", "bread"):
        page.get_by_role("searchbox").select_text()
        page.keyboard.type(query)
        page.keyboard.press("Enter")
        expect(page.locator(".results .title")).to_have_text([query])
    page.go_back()
    expect(page.locator(".results .title")).to_have_text(["moon"])
    page.go_back()
    expect(page.locator("h1")).to_have_text("4 documents")
    for _ in range(2):
        page.go_forward()
    expect(page.locator(".results .title")).to_have_text(["bread"])


def test_fast_typing_seldom_writes_the_history(page):
    visit(page)
    writes = page.evaluate("""() => {
        let writes = 0;
        const [box, replace] = [document.querySelector("[name=q]"), history.replaceState.bind(history)];
        history.replaceState = (...values) => { writes++; replace(...values) };
        for (const key of " ".repeat(50) + "moon") { box.value += key; box.dispatchEvent(new Event("input")) }
        return writes;
    }""")
    assert writes == 0
    expect(page).to_have_url(re.compile("moon"))
    expect(page.locator(".results .title")).to_have_text(["moon"])


def test_back_forward_and_reload_keep_the_place(page):
    page.set_viewport_size({"width": 390, "height": 400})
    visit(page, collection="shop", q="cooking")
    page.wait_for_selector(".facets a")
    result = page.locator(".results .title").nth(7)
    result.focus()
    in_results = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    cosine = page.get_by_title("Compare the two").last  # It is in a part that comes late.
    cosine.focus()
    in_document = page.evaluate("scrollY")
    assert min(in_results, in_document) > 300
    for move, focused, scrolled in [
        (page.go_back, result, in_results),
        (page.reload, result, in_results),
        (page.go_forward, cosine, in_document),
        (page.reload, cosine, in_document),
    ]:
        move()
        expect(focused).to_be_focused()
        settle(page)
        assert page.evaluate("scrollY") == scrolled


def test_respelling_and_typos(page):
    visit(page)
    page.keyboard.type("moon rcoket")
    expect(page.locator(".respelling")).to_have_text("Did you mean moon rocket?")
    visit(page, q="rockit")
    expect(page.locator("h1")).to_have_text("Nothing matches")
    page.get_by_role("link", name="rocket").click()
    expect(page.locator("h1")).to_have_text("2 results")
    visit(page, q="lemmon")
    page.get_by_label("Typos").check()
    expect(page.locator(".results mark")).to_have_text(["lemon"])


def test_collections_paging_and_facets(page):
    visit(page, q="cooking")
    page.get_by_label("Collection").select_option("shop")
    for _ in range(2):
        page.get_by_role("link", name="Next").click()
        settle(page)
    expect(page.locator(".pager")).to_contain_text("Page 3 of 3")
    expect(page.locator(".results li")).to_have_count(5)
    for choice, left in [("kettle 12", 12), ("t0 4", 4), ("kettle 4", 9)]:
        page.locator(".facets").get_by_role("link", name=choice).click()
        expect(page.locator("h1")).to_have_text(f"{left} results")
        expect(page.locator(".facets :focus")).to_contain_text(choice.split()[0])
    link(page, "Lift the filter tags: t0").click()
    expect(page.locator("h1")).to_have_text("25 results")
    visit(page, collection="shop", page=99)
    expect(page.locator("main")).to_contain_text("There is no page 99")
    link(page, "Go to page 3").click()
    expect(page.locator(".results li")).to_have_count(5)


def test_a_filter_that_leaves_nothing_is_named_and_can_be_switched_or_lifted(page):
    visit(page, collection="packages")
    link(page, "s00 14").click()
    page.get_by_role("searchbox").fill("player")
    expect(page.locator("h1")).to_have_text("Nothing matches this filter")
    expect(page.locator(".summary")).to_have_text("section: s00 ✕")
    expect(page.locator(".respelling")).to_have_count(0)
    link(page, "s02 12").click()
    expect(page.locator("h1")).to_have_text("12 results")
    page.go_back()
    link(page, "Show the 88 results").click()
    expect(page.locator("h1")).to_have_text("88 results")


def test_every_value_of_a_facet_can_be_reached(page):
    page.route("**/api/values*offset*", lambda route: route.continue_(url=f"{route.request.url}&limit=9"))
    visit(page, collection="packages")
    link(page, "All values").click()
    page.get_by_role("button", name="Show more of the 12").click()
    expect(page.locator(".value")).to_have_count(12)
    link(page, "s11").click()
    expect(page.locator("h1")).to_have_text("3 documents")
    link(page, "All values").click()
    page.get_by_label("Find a value").fill("08")
    page.keyboard.press("Enter")
    expect(page.locator(".summary > *")).to_have_text(["6 documents", "section: s08 ✕"])


def test_the_keyboard_is_enough(page):
    visit(page, view="store")
    page.keyboard.press("/")
    page.keyboard.type("orbit")
    page.keyboard.press("Enter")
    expect(page.locator(".results .title")).to_have_count(2)
    settle(page)
    second = page.locator(".results .title").nth(1).inner_text()
    for key in ["ArrowDown", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text(second)
    expect(page.locator(".text mark")).to_have_text(["orbit"])
    for name, heading in [("Why this score?", "scores"), ("orbit", re.compile("^orbit$"))]:
        tab_to(page, page.get_by_role("link", name=name))
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_contain_text(heading)


def test_why_this_score(page):
    visit(page, view="score", id="salad", q="rocket", ranking="classic")
    cosine = math.log(2) / math.hypot(math.log(2), math.log(2), math.log(4), math.log(4))
    row = page.locator("tbody tr > *")
    expect(row).to_have_text(
        ["rocket", "1", "0.2000", "2", "0.6931", "0.1386", "0.6931", "0.09609", f"{cosine:.4f}", ""]
    )
    expect(page.locator(".degrees")).to_have_text(f"{math.degrees(math.acos(cosine)):.1f}°")
    drawn = page.locator(".vector.second").evaluate("arrow => arrow.transform.baseVal[1].angle")
    assert math.cos(math.radians(drawn)) == pytest.approx(cosine)
    page.get_by_label("Ranking").select_option("bm25")
    expect(section(page, "The angle")).to_contain_text("has no angle")


def test_a_document_its_nearest_and_any_other(page, store):
    visit(page, view="document", id="bread", ranking="classic")
    widths = (
        section(page, "Keywords").locator(".bar span").evaluate_all("all => all.map(bar => bar.offsetWidth)")
    )
    assert [width / widths[0] for width in widths] == pytest.approx([1, 1, 0.5, 0], abs=0.03)
    section(page, "Nearest").get_by_title("Compare the two").first.click()
    cosine = store.similarity("bread", "salad", ranking="classic")
    expect(page.locator("h1")).to_have_text(f"bread and salad have a cosine of {cosine:.3f}")
    link(page, "Change the second").click()
    page.get_by_label("Find a document").fill("tide")
    page.keyboard.press("Enter")
    expect(page.locator(".degrees")).to_have_text("90.0°")


def test_a_mistyped_id_leads_to_the_picker(page):
    visit(page, view="compare", collection="shop", id="item1", other="itme2")
    expect(page.locator(".heading")).to_contain_text("No document has the id itme2")
    page.get_by_label("Find a document").fill("item2")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("Kettles and pans 1 and Kettles and pans 2 have a cosine")


def test_next_match_goes_through_every_part(page):
    visit(page, view="document", collection="odd", id="long", q="pin", at=0, ranking="bm25")
    expect(page.get_by_role("alert")).to_have_count(0)
    for button, match, part in [
        ("Next", 2, 3),
        ("Next", 3, 3),
        ("Next", 4, 5),
        ("Next", 1, 1),
        ("Previous", 4, 5),
    ]:
        page.get_by_role("button", name=f"{button} match").click()
        expect(page.locator(".matches span")).to_have_text(f"{match} of 4")
        expect(page.locator(".pager").first).to_contain_text(f"Part {part} of 5")
        expect(page.locator("mark.current")).to_be_in_viewport()
        expect(page.locator(".matches :focus")).to_have_count(1)


def test_a_result_opens_at_its_best_passage_and_a_nearest_document_at_its_beginning(page):
    visit(page, collection="odd", q="thimble")
    link(page, "long").click()
    expect(page.locator("mark.current")).to_be_in_viewport()
    expect(page.locator(".pager").first).to_contain_text("Part 3 of 5")
    section(page, "Nearest").get_by_role("link", name="short").click()
    expect(page.locator("h1")).to_have_text("short")
    section(page, "Nearest").get_by_role("link", name="long").click()
    expect(page.locator(".text")).to_contain_text(re.compile("^pin straw"))
    link(page, "Later").first.click()
    expect(page.locator(".text")).to_contain_text(re.compile("^straw straw"))


def test_a_result_shows_its_passages_under_their_headings(page):
    visit(page, collection="sewing", q="darning needle")
    expect(page.locator(".results .place").first).to_have_text("Darning")
    page.locator(".results .title").click()
    expect(page.locator(".matches span")).to_have_text("3 of 5")
    expect(page.locator("mark.current")).to_be_in_viewport()
    page.go_back()
    page.locator(".further").get_by_role("link", name="Sewing").click()
    expect(page.locator(".matches span")).to_have_text("2 of 5")
    expect(page.locator("mark.current")).to_be_in_viewport()


def test_a_document_opens_at_a_place_without_a_match(page):
    visit(page, view="document", collection="odd", id="long", at=LONG.index("thimble"))
    assert page.locator(".current").evaluate("place => place.nextSibling.data").startswith("thimble")
    assert 0 < page.locator(".current").bounding_box()["y"] < page.viewport_size["height"]


def test_a_compound_shows_its_parts(page):
    visit(page, view="word", collection="shop", word="copper_kettle")
    expect(page.locator(".heading")).to_contain_text("stand together in 12 documents")
    link(page, "copper").click()
    expect(page.locator(".tiles dd").nth(1)).to_have_text("12")


def test_a_word(page):
    visit(page, view="store", ranking="classic")
    page.get_by_label("A word").fill("orbit")
    page.keyboard.press("Enter")
    expect(page.locator(".tiles dd")).to_have_text(["4", "2", "50%", "0.693"])
    expect(page.locator("tbody tr > *")).to_have_text(
        ["moon", "1", "0.111", "0.077", "", "launch", "1", "0.100", "0.069", ""]
    )
    is_on_curve = "curve => { const { cx, cy } = document.querySelector('.place');"
    is_on_curve += "return curve.isPointInStroke(new DOMPoint(cx.baseVal.value, cy.baseVal.value)) }"
    assert page.locator(".curve").evaluate(is_on_curve)


def test_duplicates_come_in_groups_and_pages(page):
    visit(page, view="store", collection="packages")
    expect(section(page, "Duplicates")).to_contain_text("12 groups among all 102 documents")
    for number in (2, 3):
        link(page, "Next").click()
        expect(page.locator(".pager")).to_contain_text(f"Page {number} of 3")
    expect(page.locator(".groups > li").last.get_by_role("link")).to_have_text(
        ["Package 11", "Package 11", "1.000", "Package 11", "1.000"]
    )
    expect(page.locator(".groups small").last).to_have_text("p11-2")


def test_the_map_by_keyboard_and_mouse(page):
    visit(page, view="store")
    expect(page.locator(".tiles dd").first).to_have_text("4")
    tab_to(page, page.locator(".map a").first)
    reached = set()
    for key in ["ArrowLeft"] * 3 + ["ArrowRight"] * 3 + ["ArrowUp"] * 3 + ["ArrowDown"] * 3:
        page.keyboard.press(key)
        reached.add(page.locator(".map :focus").get_attribute("aria-label"))
    assert len(reached) > 2
    page.mouse.click(*beside(page.get_by_label("moon", exact=True)))
    expect(page.locator(".text")).to_contain_text("raises the tides")


def beside(dot):
    dot.scroll_into_view_if_needed()
    box = dot.bounding_box()
    return box["x"] + 12, box["y"] + 12


def test_a_tap_names_the_nearest_dot_before_it_opens(page):
    page.set_viewport_size({"width": 390, "height": 1200})
    visit(page, view="store", collection="odd")
    page.touchscreen.tap(*beside(page.get_by_label("short", exact=True)))
    expect(page.locator(".card a")).to_have_text(["short"])
    page.touchscreen.tap(*beside(page.get_by_label("twin1 and 1 more")))  # Copies share a dot.
    expect(page.locator(".card a")).to_have_text(["twin1", "twin2"])
    page.locator(".card a").last.tap()
    expect(page.locator("h1")).to_have_text("twin2")


def test_the_big_groups_are_named_and_no_label_overprints(page):
    page.set_viewport_size({"width": 320, "height": 700})
    for collection, name in [("packages", "laser"), ("odd", "twin1 and 1 more")]:
        visit(page, view="store", collection=collection)
        labels = page.locator(".map b:is(.above, .below)")
        expect(labels.filter(has_text=name)).to_be_visible()
        boxes = labels.evaluate_all("all => all.map(label => label.getBoundingClientRect())")
        assert len(boxes) > 3
        for a, b in combinations(boxes, 2):
            assert (
                a["right"] <= b["left"]
                or b["right"] <= a["left"]
                or a["bottom"] <= b["top"]
                or b["bottom"] <= a["top"]
            )


def test_leaving_a_view_that_still_loads_is_no_failure(page):
    page.route(re.compile("api/(map|search)"), lambda route: None)  # These are never answered.
    page.goto("?view=store")
    expect(section(page, "Map")).to_contain_text("Working")
    page.get_by_role("link", name="Search").click()
    expect(section(page, "Map")).not_to_contain_text("Working")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_text_stays_text_and_fits_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 700})
    for state in [
        {"q": "needle wide"},
        {"view": "document", "id": ODD_ID, "q": "needle"},
        {"view": "score", "id": ODD_ID, "q": f"needle {MARKUP}"},
        {"view": "compare", "id": ODD_ID, "other": "i" * 300},
        {"view": "word", "word": "needle"},
        {"view": "document", "id": MARKUP},
        {"view": "values", "key": MARKUP},
        {"view": "store"},
    ]:
        visit(page, collection="odd", **state)
        expect(page.locator("main")).to_contain_text(MARKUP)
        expect(page.locator("main img, main script")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, state
        if "q" in state and state.get("view") != "score":  # Emoji before a match do not shift its mark.
            assert set(page.locator("mark").all_inner_texts()) <= {"needle", "wide"}
    heights = page.locator(".masthead a").evaluate_all("all => all.map(link => link.offsetHeight)")
    assert max(heights) < 40  # None is broken over two lines.


def test_a_phone_shows_all_that_explain_prints(page, path):
    page.set_viewport_size({"width": 320, "height": 700})
    visit(page, view="score", collection="shop", id="item3", q="copper-kettle steel-pan li", prefix="true")
    expect(page.locator("q")).to_have_text("copper-kettle steel-pan li*")
    options = "--prefix", "--db", str(path), "--collection", "shop"
    _, table, steps = command_line("explain", "copper-kettle steel-pan li", "item3", *options).split("\n\n")
    rows = [row.split() for row in page.locator("tbody tr").all_inner_texts()]
    assert rows == [line.replace("█", "").split() for line in table.splitlines()[1:]]
    assert page.locator(".arithmetic").inner_text().split() == steps.split()
    assert "copper-kettle" in steps and "steel-pan" not in steps  # Only a bonus that was earned is named.
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_light_and_dark(page):
    visit(page)
    brightness = {}
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.documentElement).backgroundColor")
        brightness[scheme] = int(re.findall(r"\d+", colour)[1])
    assert brightness["dark"] < 50 < 200 < brightness["light"]


def test_empty_and_error_states(page):
    for state, message in [
        ({"collection": "empty"}, "No documents yet"),
        ({"collection": "empty", "view": "store"}, "A map needs two documents"),
        ({"collection": "odd", "view": "document", "id": "blank"}, "It has no text"),
        ({"view": "word", "word": "comet"}, "No document holds"),
        ({"view": "nothing"}, "There is no view"),
        ({"where": "{"}, "where must be a JSON object"),
    ]:
        visit(page, **state)
        expect(page.locator("main")).to_contain_text(message)


def test_a_server_that_is_away(page):
    visit(page)
    page.route("**/api/**", lambda route: route.abort())
    page.keyboard.type("moon")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    settle(page)
    page.unroute("**/api/**")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("h1")).to_have_text("1 result")


def test_a_server_that_stalls(page):
    page.clock.install()
    visit(page)
    held = []
    page.route("**/api/search*", lambda route: held.append(route))
    with page.expect_request("**/api/search*"):
        page.get_by_role("searchbox").fill("moon")
    page.clock.fast_forward(6000)
    expect(page.get_by_role("alert")).to_contain_text("The server has not answered yet")
    page.unroute("**/api/search*")  # This lets the held request go on.
    expect(page.locator("h1")).to_have_text("1 result")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_an_empty_collections_command_fills_it_and_the_file_then_opens_on_it(browser, tmp_path):
    path, folder = tmp_path / "my notes.db", tmp_path / "notes"
    folder.mkdir()
    (folder / "comet.txt").write_text("a comet")
    Store(path, collection="mine").close()
    with serving(path) as address, browser.new_page(base_url=address) as page:
        visit(page, collection="mine")
        _, *arguments = shlex.split(page.locator("main code").inner_text())
        command_line(*(str(folder) if each == "FOLDER" else each for each in arguments))
        page.goto(address)
        expect(page.locator(".results p").first).to_have_text("a comet")
        expect(page.get_by_label("Collection")).to_have_value("mine")


def test_meaning_with_its_model_and_without(page, store, address):
    clinic = store.collection("clinic")
    clinic.add("A new heart valve", id="valve")
    clinic.embed(concepts)  # The server's process lacks this function.
    visit(page, collection="clinic", q="cardiac valve")
    expect(page.get_by_role("alert")).to_contain_text("give it to embed")
    link(page, "Search by words only").click()
    expect(page.locator("h1")).to_have_text("1 result")

    with TestClient(create_app(store, urlsplit(address).path.strip("/"))) as client:
        page.route("**/api/*", lambda route: route.fulfill(json=client.get(route.request.url).json()))
        page.get_by_label("Words only").uncheck()
        page.get_by_role("searchbox").fill("cardiac ")
        expect(page.locator(".results mark")).to_have_count(0)
        link(page, "Why this score").click()
        expect(page.locator(".arithmetic dt")).to_contain_text(["words", "meaning", "score"])
        expect(page.locator("h1")).to_contain_text(f"{clinic.search('cardiac')[0].score:.3f}")
        page.unroute_all(behavior="wait")
    store.drop_collection("clinic")
