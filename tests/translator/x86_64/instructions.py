"""The straight-line instructions that random sequences are made of.

A form is a line of assembly with placeholders: {a} and {b} are registers of the form's width, {s}
is its suffix, {q} and {d} are 64- and 32-bit registers, {m} is memory, {i} an immediate, {n} a
shift count, {cc} a condition, and {x}, {y} and {z} vector registers.
"""

from pathlib import Path

LOAD, STORE, BOTH = "loads", "stores", "loads stores"
ARITHMETIC = "add adc sub sbb and or xor".split()
SHIFTS = "shl shr sar rol ror rcl rcr".split()


def _forms(widths, events, *patterns, names=("",)):
    return [(widths, events, pattern.replace("@", name)) for pattern in patterns for name in names]


def _integer():
    return [
        *_forms("bwlq", "", "@{s} {a}, {b}", "@{s} {i}, {a}", names=[*ARITHMETIC, "cmp", "test"]),
        *_forms("bwlq", LOAD, "@{s} {m}, {a}", names=[*ARITHMETIC, "cmp", "mov"]),
        *_forms("bwlq", LOAD, "cmp{s} {i}, {m}", "test{s} {a}, {m}", "mul{s} {m}", "imul{s} {m}"),
        *_forms("bwlq", BOTH, "@{s} {a}, {m}", "lock @{s} {i}, {m}", names=ARITHMETIC),
        *_forms("bwlq", STORE, "mov{s} {a}, {m}", "mov{s} {i}, {m}", "set{cc} {m}"),
        *_forms("bwlq", "", "@{s} {a}", names="inc dec neg not mul imul".split()),
        *_forms("bwlq", BOTH, "@{s} {m}", names="inc dec neg not".split()),
        *_forms("bwlq", "", "@{s} {n}, {a}", "@{s} %cl, {a}", names=SHIFTS),
        *_forms("bwlq", BOTH, "@{s} {n}, {m}", names=SHIFTS),
        *_forms("bwlq", "", "@{s} {a}, {b}", names="mov xchg xadd cmpxchg".split()),
        *_forms("bwlq", BOTH, "@{s} {a}, {m}", names=["xchg", "lock xadd", "lock cmpxchg"]),
        *_forms("wlq", "", "@{s} {a}, {b}", names="imul bt bts btr btc bsf bsr".split()),
        *_forms("wlq", "", "cmov{cc} {a}, {b}", "imul{s} {i}, {a}, {b}", "lea 5({q}, {q}, 4), {a}"),
        *_forms("wlq", LOAD, "cmov{cc} {m}, {a}", "imul{s} {i}, {m}, {a}", "movsb{s} {m}, {a}"),
        *_forms("lq", "", "@{s} {n}, {a}, {b}", "@{s} %cl, {a}, {b}", names=["shld", "shrd"]),
        *_forms("lq", "", "bswap {a}", "xor{s} {a}, {a}", "nop{s} {m}", "prefetcht0 {m}"),
        *_forms("b", "", "set{cc} {a}", "lahf", "sahf", "stc", "clc", "cmc", "cltq", "cqto",
                "xchg %ah, %bl", "add %ch, %dh", "nop", "endbr64"),
    ]


def _extensions():
    """By the CPU flag that each needs."""
    return {
        "sse2": [
            *_forms("q", "", "movq {a}, {x}", "movq {x}, {a}", "paddq {x}, {x}", "ptest {x}, {x}",
                    "ucomisd {x}, {x}", "pmovmskb {x}, {d}", "pcmpistri $12, {x}, {x}"),
            *_forms("q", LOAD, "movups {m}, {x}", "comiss {m}, {x}", "pinsrw $3, {m}, {x}"),
            *_forms("q", STORE, "movups {x}, {m}", "pextrd $1, {x}, {m}"),
        ],
        "bmi2": [
            *_forms("lq", "", "@ {a}, {b}", names="popcnt lzcnt tzcnt blsi blsr blsmsk".split()),
            *_forms("lq", "", "@ {a}, {b}, {a}", names="andn bextr bzhi shlx pext mulx".split()),
            *_forms("lq", LOAD, "mulx {m}, {a}, {b}", "andn {m}, {a}, {b}", "rorx $9, {m}, {a}"),
        ],
        "adx": _forms("lq", "", "adcx {a}, {b}", "adox {a}, {b}"),
        "avx2": [
            *_forms("q", "", "vpaddd {y}, {y}, {y}", "vpermq $27, {y}, {y}", "vtestps {y}, {y}"),
            *_forms("q", LOAD, "vpxor {m}, {y}, {y}", "vpalignr $3, {m}, {y}, {y}"),
            *_forms("q", STORE, "vmovdqu {y}, {m}"),
        ],
        "avx512bw": [
            *_forms("q", "", "kmovq {a}, %k1", "kmovq %k2, {a}", "kortestq %k1, %k2",
                    "vpcmpub $1, {z}, {z}, %k2", "vpaddb {z}, {z}, {z}{{%k1}}"),
            *_forms("q", LOAD, "vpternlogd $150, {m}, {z}, {z}", "vpaddq {m}{{1to8}}, {z}, {z}"),
            *_forms("q", STORE, "vmovdqu64 {z}, {m}"),
        ],
    }


CPU_FLAGS = set(Path("/proc/cpuinfo").read_text().split())
FORMS = _integer() + [form for flag, forms in _extensions().items() if flag in CPU_FLAGS
                      for form in forms]
