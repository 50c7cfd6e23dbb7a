"""Seeded random programs, as assembly for a body(): see tallied.py."""

from tallied import Tallied

from .instructions import CPU_FLAGS, FORMS, LOAD, STORE

# The registers that the translator takes or borrows come up most.
NUMBERS = [*range(30), *[15, 16, 28] * 2, *[17, 18] * 6]
CONDITIONS = "eq ne hs lo mi pl vs vc hi ls ge lt gt le".split()
JUMP, CONDITIONAL, CALL = "branches", "branches conditional-branches", "branches calls"
LEVELS, FUNCTIONS = 3, 3

# A frame holds data, then a return address, then the bytes that the next tally uses.
FRAME, RETURN_ADDRESS = 256, 224

TALLY = r"""
.arch armv8.5-a+sve
.macro tally counter
.ifdef TALLY
    stp x0, x1, [sp, -16]!
    adr x0, tallies
    ldr x1, [x0, 8 * \counter]
    add x1, x1, 1
    str x1, [x0, 8 * \counter]
    ldp x0, x1, [sp], 16
.endif
.endm
"""

DATA = """
    .section .note.GNU-stack, "", %progbits
    .data
    .balign 64
caller: .zero 256
rounds: .zero 512
    .zero 4096
stack: .zero 256
state:
tallies: .zero 256
sums: .zero 256
data:
    .set vectors, data + 256
    .byte {bytes}
"""


class _Draw:
    """Formats as another value each time."""

    def __init__(self, draw):
        self.draw = draw

    def __format__(self, _):
        return str(self.draw())


class Sequence(Tallied):
    MACROS = TALLY
    # The last two instructions run after the tallies have been written.
    UNTALLIED = {"instructions": 2, "branches": 1}

    def registers(self, count):
        chosen = []
        while len(chosen) < count:
            chosen = list(dict.fromkeys([*chosen, f"x{self.random.choice(NUMBERS)}"]))
        return chosen

    def scramble(self, *registers):
        for register in registers:
            self.emit(f"ldr {register}, sums + {8 * self.random.randrange(30)}", LOAD)

    def plain(self):
        pick, (one, two) = self.random, self.registers(2)
        events, pattern = pick.choice(FORMS)
        even = pick.choice([0, 14, 16, 18, 26])
        self.emit(pattern.format(
            x=_Draw(lambda: f"x{pick.choice(NUMBERS)}"),
            w=_Draw(lambda: f"w{pick.choice(NUMBERS)}"), v=_Draw(lambda: pick.choice(NUMBERS)),
            m=16 * pick.randrange(12), i=pick.randrange(32), cc=pick.choice(CONDITIONS),
            even=even, odd=even + 1, one=one, two=two), events)

    def straight(self):
        for _ in range(self.random.choice([1, 2, 3, 6, 20])):
            self.plain()

    def through_address(self):
        base, index, value = self.registers(3)
        self.emit(f"adrp {base}, data")
        self.emit(f"add {base}, {base}, :lo12:data")
        self.emit(f"and {index}, {index}, 15")
        self.emit(f"str {value}, [{base}, {index}, lsl 3]", STORE)
        self.emit(f"ldr {value}, [{base}, 24]!", LOAD)
        self.emit(f"ld1 {{v17.8b}}, [{base}], {index}", LOAD)
        self.scramble(base)

    def branch(self, label):
        pick, (register,) = self.random, self.registers(1)
        self.emit(pick.choice([
            f"b.{pick.choice(CONDITIONS)} {label}", f"b.{pick.choice(CONDITIONS)} {label}",
            f"{pick.choice(['cbz', 'cbnz'])} {register}, {label}",
            f"{pick.choice(['tbz', 'tbnz'])} {register}, {pick.randrange(64)}, {label}",
        ]), CONDITIONAL)

    def exclusive(self):
        """It stores what it loaded and drops the status, so that a failure changes nothing."""
        (value, status, other), end = self.registers(3), self.label()
        self.emit(f"ldaxr {value}, [sp]", LOAD)
        for _ in range(self.random.choice([0, 1, 2, 10])):
            for _ in range(self.random.choice([0, 1, 1, 2, 15])):
                self.emit(f"adds {other}, {other}, {value}")
            self.branch(end)
        self.emit(f"stlxr w{status[1:]}, {value}, [sp]", STORE)
        self.place(end)
        self.scramble(status)

    def system_call(self):
        self.emit("mov x8, 174")  # getuid
        self.emit("svc 0", "syscalls")
        if "sve" in CPU_FLAGS:  # the kernel may or may not have cleared these
            for number in range(32):
                self.emit(f"mov v{number}.16b, v{number}.16b")
            self.emit("ptrue p1.b")

    def indirect(self, operation, targets, events):
        """Go to one of `targets`, by the flags. Return the register that holds it."""
        first, second = self.registers(2)
        self.emit(f"adr {first}, {targets[0]}")
        for target in targets[1:]:
            self.emit(f"adr {second}, {target}")
            self.emit(f"csel {first}, {first}, {second}, {self.random.choice(CONDITIONS)}")
        self.scramble(second)
        if "paca" in CPU_FLAGS and operation != "ret" and self.random.random() < 0.3:
            self.emit(f"pacib {first}, {second}")
            self.emit(f"{operation}ab {first}, {second}", events)
        else:
            self.emit(f"{operation} {first}", events)
        return first

    def call_lower(self, level, depth):
        function, end = f"function_{level - 1}_{self.random.randrange(FUNCTIONS)}", self.label()
        if self.random.random() < 0.5:
            self.emit(f"bl {function}", CALL)
            return
        landing = self.label()
        register = self.indirect("blr", [landing, landing], CALL)
        self.emit(f"b {end}", JUMP)
        self.place(landing)
        self.scramble(register)
        self.emit(f"b {function}", JUMP)
        self.place(end)

    def switch(self, level, depth):
        cases = [self.label() for _ in range(3)]
        register = self.indirect(self.random.choice(["br", "ret"]), cases, JUMP)
        for case in cases:
            self.place(case)
            self.scramble(register)
            self.statements(level, depth - 1)

    def choice(self, level, depth):
        other, end, near = self.label(), self.label(), self.label()
        self.branch(near if depth > 1 else other)  # tbz does not reach far
        if depth > 1:
            self.emit(f"b {other}", JUMP)
            self.place(near)
        self.statements(level, depth - 1)
        if self.random.random() < 0.5:
            self.emit(f"b {end}", JUMP)
        self.place(other)
        self.statements(level, depth - 1)
        self.place(end)

    def loop(self, level, depth, rounds=0):
        top, slot = self.label(), 8 * (4 * level + depth)
        self.emit(f"mov x1, {rounds or self.random.randint(1, 3)}")
        self.place(top)
        self.emit("adr x0, rounds")
        self.emit(f"str x1, [x0, {slot}]", STORE)
        self.scramble("x0")
        for index in range(FUNCTIONS if rounds else 0):
            self.emit(f"bl function_{level - 1}_{index}", CALL)
            self.observe()
        self.statements(level, depth - 1)
        self.emit(f"ldr x1, rounds + {slot}", LOAD)
        self.emit("subs x1, x1, 1")
        self.emit(f"b.ne {top}", CONDITIONAL)

    def observe(self):
        self.emit("bl fold", CALL)

    def statements(self, level, depth, fewest=0):
        simple = [self.straight] * 6 + [self.through_address, self.exclusive] * 2 + [self.observe]
        nested = [self.choice] * 4 + [self.switch, self.loop] + [self.call_lower] * 2 * (level > 0)
        self.mix(self.random.randint(fewest, fewest + 2), simple, nested, level, depth)

    def function(self, name, fill):
        signed = "paca" in CPU_FLAGS and self.random.random() < 0.5
        self.place(name)
        self.emit("paciasp" if signed else "nop")
        self.emit(f"sub sp, sp, {FRAME}")
        self.emit(f"str x30, [sp, {RETURN_ADDRESS}]", STORE)
        fill()
        self.emit(f"ldr x30, [sp, {RETURN_ADDRESS}]", LOAD)
        self.emit(f"add sp, sp, {FRAME}")
        self.emit("retaa" if signed else "ret", JUMP)

    def fold(self):
        self.emit("adr x30, sums")
        self.emit("str x0, [sp]", STORE)
        self.emit("mrs x0, nzcv")
        self.emit("add x1, x1, x0")
        for number in range(1, 30):
            self.emit(f"ldr x0, [x30, {8 * number}]", LOAD)
            self.emit(f"add x0, x{number}, x0, lsr 1")
            self.emit(f"str x0, [x30, {8 * number}]", STORE)
        self.emit("ldr x0, [sp]", LOAD)

    def for_pairs(self, operation, kind, numbers, place, events):
        self.emit(f"adr x0, {place}")
        for number in numbers:
            self.emit(f"{operation} {kind}{number}, {kind}{number + 1}, [x0], "
                      f"{32 if kind == 'q' else 16}", events)

    def program(self, rounds):
        self.lines += [".text", ".globl body", "body:"]
        self.emit("mov x17, sp")
        self.for_pairs("stp", "x", range(17, 31, 2), "caller", STORE)
        self.for_pairs("stp", "q", range(8, 16, 2), "caller + 128", STORE)
        self.for_pairs("ldp", "q", range(0, 32, 2), "vectors", LOAD)
        self.emit("adr x0, stack")
        self.emit("mov sp, x0")
        for number in range(30):
            self.emit(f"ldr x{number}, data + {8 * number}", LOAD)
        self.emit("cmp x0, x1")
        self.system_call()
        self.loop(LEVELS, 3, rounds)
        self.observe()
        self.for_pairs("stp", "q", range(0, 32, 2), "vectors", STORE)
        self.for_pairs("ldp", "q", range(8, 16, 2), "caller + 128", LOAD)
        self.for_pairs("ldp", "x", range(17, 31, 2), "caller", LOAD)
        for instruction in ("mov sp, x17", "mov x0, 1", "adr x1, state", "mov x2, 1280",
                            "mov x8, 64"):
            self.emit(instruction)
        self.emit("svc 0", "syscalls")  # write
        self.emit("mov w0, 0")
        self.emit("ret", JUMP)
        self.function("fold", self.fold)
        for level in range(LEVELS):
            for index in range(FUNCTIONS):
                self.function(f"function_{level}_{index}", lambda: self.statements(level, 3, 5))
        self.lines.append(DATA.format(bytes=", ".join(map(str, self.random.randbytes(768)))))
