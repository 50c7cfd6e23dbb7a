"""Names and lines for offsets, with binutils as the oracle. These need no translator."""

import os
import re
import socket
from pathlib import Path

import pytest
from conftest import program, run

SOURCE = """\
namespace shop { template <class T> __attribute__((noinline)) T twice(T x) { return x * 2; } }
__attribute__((noinline)) static int hidden(int x) { return x * x + 7; }
extern "C" int shown(int x)
{
    return hidden(x) + shop::twice(x);
}
extern "C" int __shown_alias(int) __attribute__((alias("shown")));
int cloned() __asm__("shown.constprop.0.cold");
int cloned() { return 3; }
int rusty() __asm__("_ZN4shop4cart5total17h0123456789abcdefE");
int rusty() { return 4; }
int main(int argc, char **) { return shown(argc); }
"""


def build(*flags, compiler="g++"):
    """Return the file offset of each function's first byte."""
    Path("shop.cpp").write_text(SOURCE)
    run(compiler, "-g", "-O0", "-Wl,--build-id", *flags, "shop.cpp", "-o", "shop")
    listing = run("objdump", "-dF", "shop").stdout
    return dict(re.findall(r"^\w+ <(\S+)> \(File Offset: (\w+)\):", listing, re.M))


def rows(by, *offsets, path="shop"):
    path = path if path.startswith("[") else Path(path).absolute()
    lines = run(program("name_offsets"), by, path, *offsets).stdout.splitlines()
    return [tuple(line.split("\t")) for line in lines]


def name(offset, **options):
    return rows("function", offset, **options)[0][0]


@pytest.mark.parametrize("flags", [["-pie", "-fPIE"], ["-no-pie"], ["-shared", "-fPIC"]])
def test_names_are_demangled_and_clones_are_folded(flags):
    at = build(*flags)
    assert name(at["_ZN4shop5twiceIiEET_S1_"]) == "shop::twice<int>(int)"
    assert name(at["_ZL6hiddeni"]) == "hidden(int)"
    assert name(at["_ZN4shop4cart5total17h0123456789abcdefE"]) == "shop::cart::total"
    both = at.get("shown") or at["__shown_alias"], at["shown.constprop.0.cold"]
    assert rows("function", *both) == [("shown", "", "0", "2")]


@pytest.mark.parametrize("flags", [
    [], ["-gz"], ["-gz", "-gdwarf-4"], ["-gz", "-ffunction-sections"],
])
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_lines_have_full_paths(compiler, flags):
    at = build(*flags, compiler=compiler)
    assert rows("line", at["_ZL6hiddeni"]) == [("hidden(int)", f"{Path.cwd()}/shop.cpp", "2", "1")]


def test_stripped_functions_are_told_apart_and_not_blamed_on_a_neighbour():
    at = build("-shared", "-fPIC")
    run("strip", "shop")
    start = int(at["_ZL6hiddeni"], 16)
    assert rows("function", start, start + 4) == [(f"shop+{start:#x}", "", "0", "2")]
    assert name(at["main"]) == "main"
    assert name(next(offset for label, offset in at.items() if "@plt" in label)) == "[plt]"


@pytest.mark.parametrize("folder", [".", ".debug"])
def test_a_separate_debug_file_is_used_unless_it_is_of_another_build(folder):
    os.makedirs(folder, exist_ok=True)
    strip = "objcopy", "--strip-all", f"--add-gnu-debuglink={folder}/shop.debug", "shop"
    at = build()
    run("objcopy", "--only-keep-debug", "--compress-debug-sections", "shop", f"{folder}/shop.debug")
    run(*strip)
    assert rows("line", at["_ZL6hiddeni"])[0][::2] == ("hidden(int)", "2")
    at = build("-O1")
    run(*strip)
    assert name(at["_ZL6hiddeni"]).startswith("shop+0x")


def test_no_debug_server_is_asked(monkeypatch):
    at = build()
    run("strip", "shop")
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setenv("DEBUGINFOD_URLS", f"http://127.0.0.1:{server.getsockname()[1]}")
        assert rows("line", at["main"])[0][1] == ""
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_code_with_no_readable_file_makes_one_row():
    Path("text").write_text("not ELF")
    os.mkfifo("pipe")
    for path in "[generated]", "gone.so", "text", "pipe":
        assert rows("line", 1, 5000, path=path) == [(path, "", "0", "2")]


@pytest.mark.parametrize("flags", [[], ["-gz"]])
def test_a_damaged_file_still_adds_up(flags):
    at = build(*flags)
    whole = Path("shop").read_bytes()
    for size in range(0, len(whole), len(whole) // 12):
        for damaged in whole[:size], whole[:size] + b"\xff" * 700 + whole[size + 700:]:
            Path("shop").write_bytes(damaged)
            assert sum(int(row[-1]) for row in rows("line", *at.values())) == len(at)


def test_callgrind_annotate_reads_the_profile():
    at = build()
    offsets = [at["_ZL6hiddeni"]] * 5 + [at["main"]] * 2 + [at["_start"]]
    text = run(program("name_offsets"), "callgrind", Path("shop").absolute(), *offsets).stdout
    Path("profile").write_text(text)
    done = run("callgrind_annotate", "profile")
    assert done.stderr == ""
    assert re.search(r"^8 .*PROGRAM TOTALS", done.stdout, re.M)
    assert re.search(r"^5 .*shop.cpp:hidden\(int\)", done.stdout, re.M)
    assert re.search(r"^5 .*return x \* x \+ 7", done.stdout, re.M)
