import pytest

from tests.readers.test_files import failure
from tfidf_store.readers.file_text import NotTextError


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>one</p><p>t<b>w</b>o &amp;\n <i>three</i></p>", "one\n\ntwo & three"),
        ("<table><tr><td>a<td>b<tr><th>c</table>d<br>e", "a | b\nc\n\nd\ne"),
        ("<table><tr><td> a </td> <td></td><td><p>b</p></td></tr></table>", "a | b"),
        ("<embed hidden>a <source hidden>b <wbr hidden>c", "a b c"),
        ("<p hidden>x<section>a</section><p hidden><span>x<p>b", "a\n\nb"),
        ("<ul><li hidden>x<li>a</ul><dl><dd hidden>x<dd>b</dl>", "a\n\nb"),
        ('<head><noscript><img>x</noscript></head>a<b hidden>x</b><b title="1 > 0"></b>', "a"),
        ("rust<sup><a>12</a></sup> and iron<sup>b</sup>, <sup>3</sup>See", "rust ¹² and iron b, ³ See"),
        ("5 m<sup>2</sup> on the 21<sup>st</sup>", "5 m² on the 21st"),
        ("a<script>x</script><style>x</style><!--x--><p hidden>x</p><i style='display: none'>x</i>", "a"),
        ("<pre>a\n  b</pre>", "a\n  b"),
        ("<ruby>漢<rt>かん</rt></ruby>字<svg><title>x</title></svg>", "漢字"),
        pytest.param("<span>" * 3000 + "deep", "deep", id="deep"),
        pytest.param("<p>" + "é" * 70_000, "é" * 70_000, id="long"),
        ("<frameset></frameset>", ""),
        ("<body style='display:none'>a</body></html><p>b", "a\n\nb"),
        ('<head><script src="a.js"/><title/></head><body><p>the body</p></body>', "the body"),
        ('<?xml version="1.0" encoding="UTF-8"?><html><pre><![CDATA[a < b]]></pre></html>', "a < b"),
    ],
)
def test_the_visible_text(read, html, text):
    found = read("a.HTML", html)
    assert (found.text, found.title) == (text, None)


@pytest.mark.parametrize(
    "navigation",
    [
        "<nav><h3>Contents</h3>Prev</nav>",
        "<div role=navigation><p>Prev</div>",
        "<div class='wide navheader'><table><tr><td>Prev</td></tr></table></div>",
        "<nav><div>Prev</nav><main>",
    ],
)
def test_navigation_is_left_out_unless_it_is_all_there_is(read, navigation):
    found = read("a.html", navigation + "<h2>Fuel<a class=headerlink>¶</a></h2><p>words")
    assert (found.text, found.headings) == ("Fuel\n\nwords", ((0, 2, "Fuel", 1),))
    assert "Prev" in read("a.html", navigation).text


@pytest.mark.parametrize("link", ["<span><a class=mark href=#fuel>#</a></span>", "<a href=#fuel> ¶</a>"])
def test_a_permalink_is_no_part_of_its_heading(read, link):
    found = read("a.html", f"<h2>C#{link}</h2><p>See <a href=#two>§ <b>2</b></a> and <a href=law.html>§</a>.")
    assert (found.text, found.headings) == ("C#\n\nSee § 2 and §.", ((0, 2, "C#", 1),))


def test_the_title_counts_once(read):
    page = read("a.htm", "<title> Big\nday </title><h1>Big day</h1><p>Big day out</p>")
    assert (page.title, page.text.strip()) == ("Big day", "Big day out")


def test_a_declared_encoding(read):
    assert read("a.html", "<meta charset=koi8-r><p>да".encode("koi8-r")).text == "да"


@pytest.mark.parametrize("opening", ["<div>", "<ul><li>", "<b id=1>"])
def test_endless_nesting_is_refused(read, opening):
    assert "nested over 5,000 deep" in failure(read, "a.html", opening * 100_000)


def test_only_the_drawn_text_of_an_svg(read):
    drawing = """<?xml version="1.0"?><!DOCTYPE svg [<!ENTITY ns "x">]><svg xmlns="http://www.w3.org/2000/svg">
        <title>x</title><metadata><format>x</format></metadata><style>.a {fill: red}</style><path d="M0 0"/>
        <text><tspan x="0" y="1">Fu</tspan><tspan x="9" y="1">el</tspan><tspan x="0" y="2">pump</tspan></text>
        <g display="none"><text>x</text></g><text><![CDATA[a < b]]></text>
        <switch><foreignObject><div>Main valve</div></foreignObject><text>Main...</text></switch></svg>"""
    assert read("a.svg", drawing).text == "Fuel pump a < b\n\nMain valve"
    with pytest.raises(NotTextError, match="no text"):
        read("a.svg", '<svg><path d="M0 0"/></svg>')
