/*
 * Copies of the seccomp filters that the program has installed. With them the engine knows what the
 * kernel would do with a system call, without making it.
 */
#ifndef TRANSLATOR_ENGINE_FILTER_H
#define TRANSLATOR_ENGINE_FILTER_H

#include "translator/engine/sys.h"

#include <linux/filter.h>
#include <linux/seccomp.h>

struct filter {
	struct filter *next;	    /* among all that any thread of the process has */
	const struct filter *outer; /* the one that its thread had before */
	size_t length;
	struct sock_filter code[];
};

/* The newest of the process. sys() obeys them all, since it does not know its thread. */
extern HIDDEN struct filter *all_filters;

static inline size_t filter_size(size_t length)
{
	return sizeof(struct filter) + length * sizeof(struct sock_filter);
}

/* Return: a filter of @length blank instructions, or NULL. */
struct filter *filter_create(size_t length);
/* From now on, sys() makes no call that @filter would refuse. */
void filter_obey(struct filter *filter);

/* Whether @filter lets @call through with no consequence. A NULL filter allows all. */
bool filter_allows(const struct filter *filter, const struct seccomp_data *call);
bool filters_all_allow(const struct seccomp_data *call);
/* Whether the kernel is sure not to carry out @call, under @filter and those outside it. */
bool filters_stop(const struct filter *filter, const struct seccomp_data *call);
/* Whether it looks at where a call is made from, which translation changes. */
bool filter_reads_address(const struct filter *filter);

#endif
