"""The page, as headless Chromium lays it out."""

import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import steadycount

NAME = "<script>document.title='run'</script><img src=x> & 'é'"
SAMPLES = f"""# run,"{NAME}"
# core,1,<u>type</u>
cpu,phase,ns,switches,blocked_ns,preempted_ns,page_faults,<u>event</u>
0,first,100000,0,0,0,100,1
""" + "0,warm,25000,0,0,0,0,1\n" * 7 + "1,warm,50000,1,25000,0,0,1\n" * 5

SURVEY = """<script>
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const box = element => element.getBoundingClientRect();
document.body.textContent = JSON.stringify({
  heading: all('h1')[0].textContent,
  strangers: all('script, img, u, link, iframe').length - 1,
  overflows: document.documentElement.scrollWidth > innerWidth,
  findings: all('article').map(article => article.innerText),
  bars: all('.bar').map(bar => Object.fromEntries(all('i', bar).map(
    part => [part.className, box(part).width / box(bar).width]))),
  dots: all('svg[data-timeline] circle').map(dot => [dot.classList[0], box(dot).x, box(dot).y]),
  colours: all('.bar i').map(part => getComputedStyle(part).backgroundColor),
  marks: all('svg[data-cpu]').map(plot => all('[data-calls]', plot).map(mark => [
    mark.classList[0], +mark.dataset.calls, box(mark).x + box(mark).width / 2, box(mark).height])),
});
</script>"""


def test_page_draws_what_the_samples_say(tmp_path):
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    Path("samples").write_text(SAMPLES)
    steadycount("report", "--html", "page.html", "samples")
    page = Path("page.html").read_text()
    assert not re.search(r"https?:|url\(|@import", page)
    Path("survey.html").write_text(page.replace("</body>", SURVEY))
    shown = subprocess.run(
        ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--window-size=800,600",
         "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
         f"--user-data-dir={tmp_path}/profile", "--dump-dom", (tmp_path / "survey.html").as_uri()],
        capture_output=True, text=True, check=True, timeout=240,
    ).stdout
    seen = json.loads(html.unescape(re.search(r"<body>(\{.*\})", shown)[1]))

    assert (seen["heading"], seen["strangers"], seen["overflows"]) == (NAME, 0, False)
    expected = [{"base": 0.25, **more} for more in ({"page-faults": 0.75}, {}, {"off-cpu": 0.25})]
    assert seen["bars"] == [pytest.approx(bar, abs=0.01) for bar in expected]
    assert len(set(seen["colours"])) == 3
    assert "100 page faults" in seen["findings"][0] and "CPU 1, warm" in seen["findings"][1]

    # The first call came first and took longest; the dots of CPU 1 follow those of CPU 0.
    dots = seen["dots"]
    assert [dot[0] for dot in dots] == ["page-faults", *["unexplained"] * 4, *["off-cpu"] * 5]
    assert all(x > dots[0][1] and y > dots[0][2] for _, x, y in dots[1:])

    (fast, first), (slow,) = seen["marks"]
    assert [mark[:2] for mark in (fast, slow, first)] == [["warm", 7], ["warm", 5], ["first", 1]]
    assert all(mark[3] > 0 for mark in (fast, slow, first))
    # Each is twice the one before, so a logarithmic axis spaces them evenly.
    assert slow[2] - fast[2] == pytest.approx(first[2] - slow[2], rel=0.1)
    assert slow[2] > fast[2]
