import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from termvec.text.markup import strip_html
from termvec.text.strings import Strings
from tests.strategies import seeded

FRAGMENTS = (
    *("word", " ", "é", "1 < 2", "3 > 2", "&amp;", "&eacute;", "&#8217;", "&lt;b&gt;", "R&D ", "x" * 70),
    *("<br />", "<BR>", "<p>", "</p>", "<b>", "</b>", "<a href=\"x>y\" title='<z'>", "</a>", "<h1 class=a>"),
    *("<!-- <b> a > b -->", "<script>if (a<b) x = '</p>'</script>", "<STYLE media=x>p > a {}</STYLE>"),
)


def strip(text):
    return strip_html(Strings.of(["before", text, "&gt;"])).to_list()[1]


@seeded(300)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_the_text_is_what_an_html_parser_finds(page):
    tree = LexborHTMLParser(f"<body>{page}")
    tree.strip_tags(["script", "style"])
    assert "".join(strip(page).split()) == "".join(tree.body.text().split())


@pytest.mark.parametrize(
    "page, text",
    [
        ("un<b>believ</b>able", "unbelievable"),
        ("<!DOCTYPE html><li>a</li>b", "\n\n\n\na\n\nb"),
        ("write to <jo@example.com> today", "write to <jo@example.com> today"),
        ("if x<y then stop", "if x<y then stop"),
        ("x<y and so<br>on", "x<y and so\n\non"),
        ("<3 <", "<3 <"),
        ("the <style> tag<b>s</b>", "the \n\n tags"),
        ("<!-- a <b>b</b>", "<!-- a b"),
        ('<a href="x>y<b>z</b>', "yz"),
        ('<a title = "x>y">z', "z"),
        ("&#" + "1" * 5000 + ";", "\ufffd"),
    ],
)
def test_what_is_not_a_tag_stays_text(page, text):
    assert strip(page) == text
