/*
 * The area that glibc 2.35 and later register for a thread's restartable sequences. This stands in
 * for <sys/rseq.h>, so that a build on an older glibc still uses the area when it runs on a newer.
 */
#ifndef BASE_RSEQ_H
#define BASE_RSEQ_H

#include <linux/rseq.h>
#include <stddef.h>

/* The word that must come before an abort address, as glibc registers it. */
#if defined(__x86_64__) && defined(__LP64__)
#define GLIBC_RSEQ_SIGNATURE 0x53053053
#elif defined(__AARCH64EL__)
#define GLIBC_RSEQ_SIGNATURE 0xd428bc00
#endif

extern const ptrdiff_t __rseq_offset __attribute__((weak));
extern const unsigned int __rseq_size __attribute__((weak));

/* Return: the calling thread's area, or NULL if glibc has registered none. */
static inline struct rseq *glibc_rseq_area(void)
{
#ifdef GLIBC_RSEQ_SIGNATURE
	char *thread;

	if (!&__rseq_size || !__rseq_size)
		return NULL;
#ifdef __x86_64__
	__asm__("mov %%fs:0, %0" : "=r"(thread)); /* the builtin needs GCC 11 here */
#else
	thread = __builtin_thread_pointer();
#endif
	return (struct rseq *)(thread + __rseq_offset);
#else
	return NULL;
#endif
}

#endif
