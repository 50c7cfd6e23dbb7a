/*
 * Instructions that are newer than Zydis. Those in the VEX and EVEX maps have a regular layout and
 * never branch, so they can be copied without knowing what they do.
 */
#include "decode.h"
#include "translator/engine/builder.h"

#define VEX3 0xc4
#define VEX2 0xc5
#define EVEX 0x62

enum {
	MAP_0F = 1,
	MAP_0F38,
	MAP_0F3A,
	MAP_5 = 5,
	MAP_6
};

static bool has_immediate(unsigned map, unsigned opcode)
{
	if (map == MAP_0F)
		return (opcode >= 0x70 && opcode <= 0x73) || opcode == 0xc2 ||
		       (opcode >= 0xc4 && opcode <= 0xc6);
	return map == MAP_0F3A;
}

static size_t displacement_size(const uint8_t *modrm)
{
	unsigned mod = modrm[0] >> 6, base = (modrm[0] & 7) == RSP ? modrm[1] & 7 : modrm[0] & 7;

	if (mod == 1)
		return 1;
	return mod == 2 || (mod == 0 && base == RBP) ? 4 : 0;
}

int shape_of_unknown(struct isa_shape *shape, const uint8_t *bytes, size_t available)
{
	size_t start = bytes[0] == 0x64; /* fs */
	const uint8_t *prefix = bytes + start;
	unsigned kind = prefix[0];

	if (kind != VEX2 && kind != VEX3 && kind != EVEX)
		return 0;
	unsigned map = kind == VEX2 ? MAP_0F : prefix[1] & (kind == VEX3 ? 31 : 7);
	size_t modrm = start + (kind == VEX2 ? 3 : kind == VEX3 ? 4 : 5);

	if (map == 0 || map == 4 || map > MAP_6)
		return 0;
	bool memory = bytes[modrm] >> 6 != 3;
	size_t key = modrm + 1 + (memory && (bytes[modrm] & 7) == RSP);
	size_t length =
		key + displacement_size(bytes + modrm) + has_immediate(map, bytes[modrm - 1]);
	unsigned second_source = ~prefix[kind == VEX2 ? 1 : 2] >> 3 & 7;
	unsigned taken = 1U << RSP | 1U << (bytes[modrm] >> 3 & 7) | 1U << second_source;
	bool extended = kind != VEX2 && !(prefix[1] & 0x20);

	if (length > available)
		return 0;
	/* All of the extensions so far read their memory operand. */
	*shape = (struct isa_shape){ .length = length,
				     .flow = FLOW_NEXT,
				     .modrm = modrm,
				     .dead = NO_REGISTER,
				     .changes_pair = 3,
				     .changes_cursors = 3,
				     .mentions = UINT16_MAX,
				     .reads_flags = true,
				     .spare = (extended ? R8 : RAX) + __builtin_ctz(~taken),
				     .rip_relative = (bytes[modrm] & 0xc7) == RBP,
				     .loads = memory };
	return (int)key;
}
