"""The names that --only accepts for a function."""

import pytest
from conftest import from_stacks, run, stat

NAMES = [
    "parse", "parse_number", "json::parse(char const*)",
    "shop::Cart::total() const", "shop::Cart::total(int)", "shop::twice<int>(int)",
    "shop::twice<std::pair<int, int> >(std::pair<int, int>)", "shop::label[abi:cxx11](int)",
    "(anonymous namespace)::hide(unsigned long)", "shop::Cart::operator()(int) const",
    "shop::operator<<(std::ostream&, shop::Cart const&)", "red::paint()", "blue::paint()",
    "main::{lambda(int)#1}::operator()(int) const",
    "<store::Item as core::fmt::Display>::fmt", "store::Stack<T>::push", "store::sort::<u32>",
    "store::apply<fn(u8) -> u8>", "main.(*Server).Handle", "py::Lexer.scan:/app/lexer.py",
    "JS:*render /app/view.js:3:16", "JS:~render /app/view.js:3:16", "long org.shop.Till.sum(int)",
]


def chosen(typed):
    lines = from_stacks(f"only:{typed}", [(1, 0, 1, "main", name) for name in NAMES]).splitlines()
    return sorted(line.removesuffix(" 1") for line in lines)


@pytest.mark.parametrize("typed, meant", [
    ("parse", [0]), (" parse ", [0]), ("::parse", [0]), ("parse()", [0]), ("json::parse", [2]),
    ("total", [3, 4]), ("Cart::total", [3, 4]), ("shop::Cart::total( int )", [4]),
    ("_ZN4shop4Cart5totalEi", [4]), ("twice", [5, 6]), ("twice<int>", [5]),
    ("twice<std::pair<int,int>>", [6]), ("shop::label", [7]), ("hide", [8]),
    ("hide(unsigned long)", [8]), ("Cart::operator()", [9]), ("operator<<", [10]),
    ("red::paint", [11]), ("Item::fmt", [14]), ("store::Stack::push", [15]), ("store::sort", [16]),
    ("apply", [17]), ("Server.Handle", [18]), ("Handle", [18]), ("Lexer.scan", [19]),
    ("render", [20, 21]), ("org.shop.Till.sum", [22]),
])
def test_a_name_may_be_typed_as_in_the_source(typed, meant):
    assert chosen(typed) == sorted(NAMES[index] for index in meant)


def test_each_name_may_be_copied_from_a_profile():
    for name in NAMES:
        assert name in chosen(name)


@pytest.mark.parametrize("typed, near", [
    ("pasre", "parse"), ("TOTAL", "shop::Cart::total(int)"), ("number", "parse_number"),
    ("store::Cart::total", "shop::Cart::total(int)"), ("twice<long>", "shop::twice<int>(int)"),
])
def test_a_function_that_never_ran_is_an_error_with_near_names(typed, near):
    (message,) = chosen(typed)
    assert message.startswith("never-entered") and near in message.split("near names:")[1]


@pytest.mark.parametrize("typed", ["", " ", "(", "<", "<>::", "a.(", "operator", "x" * 5000, "::"])
def test_nonsense_matches_nothing(typed):
    assert chosen(typed)[0].startswith("never-entered")


def test_a_name_in_two_scopes_is_refused():
    (message,) = chosen("paint")
    assert message.startswith("ambiguous-function")
    assert "red::paint()" in message and "blue::paint()" in message


def test_a_function_that_is_chosen_at_run_time_is_never_just_its_resolver(tmp_path):
    (tmp_path / "lengths.c").write_text("""
        #include <string.h>
        int main(int argc, char **argv)
        {
            for (int i = 0; i < 10000; i++)
                argc += strlen(argv[0]) + !memmove(argv, argv, argc % 2);
        }""")
    run("cc", "-fno-builtin", "lengths.c", "-o", "lengths")
    for name in "strlen", "memmove":
        (reading,) = stat("-einstructions", "--only", name, "./lengths", status=None)["readings"]
        if reading["status"] == "counted":
            assert reading["value"] > 5 * 10000
        else:
            assert reading["cause"] == "never-entered" and "at run time" in reading["remedy"]


def test_a_stripped_library_s_variants_have_their_resolver_s_name(tmp_path):
    (tmp_path / "library.c").write_text("""
        int fast;
        static int narrow(int n) { return n + 1; }
        static int wide(int n) { return n + 2; }
        static int (*choose(void))(int) { return fast ? wide : narrow; }
        int step(int n) __attribute__((ifunc("choose")));
        __asm__(".weak old; .type old, %gnu_indirect_function; .set old, choose");""")
    (tmp_path / "main.c").write_text("""
        int step(int n);
        int main(void) { for (int n = 0; n < 1000;) n = step(n); }""")
    run("cc", "-O1", "-s", "-shared", "-fPIC", "library.c", "-o", "library.so")
    run("cc", "main.c", "./library.so", "-o", "main")
    rows = stat("-einstructions", "--by", "stack", "./main")["functions"]
    (row,) = (row for row in rows if row["name"] == "step")
    assert (row["calls"], row["instructions"]) == (1000, 2 * 1000)


def test_the_variants_of_a_function_for_each_cpu_have_its_name():
    names = ["__strlen_avx2", "__strlen_sse2", "__strnlen_avx2", "strlen.resolver"]
    lines = from_stacks("only:strlen", [(1, 0, 1, "main", name) for name in names]).splitlines()
    assert sorted(lines) == ["__strlen_avx2 1", "__strlen_sse2 1"]
