#include "translator/region/threads.h"

#include "translator/engine/areas.h"
#include "translator/engine/cache.h"
#include "translator/engine/isa.h"
#include "translator/engine/stacks.h"
#include "translator/gaps.h"
#include "translator/instruments/profiler.h"

#include <pthread.h>

/* The linker marks the ends of the section of uncounted calls (uncounted.h), if there are any. */
extern HIDDEN const char __start_steady_uncounted[] __attribute__((weak));
extern HIDDEN const char __stop_steady_uncounted[] __attribute__((weak));

static bool ready, watching_forks;

/* Only the forking thread exists here, and it goes on natively. */
static void after_fork(void)
{
	bool torn = engine.lock;

	watching_forks = true; /* set_up() runs again here if the fork came before its end */
	engine.lock = 0;
	modules_in_child();
	own_thread = translator_held = NULL;
	faults_after_fork();
	if (torn) {
		all_stacks = NULL;
		areas_abandon();
	}
	stacks_after_fork(NULL);
	cache_after_fork(torn);
}

static void set_up(void)
{
	engine.client = &region_client;
	engine.regions = true;
	engine.uncounted_start = (uintptr_t)__start_steady_uncounted;
	engine.uncounted_end = (uintptr_t)__stop_steady_uncounted;
	ready = isa_init() && cache_init() &&
		(watching_forks ||
		 pthread_atfork(modules_before_fork, modules_in_parent, after_fork) == 0);
}

static bool start_log(const struct translator_request *request)
{
	bool unnamed = !engine.sites;

	lock_take(&engine.lock);
	bool started = profiler_start_log(request);

	lock_release(&engine.lock);
	if (unnamed && engine.sites)
		modules_refresh(true, 0);
	return started;
}

const struct translator_gap *threads_prepare(const struct translator_request *request)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const struct translator_gap *gap = translator_unavailable();

	if (gap)
		return gap;
	pthread_once(&once, set_up);
	if (!ready || !start_log(request))
		return &gap_no_memory;
	lock_take(&engine.lock);
	engine_add_events(request->events);
	lock_release(&engine.lock);
	faults_look();
	return NULL;
}

/* A new thread inherits the register from its parent. */
static bool register_is_free(void)
{
	uintptr_t value = isa_thread_register();

	for (struct stack *stack = all_stacks; value && stack; stack = stack->next)
		if (value == (uintptr_t)stack->own_thread)
			return true;
	return !value;
}

static enum escape bind(void)
{
	enum escape why = ESCAPE_THREAD_REGISTER;

	lock_take(&engine.lock);
	if (register_is_free()) {
		struct stack *stack = own_thread ? own_thread->stack : stack_take();

		if (stack && !own_thread) {
			stack_claim(stack);
			own_thread = thread_create(stack);
			if (own_thread && current_sequence())
				own_thread->section = current_sequence();
			if (own_thread)
				family_watch(own_thread);
		}
		why = own_thread ? ESCAPE_NONE : ESCAPE_NO_MEMORY;
	}
	lock_release(&engine.lock);
	if (!why)
		isa_bind_thread(own_thread);
	return why;
}

struct thread *threads_hold(enum escape *why)
{
	if ((*why = LOAD(engine.given_up)))
		return NULL;
	if ((!own_thread || !isa_still_bound(own_thread)) && (*why = bind()))
		return NULL;
	struct thread *thread = own_thread;

	if (thread->region.running++ == 0)
		faults_hold();
	thread->losses += thread->inside;
	thread->inside = false;
	if (!translator_held) {
		uint64_t total = thread->region.last_total[TRANSLATOR_INSTRUCTIONS];

		modules_refresh(false, total - thread->region.total_at_hold);
		thread->region.total_at_hold = total;
		areas_generation++;
		thread->native = false;
		thread->escape = ESCAPE_NONE;
		translator_held = thread;
	}
	return thread;
}

enum escape threads_release(struct thread *thread)
{
	if (thread != own_thread || !thread->region.running || --thread->region.running)
		return ESCAPE_NONE;
	if (!LOAD(thread->region.followed))
		translator_held = NULL;
	return faults_release() ? ESCAPE_NONE : ESCAPE_FAULT_HANDLER;
}
