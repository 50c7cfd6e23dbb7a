"""Folded stacks, Callgrind's format and the flame graph, from stacks that are made up."""

import html
import json
import os
import re
from pathlib import Path

from conftest import from_stacks, need, run

STACKS = [
    (100, 0, 1, "main"),
    (100, 0, 2, "main", "parse"),
    (200, 30, 7, "main", "parse", "malloc"),
    (200, 0, 3, "main", "parse", "parse"),
    (400, 10, 1, "main", "print"),
]
HOSTILE = [
    "</pre></script><script>document.title='run'</script>", "<img src=x onerror=alert(1)>",
    "<!--", "&amp; \"'`${x}\\", "\u2028é漢😀", "x" * 20000,
]

# What the page draws is read back from its pixels, and from what it says under the pointer.
SURVEY = """<script>
const canvas = document.querySelector('canvas'), seen = {};
const text = selector => document.querySelector(selector).textContent;
function point(type, share, row) {
  const area = canvas.getBoundingClientRect();
  const [clientX, clientY] = [area.left + share * area.width, area.top + row * 19 + 9];
  canvas.dispatchEvent(new MouseEvent(type, {clientX, clientY}));
  return text('.details');
}
const at = (share, row) => point('mousemove', share, row);
const pixel = (share, row) =>
  [...canvas.getContext('2d').getImageData(share * canvas.width, row * 19 + 1, 1, 1).data];
function set(selector, value, type) {
  document.querySelector(selector).value = value;
  document.querySelector(selector).dispatchEvent(new Event(type));
}
%s
seen.strangers = document.querySelectorAll('script, img, link, iframe').length - 2;
seen.overflows = document.documentElement.scrollWidth > innerWidth;
document.body.textContent = JSON.stringify(seen);
</script>"""


def survey(page, steps):
    need("chromium")
    assert not re.search(r"https?:|url\(|@import", page)
    Path("page.html").write_text(page.replace("</body>", SURVEY % steps))
    shown = run(
        "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
        "--disable-background-networking", "--disable-component-update", "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND", *["--no-sandbox"] * (os.geteuid() == 0),
        f"--user-data-dir={Path.cwd()}/browser", "--window-size=1000,600", "--dump-dom",
        Path("page.html").absolute().as_uri(),
    ).stdout
    seen = json.loads(html.unescape(re.search(r"<body>(\{.*\})", shown, re.S)[1]))
    assert (seen["strangers"], seen["overflows"]) == (0, False)
    return seen


def test_the_page_zooms_searches_changes_event_and_colours_growth():
    before = [(100, 0, 1, "main"), (100, 0, 1, "main", "parse"), (800, 10, 1, "main", "print"),
              (200, 0, 3, "main", "parse", "parse")]
    seen = survey(from_stacks("flamegraph", STACKS, before), """
        seen.rows = [at(0.1, 3), at(0.3, 3), at(0.49, 2), at(0.51, 2)];
        seen.colours = [pixel(0.1, 3), pixel(0.3, 3), pixel(0.7, 2), pixel(0.95, 2)];
        set('input', ' PARSE', 'input');
        seen.found = text('output');
        point('click', 0.1, 2);
        seen.zoomed = at(0.7, 3);
        document.querySelector('button').click();
        set('select', 'allocations', 'change');
        seen.allocations = at(0.7, 3);
    """)
    assert seen["rows"] == [
        "malloc in app\n200 instructions (20.0%), self 200, 7 calls; new",
        "parse in app\n200 instructions (20.0%), self 200, 3 calls; unchanged",
        "parse in app\n500 instructions (50.0%), self 100, 2 calls; up 200 (66.7%) from 300",
        "print in app\n400 instructions (40.0%), self 400, 1 call; down 400 (50.0%) from 800",
    ]
    grew, same, fell, empty = seen["colours"]
    assert grew[0] > grew[2] + 50 and abs(same[0] - same[2]) < 10 and fell[2] > fell[0] + 50
    assert empty[3] == 0
    assert seen["found"] == "500 (50.0%) in matches"
    assert seen["zoomed"] == seen["rows"][1]
    assert seen["allocations"].startswith("malloc in app\n30 allocations (75.0%)")


def test_the_page_holds_100000_frames_and_hostile_names_stay_text():
    many = [(1, 0, 1, "\x7fmany", f"f{i // 1000}", f"g{i // 20 % 50}", f"h{i % 20:02}")
            for i in range(100000)]
    deep = [(100000, 0, 1, "\x7fvery deep", *["again"] * 4000)]
    hostile = [(100000, 0, 1, "\1 hostile\udcff", str(i), name) for i, name in enumerate(HOSTILE)]
    page = from_stacks("flamegraph", many + deep + hostile, env={"TITLE": HOSTILE[0]})
    seen = survey(page, """
        seen.titles = [document.title, text('h2')];
        seen.names = [0, 1, 2, 3, 4, 5].map(i => at((i + 0.5) / 8, 3).split(' in app')[0]);
        seen.invalid = at(0.1, 1);
        seen.deep = at(0.95, 500);
        point('click', 0.8, 1);
        point('click', 0.005, 2);
        point('click', 0.005, 3);
        seen.leaf = at(0.99, 4);
        set('input', 'h19', 'input');
        seen.found = text('output');
    """)
    assert seen["titles"] == [HOSTILE[0]] * 2 and seen["names"] == HOSTILE
    assert seen["invalid"].startswith("? hostile? in app")
    assert seen["deep"].startswith("again in app\n100,000 instructions")
    assert seen["leaf"].startswith("h19 in app\n1 instructions")
    assert seen["found"].startswith("5,000 ")


def test_folded_stacks_have_one_line_each_whatever_the_names():
    rows = STACKS + [(5, 0, 1, "main", "<[u8; 4]>::eq\r"), (0, 1, 1, "main", "free")]
    assert from_stacks("folded", rows).splitlines() == [
        "main 100", "main;<[u8: 4]>::eq? 5", "main;parse 100", "main;parse;malloc 200",
        "main;parse;parse 200", "main;print 400",
    ]


def test_callgrind_annotate_finds_the_inclusive_costs_and_the_calls():
    need("callgrind_annotate")
    Path("profile").write_text(from_stacks("callgrind", STACKS))
    done = run("callgrind_annotate", "--inclusive=yes", "--tree=calling", "profile")
    assert done.stderr == ""
    own = re.findall(r"^ *([\d,]+) \(.*\* +\?\?\?:(\w+)", done.stdout, re.M)
    assert {name: count for count, name in own} == {
        "main": "1,000", "parse": "500", "print": "400", "malloc": "200"}
    assert re.search(r"^ *200 .* 30 .*> +\?\?\?:malloc \(7x\)", done.stdout, re.M)
