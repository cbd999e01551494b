"""Hostile text, and what GitHub's own renderer makes of Markdown that holds it."""

import re
from html.parser import HTMLParser

from cmarkgfm import Options, github_flavored_markdown_to_html
from hypothesis import strategies as st

PIECES = [
    *"`*_[]()<>!&~|\\#-+=1.:@$^\"' \n\r\t\0a\x85\N{LINE SEPARATOR}",
    *("```", "`" * 90, "`" * 300, "~~~", "\n\n", "    ", "---", "|-|", "[^1]", "[a]: b", "1) "),
    *("@team", "fixes #1", "GH-2", "https://evil.test", "www.evil.test", "&#64;x", "a@.evil.test"),
    *("![](https://evil.test/a.png)", "<img src=x>", "</details>", "[skip ci]", "mailto:a@b.c"),
    *("<!-- autofix:status -->", "\n<!-- autofix:issue:forged -->\n", "<!--"),
]
hostile = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


class Page(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.links, self.comments = [], [], []
        self.text = self.outside_code = ""
        self._in_code = False
        options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
        self.feed(github_flavored_markdown_to_html(markdown, options))
        self.close()

    @property
    def triggers(self):
        """What GitHub would go on to make a mention or a reference of."""
        return re.findall(r"@[A-Za-z0-9]+|#\d+|GH-\d+", self.outside_code)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("href", "src")]
        self._in_code |= tag == "code"
        self.outside_code += " "

    def handle_endtag(self, tag):
        self._in_code &= tag != "code"

    def handle_comment(self, data):
        self.comments.append(data.strip())

    def handle_data(self, data):
        self.text += data
        self.outside_code += "" if self._in_code else data
