"""The page, driven in Chromium."""

import math
import re
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from tests.web.conftest import MARKUP

expect.set_options(timeout=20_000)
ODD_ID = f"a/b?c=d&e#{MARKUP}"


def visit(page, **state):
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


def test_respelling_and_typos(page):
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
    page.get_by_role("link", name="Clear the filters").click()
    expect(page.locator("h1")).to_have_text("25 results")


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
        ["rocket", "1", "0.200", "2", "0.693", "0.693", "0.139", f"{cosine:.3f}", "100%", ""]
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
    page.get_by_role("textbox", name="Second").fill("moon")
    page.keyboard.press("Enter")
    expect(page.locator(".degrees")).to_have_text("90.0°")


def test_a_long_document(page):
    visit(page, view="document", collection="odd", id="long", q="thimble", ranking="bm25")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_role("button", name="Next match").click()
    expect(page.locator("mark")).to_be_in_viewport()
    page.get_by_role("link", name="Later").click()
    expect(page.locator(".pager")).to_contain_text("Characters 60,001 to 80,000 of 84,008")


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


def test_the_store_its_duplicates_and_its_map(page):
    visit(page, view="store", collection="odd")
    expect(page.locator(".pairs a")).to_have_text(["1.000", "twin1", "twin2"])
    for twin in ("twin1", "twin2"):  # Neither hides the other.
        page.locator(".map").get_by_role("link", name=twin).click(trial=True)
    visit(page, view="store")
    expect(page.locator(".tiles dd").first).to_have_text("4")
    tab_to(page, page.locator(".map a").first)
    reached = set()
    for key in ["ArrowLeft"] * 3 + ["ArrowRight"] * 3 + ["ArrowUp"] * 3 + ["ArrowDown"] * 3:
        page.keyboard.press(key)
        reached.add(page.locator(".map :focus").get_attribute("aria-label"))
    assert len(reached) > 2
    page.locator(".map").get_by_role("link", name="moon").click()
    expect(page.locator(".text")).to_contain_text("raises the tides")


def test_a_dozen_labelled_dots_all_stay_on_the_map(page):
    points = [{"id": f"d{n}", "keywords": [], "x": n * 7 % 11, "y": n * 5 % 12} for n in range(12)]
    page.route("**/api/map*", lambda route: route.fulfill(json={"points": points}))
    visit(page, view="store")
    for dot in points:
        page.locator(".map").get_by_role("link", name=dot["id"], exact=True).click(trial=True)
    coordinates = "dots => dots.flatMap(dot => ['--x', '--y'].map(name => +dot.style.getPropertyValue(name)))"
    assert all(0 <= value <= 1 for value in page.locator(".map a").evaluate_all(coordinates))


def test_leaving_a_view_that_still_loads_is_no_failure(page):
    page.route(re.compile("api/(map|search)"), lambda route: None)  # These are never answered.
    page.goto("?view=store")
    expect(section(page, "Map")).to_contain_text("Working")
    page.get_by_role("link", name="Search").click()
    expect(section(page, "Map")).not_to_contain_text("Working")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_text_stays_text_and_fits_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 700})
    for state in [
        {"q": "needle wide"},
        {"view": "document", "id": ODD_ID, "q": "needle"},
        {"view": "score", "id": ODD_ID, "q": f"needle {MARKUP}"},
        {"view": "compare", "id": ODD_ID, "other": "i" * 300},
        {"view": "word", "word": "needle"},
        {"view": "document", "id": MARKUP},
        {"view": "store"},
    ]:
        visit(page, collection="odd", **state)
        expect(page.locator("main")).to_contain_text(MARKUP)
        expect(page.locator("main img, main script")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, state
        if "q" in state and state.get("view") != "score":  # Emoji before a match do not shift its mark.
            assert set(page.locator("mark").all_inner_texts()) <= {"needle", "wide"}


def test_the_arithmetic_shows_every_step(page, store):
    visit(page, view="score", collection="shop", id="item3", q="copper-kettle lid")
    dot_product, query, document, cosine, factor, bonus, score = map(
        float, page.locator(".arithmetic dd").all_inner_texts()
    )
    assert dot_product / query / document == pytest.approx(cosine, abs=0.002)
    assert cosine * factor + bonus == pytest.approx(score, abs=0.002)
    assert score == round(store.collection("shop").explain("copper-kettle lid", "item3").score, 3)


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
