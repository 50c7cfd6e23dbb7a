"""The instructions of random programs: (events, pattern), for what this CPU has.

In a pattern, {x} and {w} are any general registers, {v} a vector's number, {m} an offset in the
frame, {i} a small number and {cc} a condition. {even} and {odd} are a pair; {one} is not {two}.

STEADYCOUNT_CPU_FLAGS  the CPU's features, as in /proc/cpuinfo (default: this machine's)
"""

import os
from pathlib import Path

CPU_FLAGS = set((os.environ.get("STEADYCOUNT_CPU_FLAGS")
                 or Path("/proc/cpuinfo").read_text()).split())
LOAD, STORE, BOTH = "loads", "stores", "loads stores"

_FORMS = {
    ("fp", ""): """
        add {x}, {x}, {x}, lsl {i}; adds {w}, {w}, {i}; subs {x}, {x}, {x}; adcs {x}, {x}, {x}
        eor {x}, {x}, {x}, ror {i}; ands {x}, {x}, 0x3333333333333333; sub {x}, {x}, {w}, sxtw
        movk {x}, 0x{i}{i}, lsl 16; movn {w}, {i}; extr {x}, {x}, {x}, {i}; bfi {x}, {x}, {i}, 9
        madd {x}, {x}, {x}, {x}; umulh {x}, {x}, {x}; udiv {x}, {x}, {x}; rbit {x}, {x}
        csinc {x}, {x}, {x}, {cc}; ccmp {x}, {i}, 5, {cc}; ccmn {w}, {w}, 9, {cc}; cset {w}, {cc}
        mrs {x}, nzcv; nop; hint 34; yield; dmb ish; isb; prfm pldl1keep, [sp, {m}]
        fmov d{v}, {x}; fmov {w}, s{v}; mov v{v}.d[1], {x}; umov {w}, v{v}.b[3]; dup v{v}.4s, {w}
        scvtf d{v}, {x}; fcvtzs {x}, d{v}, 7; fcmp d{v}, d{v}; add v{v}.8h, v{v}.8h, v{v}.8h
        prfm pldl1keep, data""",
    ("fp", LOAD): """
        ldr {x}, [sp, {m}]; ldrsh {w}, [sp, {m}]; ldur {x}, [sp, {m} + 3]; ldr q{v}, [sp, {m}]
        ldp {one}, {two}, [sp, {m}]; ldp q{even}, q{odd}, [sp, {m}]; ldr {x}, data + {m}
        ldr {w}, data + {m}; ldrsw {x}, data + {m}; ldr q{v}, data + {m}; ldr s{v}, data + {m}
        ldr {x}, sums + {m}; ldar {x}, [sp]; ld1 {{v{v}.4s}}, [sp]""",
    ("fp", STORE): """
        str {x}, [sp, {m}]; strb {w}, [sp, {m}]; stp {x}, {x}, [sp, {m}]; str d{v}, [sp, {m}]
        stlr {x}, [sp]; st1 {{v{v}.2d}}, [sp]""",
    ("crc32", ""): "crc32cx {w}, {w}, {x}",
    ("atomics", BOTH): """
        ldadd {x}, {x}, [sp]; swpal {w}, {w}, [sp]; cas {x}, {x}, [sp]
        casp x{even}, x{odd}, x16, x17, [sp]; casp x18, x19, x{even}, x{odd}, [sp]""",
    ("lrcpc", LOAD): "ldapr {x}, [sp]",
    ("ilrcpc", LOAD): "ldapur {x}, [sp, {m}]",
    ("ilrcpc", STORE): "stlur {x}, [sp, {m}]",
    ("sve", ""): """
        incb {x}; dup z{v}.d, {x}; index z{v}.d, {x}, {x}; whilelo p1.b, {x}, {x}; incp {x}, p1.b
        lastb {x}, p1, z{v}.d; add z0.b, p1/m, z0.b, z{v}.b; rev z{v}.d, z{v}.d""",
}
FORMS = [(events, pattern.strip())
         for (feature, events), text in _FORMS.items() if feature in CPU_FLAGS
         for pattern in text.strip().replace("\n", ";").split(";")]
