/*
 * The handful of instructions that the translator adds. They are written directly because their
 * exact bytes matter, for patching, and because a general encoder would triple translation time.
 */
#ifndef TRANSLATOR_X86_64_ENCODE_H
#define TRANSLATOR_X86_64_ENCODE_H

#include "translator/engine/builder.h"

#define IGNORED_PREFIX 0x2e
#define GS_PREFIX 0x65
#define ADDRESS32_PREFIX 0x67
#define OP_WITH_BYTE 0x83 /* arithmetic, with a constant after the operand */
#define OP_STORE 0x89
#define OP_LOAD 0x8b
#define OP_LEA 0x8d
#define OP_MOVE_CONSTANT 0xb8
#define OP_STORE_CONSTANT 0xc7
#define OP_JUMP_IF_RCX_ZERO 0xe3
#define OP_JUMP 0xe9
#define OP_SHORT_JUMP 0xeb
#define THREAD_ACCESS_SIZE 9
/* So many instructions are searched ahead for one that overwrites the flags. */
#define LONGEST_PEEK 12

/*
 * Translated code stores r10 and r11 in the thread's state whenever the program has changed them,
 * which is seldom. Between blocks they can thus be borrowed with no store. Saving them at each
 * borrowing instead would chain all of a program's returns together, through memory.
 */
enum spill {
	SPILL_R10,
	SPILL_R11,
	SPILL_SCRATCH,
	SPILL_MASK,
	SPILL_BLOCK, /* switch.S has the last three too */
	SPILL_R8,
	SPILL_R9,
};

/* What a mark's state says has been borrowed from the program. */
enum borrowed {
	BORROWED_REGISTER = 15,	    /* which one, with either of the next two */
	BORROWED_SCRATCH = 1 << 4,  /* it is in SPILL_SCRATCH */
	BORROWED_INTO_R10 = 1 << 5, /* it is in r10 */
	BORROWED_PAIR = 1 << 6,	    /* r10 and r11 */
	BORROWED_FLAGS = 1 << 7,    /* lahf and seto have left them in r11 */
	STATE_PUSHED = 1 << 8,	    /* a call has pushed its return address, but not jumped */
	STATE_AT_TARGET = 1 << 9,   /* the program's pc is in r11 */
	STATE_REPEATING = 1 << 10,  /* all of rcx has been counted as iterations */
	STATE_JUMPING = 1 << 11,    /* this is a plain jump, which may as well be taken */
	HIDDEN_R8 = 1 << 12,	    /* see cursors.c */
	STATE_MASKED = 1 << 13,	    /* rax is in SPILL_MASK */
	BORROWED_VECTORS = 1 << 14, /* the spare ones are in the thread's struct isa_thread */
	HIDDEN_R9 = 1 << 15,

	/* With STATE_REPEATING, in place of a register: */
	STATE_RCX_32 = 1 << 0,
	STATE_RECORDED = 1 << 1, /* the last record wants what is left of rcx */
};

/* The scaling of a struct access is the shift of its index, and this. */
#define SCALING_ADDRESS32 4

#define MOVED_ASIDE(reg) (BORROWED_PAIR | BORROWED_INTO_R10 | (reg))

/* Write the low @size bytes of @bytes. What lies beyond the cursor is free to overwrite. */
static inline void put(struct builder *builder, uint64_t bytes, size_t size)
{
	*(unaligned64 *)builder->cursor = bytes;
	builder->cursor += size;
}

#define PUT(builder, ...)                                      \
	do {                                                   \
		const uint8_t bytes_[8] = { __VA_ARGS__ };     \
		put(builder, *(const unaligned64 *)bytes_,     \
		    sizeof((const uint8_t[]){ __VA_ARGS__ })); \
	} while (0)

static inline uint8_t rex_wide(int reg, int base)
{
	return 0x48 | (reg >> 3) << 2 | base >> 3;
}

static inline uint8_t modrm(int mod, int reg, int base)
{
	return mod << 6 | (reg & 7) << 3 | (base & 7);
}

/*
 * @opcode between a register and the thread's state. The offset is given relative to eip, which
 * wraps at 32 bits and so reaches it from anywhere. Zen then forwards a store to the next load in
 * one cycle, where with a plain displacement it takes up to six.
 */
static inline void put_thread_access(struct builder *builder, uint8_t opcode, int reg,
				     uint32_t offset)
{
	size_t immediate_size = opcode == OP_WITH_BYTE;

	PUT(builder, GS_PREFIX, ADDRESS32_PREFIX, rex_wide(reg, 0), opcode, modrm(0, reg, RBP));
	put(builder, offset - (builder_address(builder) + 4 + immediate_size), 4);
}

static inline void put_spill(struct builder *builder, int reg, enum spill slot)
{
	put_thread_access(builder, OP_STORE, reg, THREAD_SPILL + 8 * slot);
}

static inline void put_unspill(struct builder *builder, int reg, enum spill slot)
{
	put_thread_access(builder, OP_LOAD, reg, THREAD_SPILL + 8 * slot);
}

static inline void put_constant(struct builder *builder, int reg, uint64_t value)
{
	if (value == (uint64_t)(int32_t)value) {
		PUT(builder, rex_wide(0, reg), OP_STORE_CONSTANT, modrm(3, 0, reg));
		put(builder, value, 4);
	} else {
		PUT(builder, rex_wide(0, reg), OP_MOVE_CONSTANT | (reg & 7));
		put(builder, value, 8);
	}
}

static inline void put_move(struct builder *builder, int to, int from)
{
	PUT(builder, rex_wide(to, from), OP_LOAD, modrm(3, to, from));
}

/* reg += amount, leaving the flags alone. */
static inline void put_lea_add(struct builder *builder, int reg, uint8_t amount)
{
	PUT(builder, rex_wide(reg, reg), OP_LEA, modrm(1, reg, reg));
	if ((reg & 7) == RSP)
		PUT(builder, 0x24);
	PUT(builder, amount);
}

/* A displacement that ends its instruction. */
static inline void put_relative(struct builder *builder, uintptr_t target)
{
	put(builder, target - (builder_address(builder) + 4), 4);
}

/* Return: where the jump ends, for land_here(). */
static inline uint8_t *put_short_jump(struct builder *builder, uint8_t opcode)
{
	PUT(builder, opcode, 0);
	return builder->cursor;
}

static inline void land_here(struct builder *builder, uint8_t *jump)
{
	jump[-1] = builder->cursor - jump;
}

static inline void put_far_jump(struct builder *builder, uintptr_t target)
{
	uint8_t padding = -(builder_address(builder) + 6) % 8; /* see ALIGNMENT_CHECK */

	PUT(builder, 0xff, 0x25, padding, 0, 0, 0);
	builder->cursor += padding;
	put(builder, target, 8);
}

static inline bool within_reach(uintptr_t from, uintptr_t to)
{
	return to - from + 0x7fff0000 < 0xfffe0000;
}

static inline void borrow(struct builder *builder, int reg)
{
	put_spill(builder, reg, SPILL_SCRATCH);
	builder_set_state(builder, builder->now.state | BORROWED_SCRATCH | reg);
}

static inline void give_back(struct builder *builder)
{
	put_unspill(builder, builder->now.state & BORROWED_REGISTER, SPILL_SCRATCH);
	builder_set_state(builder, builder->now.state & ~(BORROWED_SCRATCH | BORROWED_REGISTER));
}

static inline void borrow_pair(struct builder *builder)
{
	builder_set_state(builder, builder->now.state | BORROWED_PAIR);
}

static inline void give_back_pair(struct builder *builder)
{
	put_unspill(builder, R10, SPILL_R10);
	put_unspill(builder, R11, SPILL_R11);
	builder_set_state(builder, builder->now.state & ~BORROWED_PAIR);
}

/* Borrow the pair, and @reg too by keeping it in r10. */
static inline void move_aside(struct builder *builder, int reg)
{
	put_move(builder, R10, reg);
	builder_set_state(builder, builder->now.state | MOVED_ASIDE(reg));
}

static inline void move_back(struct builder *builder)
{
	put_move(builder, builder->now.state & BORROWED_REGISTER, R10);
	builder_set_state(builder, builder->now.state & ~(BORROWED_INTO_R10 | BORROWED_REGISTER));
	give_back_pair(builder);
}

/* A jump, or with @condition below 16 a conditional one, for isa_link() to complete. */
#define ALWAYS 16
void put_exit(struct builder *builder, int condition, enum exit_kind kind, uintptr_t target);

/* cursors.c. Its sets of registers have a bit for each, as in the mentions of a shape. */
#define ALL_REGISTERS 0xffff
/* Return: the state between the blocks of new code. */
unsigned cursors_wanted(void);
/* Return: the register that now holds the thread's field at @offset, or NO_REGISTER. */
int cursor_register(const struct builder *builder, uint32_t offset);
/* Give @registers the program's values; and take back all, of which it may have @changed some. */
void show_registers(struct builder *builder, unsigned registers);
void hide_registers(struct builder *builder, unsigned changed);
void recover_hidden_registers(struct thread *thread, struct context *context, unsigned state);

/* Make the rest of the block's additions through @reg, which is free. The flags are left alone. */
void put_additions(struct builder *builder, int reg);
void put_address_into(struct builder *builder, int reg, const struct access *access);
/*
 * Record the addresses that the block's instruction @index is to use. The pair may stay borrowed,
 * as the next instructions seldom need it, until release_pair().
 */
void put_addresses(struct builder *builder, unsigned index);
void take_r11(struct builder *builder);
void release_pair(struct builder *builder);
/* Write the block's record at the log's cursor, which is in @reg. */
void put_record(struct builder *builder, int reg);
/* Complete the record of a repeated string @instruction that has just run. */
void put_repeats_left(struct builder *builder, const struct instruction *instruction);
/* Whether the code that @last leads to overwrites the flags before anything could see them. */
bool flags_die_after(const struct instruction *last);
void put_instruction(struct builder *builder, const struct instruction *instruction);
/* Store those of the pair that have a bit in @changed, as in struct isa_shape. */
void put_pair_stores(struct builder *builder, unsigned changed);
/* The last instruction of a block, if it is not FLOW_NEXT or FLOW_TRAP. */
void put_branch(struct builder *builder, const struct instruction *instruction);
/* Jump to the target in r11, with rcx moved aside. */
void put_lookup(struct builder *builder);

/* countdown.c: the same three, for branches that count towards the end of a turn. */
void put_jump_counting_down(struct builder *builder, uintptr_t target);
void put_conditional_counting_down(struct builder *builder, int condition, uintptr_t target);
void put_lookup_counting_down(struct builder *builder);

#endif
