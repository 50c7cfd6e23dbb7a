/* Exact profiles: what a set counted, by call stack, function or line. Link steadycount-test. */
#ifndef STEADYCOUNT_PROFILE_H
#define STEADYCOUNT_PROFILE_H

#include <stdio.h>
#include <steadycount.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

enum steady_profile_by {
	STEADY_BY_FUNCTION,
	STEADY_BY_LINE,
};

/* The self cost of a function with all that is inlined in it, or of one of its source lines. */
struct steady_profile_row {
	const char *name;   /* demangled; "OBJECT+0xSTART" for a function with no symbol */
	const char *object; /* a file's path, "[vdso]", "[generated]" or "[unattributed]" */
	const char *file;   /* NULL by function, or without debug information */
	unsigned line;	    /* 0 when @file is NULL */
	uint64_t instructions;
};

/*
 * A count of each event for each span and call stack. Names are looked up when they are first asked
 * for, and never over a network. What a call hands out lasts until the profile is added to or
 * freed.
 */
struct steady_profile;

/*
 * Copy the profile of @set, which is stopped and was opened with the stacks or profile option.
 * Return: a profile to release with steady_profile_free(), or NULL.
 */
STEADY_API struct steady_profile *steady_profile_of(struct steady_set *set,
						    struct steady_error *error);
/* Return: an empty profile of instructions, or NULL for lack of memory. */
STEADY_API struct steady_profile *steady_profile_new(void);
STEADY_API void steady_profile_free(struct steady_profile *profile);

/*
 * Add @count instructions at a file offset in @object, to a profile of addresses without stacks.
 * Return: 0 or a negative errno value.
 */
STEADY_API int steady_profile_add(struct steady_profile *profile, const char *object,
				  uint64_t offset, uint64_t count);
/* Return: the sum of its instructions. */
STEADY_API uint64_t steady_profile_total(const struct steady_profile *profile);

/*
 * Store the rows, costliest first. They add up to the total, and last until the profile is added
 * to or freed. Return: 0 or a negative errno value.
 */
STEADY_API int steady_profile_rows(struct steady_profile *profile, enum steady_profile_by by,
				   const struct steady_profile_row **rows, size_t *count);

/*
 * Call this after asking for lines or frames. Return: 0, or -ENOTSUP if an object has debug
 * information that could not be read; @why then says which, and what to do.
 */
STEADY_API int steady_profile_check_lines(const struct steady_profile *profile,
					  struct steady_error *why);

/* Events: every array of counts below has one count for each, in this order. */

/* Those of the set that the translator or a model counted. "instructions", if there, is first. */
STEADY_API size_t steady_profile_event_count(const struct steady_profile *profile);
STEADY_API const char *steady_profile_event(const struct steady_profile *profile, size_t index);
/* Return: the index of @event, or -ENOENT. */
STEADY_API ssize_t steady_profile_find_event(const struct steady_profile *profile,
					     const char *event);
STEADY_API const uint64_t *steady_profile_totals(const struct steady_profile *profile);
/* Without stacks, each function is an outermost frame, and no calls are known. */
STEADY_API bool steady_profile_has_stacks(const struct steady_profile *profile);

/* Functions, frames and edges. The profile owns these structs, and a later release may add fields.
 */

#define STEADY_UNKNOWN_CALLER "[unknown]" /* the outermost frame after a switch of stacks */

struct steady_function {
	const char *name, *object; /* as in struct steady_profile_row */
	const char *file; /* its source, in a profile with stacks and debug information; or NULL */
	size_t index;
	bool unnamed;		   /* it has no symbol */
	bool inlined;		   /* everywhere, so it has no calls */
	uint64_t calls;		   /* with tail calls and recursive calls */
	const uint64_t *self;	   /* of its own code, without what is inlined in it */
	const uint64_t *inclusive; /* while it was on the stack; recursion counts once */
};

/* One call stack, of which @function is the innermost. */
struct steady_frame {
	const struct steady_function *function;
	const struct steady_frame *caller; /* NULL for an outermost frame */
	size_t index;
	size_t depth; /* how many frames lie outside it */
	bool inlined;
	bool partly_inlined; /* its caller also has copies of it, which @calls leaves out */
	uint64_t calls;
	const uint64_t *self, *inclusive;
};

/* All the calls that one function made of another. */
struct steady_edge {
	const struct steady_function *caller, *callee;
	bool inlined;
	uint64_t calls;
	const uint64_t *inclusive; /* recursion through this edge counts once */
};

/*
 * Each count is negative, an errno value, if the names could not be looked up. Each item is NULL
 * past the last. Functions come by self cost in the first event, costliest first. Frames come depth
 * first: a caller, and then all that it called, in order of name. Edges come in order of their
 * callers' indices, and then their callees'.
 */
STEADY_API ssize_t steady_profile_function_count(struct steady_profile *profile);
STEADY_API const struct steady_function *steady_profile_function(struct steady_profile *profile,
								 size_t index);
STEADY_API ssize_t steady_profile_frame_count(struct steady_profile *profile);
STEADY_API const struct steady_frame *steady_profile_frame(struct steady_profile *profile,
							   size_t index);
STEADY_API ssize_t steady_profile_edge_count(struct steady_profile *profile);
STEADY_API const struct steady_edge *steady_profile_edge(struct steady_profile *profile,
							 size_t index);

/* Narrowing. Each returns a new profile to release with steady_profile_free(), or NULL. */

/* Keep the work done inside the spans called @span. With no such span, the cause is "no-span". */
STEADY_API struct steady_profile *steady_profile_in_span(struct steady_profile *profile,
							 const char *span,
							 struct steady_error *error);
/*
 * Keep the work done while @function was on the stack, and begin each stack at it. A C++ or Rust
 * name may leave out its parameters, template arguments and leading scopes, and then stands for all
 * overloads and instances. The cause is "never-entered", with near names, if no function fits;
 * "ambiguous-function" if several in different scopes do; and "no-stacks" without stacks.
 */
STEADY_API struct steady_profile *steady_profile_only(struct steady_profile *profile,
						      const char *function,
						      struct steady_error *error);

/*
 * Return: 0, or -ENODATA if @profile was narrowed to a function while some work had unknown
 * callers. Its counts are then lower bounds, and @why says so.
 */
STEADY_API int steady_profile_check_complete(const struct steady_profile *profile,
					     struct steady_error *why);

/* Building a profile from names, as for a saved result or an interpreter's own functions */

struct steady_frame_name {
	const char *name, *object;
	bool inlined;
};

/* Return: an empty profile of @count @events, or NULL. With @stacks false, add single frames. */
STEADY_API struct steady_profile *steady_profile_new_events(const char *const *events, size_t count,
							    bool stacks);
/*
 * Add to the innermost of @depth @frames, which come outermost first, @calls and the self cost
 * @counts. @span may be NULL. Strings are copied. Return: 0 or a negative errno value; -EINVAL for
 * a profile that steady_profile_of() or steady_profile_new() made.
 */
STEADY_API int steady_profile_add_stack(struct steady_profile *profile, const char *span,
					const struct steady_frame_name *frames, size_t depth,
					uint64_t calls, const uint64_t *counts);

/* Files. Each call returns 0 or a negative errno value. */

/* For KCachegrind and callgrind_annotate. @command, which may be NULL, is its title. */
STEADY_API int steady_profile_write_callgrind(struct steady_profile *profile, const char *command,
					      FILE *stream);
/* For speedscope and flamegraph.pl: a line for each stack, with its count of event @index. */
STEADY_API int steady_profile_write_folded(struct steady_profile *profile, size_t index,
					   FILE *stream);

/* Zero this, then set its size. */
struct steady_flamegraph_options {
	size_t size;
	const char *title;
	const char *event; /* to show first */
	/*
	 * Colour each frame by how it grew since this profile: stack by stack if that has stacks,
	 * and otherwise by the self cost of its function. Functions match by name.
	 */
	struct steady_profile *before;
	bool before_is_pruned; /* it leaves out small frames, so those are not called new */
	bool fragment;	       /* write one element, for a page that may hold several */
};

/* A page that needs no other file, with zoom, search and a choice of event. */
STEADY_API int steady_profile_write_flamegraph(struct steady_profile *profile,
					       const struct steady_flamegraph_options *options,
					       FILE *stream);

#ifdef __cplusplus
}
#endif
#endif
