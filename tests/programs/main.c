/* Makes a whole program of a body that needs the C library. */
#include <stdint.h>

int body(void);

int main(void)
{
	/* The path through memset can depend on the stack's alignment, which is random. */
	volatile char padding[16 + (uintptr_t)__builtin_frame_address(0) % 256];

	padding[0] = 0;
	return body() + padding[0];
}
