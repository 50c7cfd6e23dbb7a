/* A probe that times one call in place, in code that cannot afford to be disturbed. */
#ifndef STEADYCOUNT_PROBE_H
#define STEADYCOUNT_PROBE_H

#include <steadycount/cores.h>

#ifdef __cplusplus
extern "C" {
#endif

enum steady_probe_flag {
	/* Also record page faults, at the cost of one system call at each end. */
	STEADY_PROBE_FAULTS = 1 << 0,
};

/* Zero this, then set its size: fields that a later release adds take their defaults. */
struct steady_probe_options {
	size_t size;
	const char *name; /* what is measured, for reports */
	size_t capacity;  /* samples to make room for; by default 10,000 */
	/*
	 * By default "instructions,cycles,ref-cycles". With "", the probe takes timestamps and
	 * switches alone. Events that this machine cannot count are left out, and cost nothing.
	 */
	const char *events;
	unsigned flags; /* of enum steady_probe_flag */
};

/*
 * The start of a probe; the rest is private. Calls go through these pointers so that the dynamic
 * linker has no symbol to look up in the middle of the first sample.
 */
struct steady_probe {
	void (*begin)(struct steady_probe *probe);
	void (*end)(struct steady_probe *probe);
};

/*
 * Open a probe for the calling thread, best after pinning it. All memory is allocated and touched
 * here. @options and @error may be NULL.
 * Return: a probe to release with steady_probe_close(), or NULL with nothing left open.
 */
STEADY_API struct steady_probe *steady_probe_open(const struct steady_probe_options *options,
						  struct steady_error *error);
STEADY_API void steady_probe_close(struct steady_probe *probe);

/*
 * Record one sample of the code between these two. They allocate nothing, take no lock and cause no
 * page fault. Pairs do not nest: use one probe for each level.
 */
static inline void steady_probe_begin(struct steady_probe *probe)
{
	probe->begin(probe);
}

static inline void steady_probe_end(struct steady_probe *probe)
{
	probe->end(probe);
}

/* Samples recorded so far. */
STEADY_API size_t steady_probe_count(const struct steady_probe *probe);
/* Pairs that found the buffer full. The samples already in it are never overwritten. */
STEADY_API uint64_t steady_probe_overflow(const struct steady_probe *probe);
/* Whether a pair makes system calls, with these options on this machine. */
STEADY_API int steady_probe_makes_syscalls(const struct steady_probe *probe);

/*
 * Gather and explain the samples of @count probes, such as one for each thread. Their threads may
 * have ended, but must not be recording. The first call of a probe on each CPU is a "first" call.
 * Return: a result to release with steady_cores_free(), or NULL.
 */
STEADY_API struct steady_cores *steady_probe_result(struct steady_probe *const *probes,
						    size_t count, struct steady_error *error);

/* The same, saved to @path for `steadycount report`. Return: 0, or a negative errno value. */
STEADY_API int steady_probe_save(struct steady_probe *const *probes, size_t count, const char *path,
				 struct steady_error *error);

#ifdef __cplusplus
}
#endif
#endif
