/*
 * The kernel, without libc. The engine runs between two of the program's instructions, so it may
 * touch neither errno, the heap, vector registers nor any lock of the program's.
 */
#ifndef TRANSLATOR_ENGINE_SYS_H
#define TRANSLATOR_ENGINE_SYS_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define HIDDEN __attribute__((visibility("hidden")))
#define INLINE inline __attribute__((always_inline))
#define NOT_INLINE __attribute__((noinline))
#define NORETURN __attribute__((noreturn))
#define KiB ((size_t)1 << 10)
#define MiB ((size_t)1 << 20)
#define GiB ((size_t)1 << 30)
#define SMALLEST_PAGE 4096
#define RESERVATION (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define USUALLY(condition) __builtin_expect(!!(condition), 1)
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define SWAP_IF(place, expected, value) __sync_bool_compare_and_swap(&(place), expected, value)
#define FETCH_ADD(place, value) __atomic_fetch_add(&(place), value, __ATOMIC_ACQ_REL)

#ifdef TRANSLATOR_FREESTANDING
/* The compiler calls these for large assignments, and libc's use vector registers. */
__asm__(".set memcpy, bytes_copy\n.set memset, bytes_fill");
#endif

long isa_raw_syscall(long a, long b, long c, long d, long e, long f, long number);
long sys_if_allowed(long a, long b, long c, long d, long e, long f, long number);

/*
 * sys(number, arguments...) makes a call of the engine's own, and returns a negative errno value on
 * failure. Any call can fail: one that the program's seccomp filter would refuse is not made, and
 * gives -EPERM. sys_unchecked() is for a call that the program itself has asked for.
 */
#define sys(...) SYS_PADDED(sys_if_allowed, __VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define sys_unchecked(...) SYS_PADDED(isa_raw_syscall, __VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(function, number, a, b, c, d, e, f, ...) \
	function((long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f), number)

/* Whether sys() would make call @number, for a filter that does not look at its arguments. */
bool sys_could(int number);

static inline bool sys_failed(long result)
{
	return (unsigned long)result > -4096UL;
}

static inline uintptr_t align_down(uintptr_t value, uintptr_t unit)
{
	return value & -unit;
}

static inline uintptr_t align_up(uintptr_t value, uintptr_t unit)
{
	return align_down(value + unit - 1, unit);
}

static inline uintptr_t smaller(uintptr_t a, uintptr_t b)
{
	return a < b ? a : b;
}

static inline uintptr_t larger(uintptr_t a, uintptr_t b)
{
	return a > b ? a : b;
}

/* The compiler's own would call a library, or use a vector register. */
static inline unsigned bits_set(unsigned bits)
{
	unsigned count = 0;

	for (; bits; bits >>= 1)
		count += bits & 1;
	return count;
}

extern HIDDEN size_t page_size;

/*
 * Zeroed memory for the engine, away from the program's own mappings, and left out of its core
 * dumps, its mlockall() and its limits. Return: NULL if there is none.
 */
void *memory_map(size_t size, int protection);
void *memory_allocate(size_t size);
/* The same, with @address and @flags as mmap() takes them. */
void *memory_map_near(uintptr_t address, size_t size, int protection, int flags);
/* Treat in the same way what has been mapped by other means, such as a shared segment. */
void memory_adopt(const void *memory, size_t size);
void memory_free(const void *memory, size_t size);
/* Whether the program's filters let the engine have more memory for code. */
bool memory_is_allowed(void);
size_t memory_total(void);
/* Say whether @address is the engine's. Return: how far the same answer holds. */
uintptr_t memory_owner_end(uintptr_t address, bool *ours);
/* Set once the program may have called mlockall(), after which mapping takes more calls. */
extern HIDDEN bool memory_may_be_locked;

/* As memfd_create(), if the file could grow to @size with no SIGXFSZ, and then be closed. */
long memory_file(const char *name, unsigned flags, size_t size);

/* Memory for the program: as mmap() at exactly @address, but never over another mapping. */
bool memory_map_at(uintptr_t address, size_t size, int protection, int flags, int fd);

/* Whether the program's pointers are sound. One that is not is left for the kernel to refuse. */
bool user_readable(const void *memory, size_t size);
bool user_string_readable(const char *text, size_t limit);

bool task_is_gone(int pid, int tid);

void lock_take(int *lock);
void lock_release(int *lock);

#endif
