/* An allocator that is linked in beside the shared C library, and called by its own names. */
#include "measure.h"

#ifdef JEMALLOC
#include <jemalloc/jemalloc.h>

#define ALLOCATE(size) mallocx(size, 0)
#elif defined FORWARDER
/* With -fno-plt, its first instruction is an indirect jump. */
__attribute__((noinline)) void *je_malloc(size_t size)
{
	return malloc(size);
}

#define ALLOCATE je_malloc
#else
/* Debian has no static mimalloc. This has its names, its message, and its two paths. */
static char pool[100000], *next, *end;

/* Link-time optimisation leaves it such a name. */
void *slow_path(size_t size) __asm__("_mi_malloc_generic.constprop.0");

__attribute__((noinline)) void *slow_path(size_t size)
{
	if (next)
		fputs("mimalloc: warning: the pool is empty\n", stderr);
	next = pool + size;
	end = pool + sizeof(pool);
	return pool;
}

#ifdef INLINED
__attribute__((always_inline)) extern inline
#else
__attribute__((noinline))
#endif
	void *
	mi_malloc(size_t size)
{
	return size > (size_t)(end - next) ? slow_path(size) : (next += size) - size;
}

#define ALLOCATE mi_malloc
#endif

CASE work(void)
{
	for (int i = 0; i < 100; i++)
		KEEP(ALLOCATE(30));
}

int main(void)
{
	MEASURE(work);
}
