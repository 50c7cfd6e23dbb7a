"""Seeded random programs, as assembly for a body(): see tallied.py."""

from tallied import Tallied

from .instructions import BOTH, CPU_FLAGS, FORMS, LOAD, STORE

WIDE = "rax rcx rdx rbx rbp rsi rdi".split() + [f"r{number}" for number in range(8, 16)]
REGISTERS = {
    "q": WIDE,
    "l": ["e" + name[1:] for name in WIDE[:7]] + [name + "d" for name in WIDE[7:]],
    "w": [name[1:] for name in WIDE[:7]] + [name + "w" for name in WIDE[7:]],
    "b": "al cl dl bl bpl sil dil".split() + [name + "b" for name in WIDE[7:]],
}
CONDITIONS = "o no b ae e ne be a s ns p np l ge le g".split()
JUMP, CONDITIONAL = "branches", "branches conditional-branches"
CALL, RETURN = "branches calls stores", "branches loads"
LEVELS, FUNCTIONS = 3, 3

# Every call moves the stack by FRAME, so return addresses never land where data is read.
FRAME = 256

TALLY = r"""
.macro tally counter
.ifdef TALLY
    mov %rax, spill(%rip)
    mov tallies + 8 * \counter(%rip), %rax
    lea 1(%rax), %rax
    mov %rax, tallies + 8 * \counter(%rip)
    mov spill(%rip), %rax
.endif
.endm
.macro tally_rcx counter, negate
.ifdef TALLY
    pushfq
    .if \negate
    sub %rcx, tallies + 8 * \counter(%rip)
    .else
    add %rcx, tallies + 8 * \counter(%rip)
    .endif
    popfq
.endif
.endm
"""

DATA = """
    .section .note.GNU-stack, "", @progbits
    .data
spill: .zero 16
target: .zero 8
rounds: .zero 512
    .zero 4096
stack: .zero 256
state:
tallies: .zero 256
sums: .zero 128
data:
    .set vectors, data + 384
    .byte {bytes}
end:
"""


class Sequence(Tallied):
    MACROS = TALLY
    # The last two instructions run after the tallies have been written.
    UNTALLIED = {"instructions": 2, "branches": 1, "loads": 1}

    def register(self, width="q"):
        return "%" + self.random.choice(REGISTERS[width])

    def scramble(self, *registers):
        for register in registers:
            value = self.random.choice([0, 1, -1, 32, 64, 1 << 63, self.random.getrandbits(64)])
            self.emit(f"movabs ${value}, {register}")

    def operands(self, pattern, width):
        pick = self.random
        memory = pick.choice([f"data + {pick.randrange(256)}(%rip)"] * 2 + [
            f"{pick.randrange(-128, -88)}(%rsp)", f"{pick.randrange(8, 56)}(%rsp)"])
        return pattern.format_map({
            "s": width, "a": self.register(width), "b": self.register(width), "m": memory,
            "q": self.register(), "d": self.register("l"), "cc": pick.choice(CONDITIONS),
            "i": f"${pick.randrange(-128, 128)}", "n": f"${pick.choice([0, 1, 1, 3, 7, 32, 64])}",
        } | {kind: _Vectors(pick, kind) for kind in "xyz"})

    def plain(self):
        widths, events, pattern = self.random.choice(FORMS)
        self.emit(self.operands(pattern, self.random.choice(widths)), events)

    def straight(self, most=6):
        for _ in range(self.random.randint(0, most)):
            self.plain()

    def use_flags(self):
        self.emit(f"set{self.random.choice(CONDITIONS)} {self.register('b')}")

    def fresh_value(self):
        """The state would otherwise soon repeat from round to round."""
        self.emit(f"mov sums + {8 * self.random.randrange(16)}(%rip), {self.register()}", LOAD)

    def observe(self):
        self.call("call fold")

    def through_stack(self):
        self.emit(f"push {self.register()}", STORE)
        self.emit(f"push {self.random.choice(['data + 3(%rip)', '(%rsp)', '-64(%rsp)'])}", BOTH)
        self.emit(f"pop {self.register()}", LOAD)
        self.emit("pop data + 8(%rip)", BOTH)

    def string(self):
        name, events = self.random.choice([
            ("rep movs", BOTH), ("rep stos", STORE), ("repe cmps", LOAD), ("repne scas", LOAD)])
        self.emit(f"lea data + {self.random.randrange(128)}(%rip), %rsi")
        self.emit(f"lea data + {self.random.randrange(128)}(%rip), %rdi")
        self.emit(f"mov ${self.random.randint(1, 16)}, %ecx")
        self.lines.append("\ttally_rcx 0, 0")
        self.emit(name + self.random.choice("bwlq"), events)
        self.lines.append("\ttally_rcx 0, 1")
        self.scramble("%rsi", "%rdi")

    def system_call(self):
        self.emit("mov $102, %eax")  # getuid
        self.emit("syscall", "syscalls")
        self.scramble("%rcx", "%r11")

    def call(self, instruction, events=""):
        self.emit(f"lea {8 - FRAME}(%rsp), %rsp")
        self.emit(instruction, f"{CALL} {events}")
        self.emit(f"lea {FRAME - 8}(%rsp), %rsp")

    def address(self, slot, targets):
        """Store one of `targets`, chosen by the flags, in a slot. No register changes."""
        first, second = (f"%{name}" for name in self.random.sample(WIDE, 2))
        self.emit(f"push {first}", STORE)
        self.emit(f"push {second}", STORE)
        self.emit(f"lea {targets[0]}(%rip), {first}")
        for target in targets[1:]:
            self.emit(f"lea {target}(%rip), {second}")
            self.emit(f"cmov{self.random.choice(CONDITIONS)} {second}, {first}")
        self.emit(f"mov {first}, {slot}", STORE)
        self.emit(f"pop {second}", LOAD)
        self.emit(f"pop {first}", LOAD)

    def call_lower(self, level, depth):
        targets = [f"function_{level - 1}_{index}" for index in range(FUNCTIONS)]
        self.random.shuffle(targets)
        if self.random.random() < 0.5:
            self.call(f"call {targets[0]}")
        else:
            self.address("target(%rip)", targets)
            self.call("call *target(%rip)", LOAD)

    def call_stub(self, level, depth):
        self.address("target(%rip)", [f"function_{level - 1}_{n}" for n in range(FUNCTIONS)])
        self.call(f"call {self.random.choice(['jumping_stub', 'returning_stub'])}")

    def short_loop(self):
        top, register = self.label(), self.register("l")
        self.emit(f"movq ${self.random.randint(1, 9)}, rounds + 504(%rip)", STORE)
        self.place(top)
        self.emit(f"adc $3, {register}")
        if self.random.random() < 0.5:
            skip = self.label()
            self.emit(f"j{self.random.choice(CONDITIONS)} {skip}", CONDITIONAL)
            self.plain()
            self.place(skip)
        self.emit("decq rounds + 504(%rip)", BOTH)
        self.emit(f"jnz {top}", CONDITIONAL)

    def stubs(self):
        self.place("jumping_stub")
        self.emit("jmp *target(%rip)", RETURN)
        self.place("returning_stub")
        self.plain()
        self.emit("ret", RETURN)

    def choice(self, level, depth):
        other, end = self.label(), self.label()
        if self.random.random() < 0.8:
            self.emit(f"j{self.random.choice(CONDITIONS)} {other}", CONDITIONAL)
        else:
            near, onward = self.label(), self.label()
            short = self.random.choice(["jrcxz", "jecxz", "loop", "loope", "loopne"])
            self.emit(f"{short} {near}", CONDITIONAL)
            self.emit(f"jmp {onward}", JUMP)
            self.place(near)
            self.emit(f"jmp {other}", JUMP)
            self.place(onward)
        self.statements(level, depth - 1)
        if self.random.random() < 0.5:
            self.emit(f"jmp {end}", JUMP)
        self.place(other)
        self.statements(level, depth - 1)
        self.place(end)

    def switch(self, level, depth):
        cases, register = [self.label() for _ in range(3)], self.register()
        self.address("target(%rip)", cases)
        style = self.random.choice(["memory", "register", "return"])
        if style == "memory":
            self.emit("jmp *target(%rip)", RETURN)
        elif style == "register":
            self.emit(f"mov target(%rip), {register}", LOAD)
            self.emit(f"jmp *{register}", JUMP)
        else:
            self.emit("push target(%rip)", BOTH)
            self.emit("ret", RETURN)
        for case in cases:
            self.place(case)
            if style == "register":
                self.scramble(register)
            self.statements(level, depth - 1)

    def loop(self, level, depth, rounds=None):
        top, counter = self.label(), f"rounds + {8 * (8 * level + depth)}(%rip)"
        self.emit(f"movq ${rounds or self.random.randint(1, 3)}, {counter}", STORE)
        self.place(top)
        if rounds:
            self.fresh_value()
            for index in range(FUNCTIONS):
                self.call(f"call function_{level - 1}_{index}")
                self.observe()
        self.statements(level, depth - 1)
        self.emit(f"decq {counter}", BOTH)
        self.emit(f"jnz {top}", CONDITIONAL)

    def statements(self, level, depth, fewest=0):
        simple = [self.straight] * 8 + [self.use_flags] * 2 + [
            self.observe, self.observe, self.fresh_value, self.through_stack, self.string,
            self.short_loop]
        calls = [self.random.choice([self.call_lower, self.call_stub])] * (level > 0)
        nested = [self.choice] * 4 + [self.switch, self.loop] + calls
        self.mix(self.random.randint(fewest, fewest + 3), simple, nested, level, depth)

    def fold(self):
        self.place("fold")
        self.emit("pushfq", STORE)
        self.emit("andq $0xcd5, (%rsp)", BOTH)  # leaves out the oracle's trap flag
        for index, register in enumerate(WIDE):
            self.emit(f"add %{register}, sums + {8 * index}(%rip)", BOTH)
            self.emit(f"rolq $7, sums + {8 * index}(%rip)", BOTH)
        self.emit("xchg %rax, (%rsp)", BOTH)
        self.emit("add %rax, sums + 120(%rip)", BOTH)
        self.emit("rolq $7, sums + 120(%rip)", BOTH)
        self.emit("push %rax", STORE)
        self.emit("popfq", LOAD)
        self.emit("pop %rax", LOAD)
        self.emit("ret", RETURN)

    def vectors(self):
        if "avx512bw" in CPU_FLAGS:
            return [("vmovdqu64", f"%zmm{n}", 64 * n) for n in range(32)] + [
                ("kmovq", f"%k{n}", 2048 + 8 * n) for n in (1, 2)]
        move, name = ("vmovdqu", "ymm") if "avx2" in CPU_FLAGS else ("movups", "xmm")
        return [(move, f"%{name}{n}", 64 * n) for n in range(16)]

    def main(self, rounds):
        self.place("main")
        for register in WIDE[3:]:
            self.emit(f"push %{register}", STORE)
        self.emit("mov %rsp, spill + 8(%rip)", STORE)
        self.emit("lea stack(%rip), %rsp")
        for move, register, offset in self.vectors():
            self.emit(f"{move} vectors + {offset}(%rip), {register}", LOAD)
        self.scramble(*(f"%{name}" for name in WIDE))
        self.emit("cmp %rax, %rcx")
        self.loop(LEVELS, 3, rounds)
        self.observe()
        for move, register, offset in self.vectors():
            self.emit(f"{move} {register}, vectors + {offset}(%rip)", STORE)
        self.emit("mov spill + 8(%rip), %rsp", LOAD)
        for register in reversed(WIDE[3:]):
            self.emit(f"pop %{register}", LOAD)
        self.emit("ret", RETURN)

    def program(self, rounds):
        self.lines += [".text", ".globl body", "body:"]
        self.emit("call main", CALL)
        for instruction in ("mov $1, %edi", "lea state(%rip), %rsi", "mov $end - state, %edx",
                            "mov $1, %eax"):
            self.emit(instruction)
        self.emit("syscall", "syscalls")  # write
        self.emit("xor %eax, %eax")
        self.emit("ret", RETURN)
        self.main(rounds)
        self.fold()
        self.stubs()
        for level in range(LEVELS):
            for index in range(FUNCTIONS):
                self.place(f"function_{level}_{index}")
                self.statements(level, 3, fewest=8)
                self.emit("ret", RETURN)
        self.lines.append(DATA.format(bytes=", ".join(map(str, self.random.randbytes(2560)))))


class _Vectors:
    """Formats as another vector register each time."""

    def __init__(self, generator, kind):
        self.random, self.kind = generator, kind

    def __format__(self, _):
        return f"%{self.kind}mm{self.random.randrange(32 if self.kind == 'z' else 16)}"
