import html
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from zsar.names import visible
from zsar.report.blocks import Table
from zsar.report.figures import short
from zsar.report.text import latex, latex_text, markdown


@given(st.text("ab\\|`*_[]()<>!&#;$~=%:/\n", min_size=1))
@example("<script>alert(1)</script>")
@example(r"a\|b")
@example("![x](y) &amp; ~~z~~")
def test_a_markdown_reader_gives_each_name_back(name):
    text = markdown(Table("t", "Caption.", ["Class", "Top-1"], [[name, "1"]], "lr"))
    rendered = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    cells = re.findall(r"<td[^>]*>([^<]*)</td>", rendered)
    assert list(map(html.unescape, cells)) == [visible(name), "1"]


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("50%_a&b#", r"50\%\_a\&b\#"),
        ("$x$", r"\$x\$"),
        ("<a|b>", r"\textless{}a\textbar{}b\textgreater{}"),
        ("[1cm]*", "{[}1cm{]}{*}"),
        ("a--b", "a-{}-b"),
        ("a\nb", r"a\textbackslash{}nb"),
        ("=1+1 é", "=1+1 é"),
        ("1.0 ± 0.5 †", r"1.0 $\pm$ 0.5 \dag{}"),
    ],
)
def test_latex_text(text, escaped):
    assert latex_text(text) == escaped


@pytest.mark.parametrize(("rows", "breaks"), [(0, False), (40, False), (41, True)])
def test_long_latex_tables_break_across_pages(rows, breaks):
    assert (r"\begin{longtable}" in latex(Table("t", "", ["a"], [["b"]] * rows, "l"))) == breaks


def test_a_shortened_name_keeps_both_ends():
    assert short("first_" + "x" * 50 + "_last", 16) == "first_xx…xx_last"
