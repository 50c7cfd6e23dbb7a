/* A family is the threads that a region has taken in. Every function here needs the lock. */
#ifndef TRANSLATOR_ENGINE_FAMILY_H
#define TRANSLATOR_ENGINE_FAMILY_H

#include "translator/engine/thread.h"

#define MOST_FAMILIES 64
#define NO_FAMILY (-1)

/* The thread's counts as a region has them: without its hidden work. */
void thread_visible_counts(const struct thread *thread, uint64_t *counts);

/* @child, made with clone's @flags, joins the families that @parent heads or is in. */
void family_join(struct thread *child, const struct thread *parent, uint64_t flags);
/* Called in a new thread, without the lock, so that its end is noticed even if it is native. */
void family_watch(struct thread *member);
bool thread_has_ended(const struct thread *thread);
void family_leave(struct thread *thread);
/* Add the counts of its members, past and present, to @sum. Return: why any escaped. */
enum escape family_add(int family, uint64_t *sum);
bool family_has_members(int family);
bool families_have_members(void);
/* Let its members go back to running natively, and bring it back to zero. */
void family_disband(int family);
/* Whether a thread that was let go may still be running translated code. */
bool family_has_stragglers(void);

static inline void family_follow(struct thread *head, int family, bool following)
{
	head->region.following = (head->region.following & ~(1ULL << family)) | (uint64_t)following
											<< family;
}

#endif
