"""Users' text, through GitHub's own Markdown parser and back."""

import html
import random
import re
import subprocess

from command import BUILD

PIECES = [*"` |\\*_[]()<>&#!~-=:a", "``", "```", "<b>", "&amp;", "@all", "www.example.com", "é"]


def rendered(texts):
    source = subprocess.check_output([BUILD / "test-bin/cli_markdown", *texts])
    page = subprocess.check_output("cmark-gfm --unsafe -e table -e autolink".split(),
                                   input=source).decode()
    return [[html.unescape(text) for text in re.findall(pattern, page)] for pattern in (
        "<p><code>([^<]*)</code></p>", "<td><code>([^<]*)</code></td>\n<td>end</td>")]


def test_any_printable_text_comes_back_unchanged():
    chance = random.Random(1)
    texts = ["".join(chance.choices(PIECES, k=chance.randint(1, 8))) for _ in range(3000)]
    texts += ["`" * 200 + "<b>", " a ", "  ", "a\\|b"]
    assert rendered(texts) == [texts, texts]


def test_what_no_span_can_hold_stays_inside_it():
    every_fence = " ".join("`" * length for length in range(1, 81))
    shown = ["a?# b", every_fence.replace("`", "?")]
    assert rendered(["a\n# b", every_fence]) == [shown, shown]
