"""Before-and-after pairs, for judging a cost against the clock.

Those marked as held out were chosen before any tuning. Never tune the model on them: work with
`--only tuning`, which does not run them.
"""

from dataclasses import dataclass

from harness import WORKLOADS, Bench, Command
from inputs import c_source, generate, prose, records
from slowdown import PYTHON, compiler_proper

# The functions of workloads/pairs.c and pairs.cc, by kind. A star marks one that is held out.
WRITTEN = {
    "pairs.c": {
        "caches": "columns scattered_list larger_table* wider_records matrix_product no_tiles*",
        "branches": "unordered_queries unsorted_input branching_filter* irregular_bytecode",
        "slow": "variable_base prime_buckets* float_division square_roots atomic_counter "
                "lock_each_item*",
        "chains": "one_accumulator serial_hash* horner",
        "pages": "fresh_buffer",
        "kernel": "flush_each_row clock_in_loop reopen_each_time* thread_each_task",
        "work": "copy_by_value* length_in_loop library_power",
    },
    "pairs.cc": {
        "caches": "ordered_map linked_list*",
        "branches": "mixed_types* shuffled_sort",
        "work": "string_by_value exceptions*",
    },
}


@dataclass(frozen=True)
class Pair:
    name: str
    kind: str
    held_out: bool
    before: Command
    after: Command


def make_pair(marked_name: str, kind: str, before: Command, after: Command) -> Pair:
    return Pair(marked_name.rstrip("*"), kind, marked_name.endswith("*"), before, after)


def compile_pairs(bench: Bench, source: str, name: str, *flags: str) -> str:
    compiler = "g++" if source.endswith(".cc") else "gcc"
    bench.output([compiler, "-O2", "-ffunction-sections", "-fdata-sections", *flags,
                  WORKLOADS / source, "-o", name, "-pthread", "-lm"])
    return str(bench.work / name)


def written(bench: Bench) -> list[Pair]:
    found = []
    for source, kinds in WRITTEN.items():
        program = compile_pairs(bench, source, source.replace(".", "-"))
        for kind, names in kinds.items():
            for name in names.split():
                sides = ([program, name.rstrip("*"), side] for side in ("before", "after"))
                found.append(make_pair(name, kind, *sides))
    return found


def installed(bench: Bench) -> list[Pair]:
    """Programs that others wrote, each with two options or inputs."""
    text, short = generate(bench, prose, 10000), generate(bench, prose, 2500)
    ordered = bench.output(["sort", text])
    (bench.work / "ordered.txt").write_text(ordered)
    cc1: Command = [compiler_proper(bench, "cc1"), "-quiet", "-nostdinc", "-o", "/dev/null",
                    generate(bench, c_source, 3, ".c")]
    table = ("create table t(a, b); insert into t select value, value * 7919 % 5003 from "
             "generate_series(1, 5000); {} select count(*) from generate_series(1, 80) "
             "where (select a from t where b = value + 0) > 0")
    search = "keys = {}(range(1500))\nsum(n in keys for n in range(1500))"
    join = "local t, s = {{}}, '' for i = 1, 6000 do {} end s = s .. table.concat(t)"
    loop = "i=0; while [ $i -lt 25 ]; do {} $i; i=$((i + 1)); done"

    def pair(name: str, before: Command, after: Command, start: Command = (),
             end: Command = ()) -> Pair:
        return make_pair(name, "program", [*start, *before, *end], [*start, *after, *end])

    return [
        pair("gzip-level", ["-1"], ["-9"], ["gzip", "-c"], [text]),
        pair("xz-level", ["-0"], ["-6"], ["xz", "-T1", "-c"], [short]),
        pair("zstd-level*", ["-1"], ["-9"], ["zstd", "--single-thread", "-c"], [text]),
        pair("gzip-to-bzip2", ["gzip"], ["bzip2"], end=["-c", short]),
        pair("sort-unordered", ["ordered.txt"], [text], ["sort", "--parallel=1"]),
        pair("sort-by-field*", [], ["-f", "-k3"], ["sort", "--parallel=1"], [text]),
        pair("sed-reference", ["/ee/d"], [r"/\(e\)\1/d"], ["sed"], [short]),
        pair("sed-unbuffered", [], ["-u"], ["sed"], ["s/e/E/", generate(bench, prose, 600)]),
        pair("dd-block-size*", ["bs=65536"], ["bs=64"], ["dd", f"if={text}", "of=/dev/null"]),
        pair("sqlite-no-index", [table.format("create index i on t(b);")], [table.format("")],
             ["sqlite3", ":memory:"]),
        pair("python-list", [search.format("set")], [search.format("list")], [PYTHON, "-ISc"]),
        pair("python-unbuffered*", [], ["-u"], [PYTHON, "-IS"],
             ["-c", "for n in range(15000): print(n)"]),
        pair("lua-concatenation", [join.format("t[i] = i .. ' bottles'")],
             [join.format("s = s .. i .. ' bottles'")], ["lua5.4", "-e"]),
        pair("sh-external-echo", [loop.format("echo")], [loop.format("/bin/echo")], ["sh", "-c"]),
        pair("perl-hash*", ["$n++ for split"], ["$n{$_}++ for split"], ["perl", "-ne"], [text]),
        pair("md5-to-sha512", ["md5sum"], ["sha512sum"], end=[text] * 4),
        pair("cc1-optimising", ["-O0"], ["-O2"], cc1),
        pair("jq-pretty*", [".id"], ["."], ["jq"], [generate(bench, records, 4000, ".json")]),
    ]


def chosen(bench: Bench) -> list[Pair]:
    return [pair for pair in written(bench) + installed(bench)
            if bench.wanted(pair.name) or bench.wanted("held-out" if pair.held_out else "tuning")]
