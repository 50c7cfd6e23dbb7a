/*
 * Makes a span of each benchmark in a program that uses Google Benchmark, 1.5 or later.
 *
 * The library calls a benchmark's function in passes, each with a new State and more iterations,
 * until one has taken long enough. We choose each pass's iterations as its State is constructed,
 * and decide whether another follows by setting its timer to minus or plus infinity. The first
 * pass pays for what happens only once. The loop of the second is the span, and has one iteration.
 * If that is too little, the loop of a third adds the rest.
 *
 * Only exported functions are hooked, since distributions strip the shared library.
 */
#include "translator/launcher/google_benchmark.h"

#include "calls.h"
#include "translator/engine/hooks.h"
#include "translator/engine/log.h"
#include "translator/engine/recover.h"
#include "translator/engine/text.h"
#include "translator/instruments/spans.h"
#include "translator/launcher/harness.h"
#include "translator/launcher/process.h"
#include "translator/markers.h"

/* The bits of some doubles, as this code cannot use floating-point registers. */
#define PLUS_INFINITY 0x7ff0000000000000
#define MINUS_INFINITY 0xfff0000000000000
#define ONE_BILLIONTH 0x3e112e0be826d695

/* A hooked function is made to return here, where the program has no code. */
#define RETURN_HOOK_ADDRESS ((uintptr_t)google_benchmark_dispatch)

enum library_hook {
	HOOK_NONE,
	HOOK_DOUBLE_DEFAULT,
	HOOK_TEXT_DEFAULT,
	HOOK_DOUBLE_OPTION,
	HOOK_TEXT_OPTION,
	HOOK_CONTEXT, /* these only read the clock, for the heading of a report */
	HOOK_STATE,
	HOOK_NAMED_STATE, /* from 1.8 on */
	HOOK_START,
	HOOK_FINISH,
	HOOK_PAUSE,
	HOOK_RESUME,
	HOOK_SKIP,
	HOOK_NAME,
	HOOK_NAME_CXX11,
};

/* How the functions' symbols start. The rest differs between versions and standard libraries. */
static const struct {
	const char *start;
	enum library_hook hook;
} hooked_symbols[] = {
	{ "_ZN9benchmark13DoubleFromEnvE", HOOK_DOUBLE_DEFAULT },
	{ "_ZN9benchmark13StringFromEnvE", HOOK_TEXT_DEFAULT },
	{ "_ZN9benchmark15ParseDoubleFlagE", HOOK_DOUBLE_OPTION },
	{ "_ZN9benchmark15ParseStringFlagE", HOOK_TEXT_OPTION },
	{ "_ZN9benchmark7CPUInfo3GetE", HOOK_CONTEXT },
	{ "_ZN9benchmark17BenchmarkReporter17PrintBasicContextE", HOOK_CONTEXT },
	{ "_ZN9benchmark12JSONReporter13ReportContextE", HOOK_CONTEXT },
	{ "_ZN9benchmark5StateC2El", HOOK_STATE },
	{ "_ZN9benchmark5StateC2Em", HOOK_STATE },
	{ "_ZN9benchmark5StateC2ENSt", HOOK_NAMED_STATE },
	{ "_ZN9benchmark5StateC2ESs", HOOK_NAMED_STATE },
	{ "_ZN9benchmark5State16StartKeepRunningE", HOOK_START },
	{ "_ZN9benchmark5State17FinishKeepRunningE", HOOK_FINISH },
	{ "_ZN9benchmark5State11PauseTimingE", HOOK_PAUSE },
	{ "_ZN9benchmark5State12ResumeTimingE", HOOK_RESUME },
	{ "_ZN9benchmark5State13SkipWithErrorE", HOOK_SKIP },
	{ "_ZN9benchmark5State15SkipWithMessageE", HOOK_SKIP },
	{ "_ZNK9benchmark13BenchmarkName3strE", HOOK_NAME },
	{ "_ZNK9benchmark13BenchmarkName3strB5cxx11E", HOOK_NAME_CXX11 },
};

/* The start of benchmark::State, which the header's inline functions have fixed. */
struct library_state {
	uint64_t iterations_left, batch_leftover, max_iterations;
};

/* benchmark::internal::ThreadTimer */
struct library_timer {
	uint64_t flags, real_start, cpu_start;
	uint64_t real_used, cpu_used, manual_used;
};

struct benchmark {
	uintptr_t instance; /* the address of its name in the library */
	uint64_t name_hash;
	uint64_t rest;	    /* the iterations that are to be counted after the first */
	uint32_t passes;    /* that have begun */
	uint32_t namesakes; /* that ran before it */
};

struct benchmark_thread {
	struct library_timer *timer;
	uintptr_t return_address;    /* of the hooked function that it is in, or 0 */
	const char *result;	     /* a std::string that it fills in */
	enum library_hook returning; /* its hook */
	bool had_read_clock;	     /* the run, when the thread entered it */
	bool in_loop, is_timing, settles_heap;
};

static int lock;
static bool has_library, library_warms_up;
static struct benchmark benchmarks[MOST_SPANS];
static size_t benchmark_count;
static struct benchmark_thread threads[LEDGER_SLOTS];

/* The library spells a benchmark's name for its log just before each pass, even with no log. */
static uintptr_t named_instance;
static char name[SPAN_NAME_SIZE + TEXT_NUMBER_SIZE];

static struct benchmark_pass {
	bool is_measured, finds_iterations, has_started, has_failed, span_is_open;
	struct benchmark *benchmark;
	uint64_t iterations, timer_start; /* to give each thread; 0 to leave them as they are */
	int threads_to_construct, threads_to_finish, threads_timing;
	uint64_t span_owner, start_instructions, iterations_done;
} pass;

static void mark(int marker, uint64_t argument)
{
	instruments_mark_span(pass.span_owner, marker, argument);
}

/* Return: the characters of a std::string, from libc++ or from libstdc++ with its old ABI. */
static const char *characters_of(const char *string)
{
	const char *const *words = (const char *const *)string;

	if (string[0] & 1)
		return words[2];
	return string[0] && text_length(string + 1) * 2 == (uint8_t)string[0] ? string + 1
									      : words[0];
}

static void take_name(const char *string, enum library_hook hook)
{
	const char *text =
		hook == HOOK_NAME_CXX11 ? *(const char *const *)string : characters_of(string);

	/* A name that is too long stays so, and its span is refused. */
	text_copy(name, user_readable(text, 1) ? text : "", SPAN_NAME_SIZE + 1);
	/* A pass for a memory manager has one thread, however many its State speaks of. */
	pass.threads_to_construct = 0;
}

static bool contains(const char *text, const char *part)
{
	for (const char *at = text; *at; at++)
		if (text_after(at, part))
			return true;
	return false;
}

/* Return: the benchmark that was named last, or NULL if there are more than spans can be. */
static struct benchmark *named_benchmark(void)
{
	struct benchmark fresh = { .instance = named_instance };

	for (const char *at = name; *at; at++)
		fresh.name_hash = (fresh.name_hash ^ (uint8_t)*at) * 0x100000001b3;
	for (size_t i = benchmark_count; i--;) {
		if (benchmarks[i].name_hash != fresh.name_hash)
			continue;
		if (benchmarks[i].instance == fresh.instance)
			return &benchmarks[i];
		fresh.namesakes++;
	}
	if (benchmark_count == ARRAY_SIZE(benchmarks))
		return NULL;
	benchmarks[benchmark_count] = fresh;
	return &benchmarks[benchmark_count++];
}

/*
 * The library's own warm-up, which we turn on, is the first pass. Any pass after the measured ones
 * is a repetition, or an attempt to fill a benchmark's own minimum time, and must be the last. The
 * library insists that repetitions have equal iterations.
 */
static void plan_pass(uint32_t number)
{
	note_variation(STEADY_SAW_BENCHMARKS);
	pass.finds_iterations = number == 1;
	pass.is_measured = number == 1 || (number == 2 && pass.benchmark->rest);
	pass.iterations = pass.benchmark->rest ?: 1;
	if (!pass.is_measured)
		pass.timer_start = number || library_warms_up ? PLUS_INFINITY : MINUS_INFINITY;
}

/* A benchmark that sets its own iterations may depend on them. Only a warm-up can run it twice. */
static void plan_pass_of_own_length(uint32_t number)
{
	pass.is_measured = number == (library_warms_up ? 1 : 0);
	if (library_warms_up && number == 0)
		pass.timer_start = PLUS_INFINITY;
}

static void begin_pass(struct thread *thread, int thread_count)
{
	struct benchmark *benchmark = *name ? named_benchmark() : NULL;

	pass = (struct benchmark_pass){ .benchmark = benchmark,
					.threads_to_construct = thread_count,
					.threads_to_finish = thread_count };
	if (!benchmark)
		return;
	if (!benchmark->passes)
		instruments_marker(thread, TRANSLATOR_MARKER_RESET_MODELS);
	if (contains(name, "/iterations:"))
		plan_pass_of_own_length(benchmark->passes++);
	else
		plan_pass(benchmark->passes++);
}

static void set_timer(struct library_timer *timer, uint64_t seconds)
{
	timer->real_used = timer->cpu_used = timer->manual_used = seconds;
}

/* From the argument @first on, the constructor takes iterations, ranges, index, threads, timer. */
static void construct_state(struct thread *thread, struct benchmark_thread *own, int first)
{
	struct context *context = &thread->context;
	struct library_timer *timer = (struct library_timer *)*call_parameter(context, first + 4);

	if (!timer)
		return; /* the State is for a Setup or Teardown function */
	if (pass.threads_to_construct <= 0)
		begin_pass(thread, (int)*call_parameter(context, first + 3));
	pass.threads_to_construct--;
	own->settles_heap = pass.benchmark && pass.benchmark->passes == 1 &&
			    (int)*call_parameter(context, first + 2) == 0;
	if (pass.iterations)
		*call_parameter(context, first) = pass.iterations;
	if (pass.timer_start)
		set_timer(timer, pass.timer_start);
	own->timer = timer;
}

/* Spans of one name would add up, so a name that comes again gets a number. */
static void open_span(const struct thread *thread)
{
	static char unique[sizeof(name) + TEXT_NUMBER_SIZE];
	char *end = text_append(unique, name);

	if (pass.benchmark->namesakes)
		text_append_number(text_append(end, " #"), pass.benchmark->namesakes + 1);
	pass.span_owner = span_owner_of(thread);
	pass.span_is_open = true;
	mark(TRANSLATOR_MARKER_BEGIN, (uintptr_t)unique);
}

static void close_span(void)
{
	if (pass.span_is_open)
		mark(TRANSLATOR_MARKER_END, pass.iterations_done);
	pass.span_is_open = false;
}

/* With several threads, the span runs while any of them is timing its loop. */
static void set_timing(struct benchmark_thread *own, bool timing)
{
	if (!own->in_loop || own->is_timing == timing)
		return;
	own->is_timing = timing;
	pass.threads_timing += timing ? 1 : -1;
	if (pass.span_is_open && pass.threads_timing == timing)
		mark(timing ? TRANSLATOR_MARKER_RESUME : TRANSLATOR_MARKER_PAUSE, 0);
}

static void start_loop(const struct thread *thread, struct benchmark_thread *own)
{
	if (!pass.benchmark || pass.has_failed)
		return;
	if (!pass.has_started) {
		pass.has_started = true;
		pass.start_instructions = instructions_so_far();
		if (pass.is_measured) {
			/* A buffer from the set-up is new in each pass, not in each iteration. */
			instruments_assume_pages_touched();
			open_span(thread);
		}
	}
	own->in_loop = true;
	own->is_timing = false;
	set_timing(own, true);
}

static void finish_loop(struct benchmark_thread *own, const struct library_state *state)
{
	if (!own->in_loop || !pass.benchmark)
		return;
	set_timing(own, false);
	own->in_loop = false;
	pass.iterations_done += state->max_iterations + state->batch_leftover;
	if (--pass.threads_to_finish)
		return;
	close_span();
	if (!pass.finds_iterations)
		return;
	pass.benchmark->rest =
		harness_iterations(instructions_so_far() - pass.start_instructions) - 1;
	if (pass.benchmark->rest)
		set_timer(own->timer, MINUS_INFINITY);
}

/* Before its loop, a benchmark is just left out. Later it has failed, and must not seem cheap. */
static void skip(const struct thread *thread)
{
	if (pass.has_started && !pass.has_failed) {
		if (!pass.span_is_open)
			open_span(thread);
		mark(SPAN_FAILED, 0);
		close_span();
	}
	pass.has_failed = true;
}

/* These functions get a flag's name and default. No variable goes by the name that we give. */
static void set_default(struct context *context, enum library_hook hook)
{
	const char *flag = (const char *)*call_parameter(context, 0);
	bool is_warm_up = text_equal(flag, "benchmark_min_warmup_time");

	library_warms_up |= is_warm_up;
	if (!is_warm_up && !text_equal(flag, "benchmark_min_time"))
		return;
	*call_parameter(context, 0) = (uintptr_t) "steadycount_unset";
	if (hook == HOOK_TEXT_DEFAULT)
		*call_parameter(context, 1) = (uintptr_t) "1e-9s";
	else
		call_set_double_parameter(ONE_BILLIONTH);
}

/* With no warm-up, or with a number of iterations, the library would not make our passes. */
static void overrule_option(struct context *context, enum library_hook hook)
{
	const char **word = (const char **)call_parameter(context, 0);

	if (text_after(*word, "--benchmark_min_warmup_time="))
		*word = "--benchmark_min_warmup_time=1e-9";
	else if (text_after(*word, "--benchmark_min_time="))
		*word = hook == HOOK_TEXT_OPTION ? "--benchmark_min_time=1e-9s"
						 : "--benchmark_min_time=1e-9";
}

/*
 * A command that reads a clock is run several times, to learn its noise. No benchmark's work
 * follows from what the library reads, so that is forgotten.
 */
static void forget_clock(const struct benchmark_thread *own)
{
	if (!own->had_read_clock && !(LOAD(process.ledger->unfixed) & STEADY_SAW_CLOCKS))
		__atomic_fetch_and(&process.ledger->variations, ~STEADY_SAW_CLOCKS,
				   __ATOMIC_RELAXED);
}

/* A constructor returns nothing, so another function can be called as it returns. */
static void settle_heap(struct context *context, struct benchmark_thread *own)
{
	uintptr_t settler = harness_heap_settler();

	own->settles_heap = false;
	if (settler)
		call_function(context, settler);
}

static void on_return(struct thread *thread, struct benchmark_thread *own)
{
	forget_clock(own);
	if (own->settles_heap)
		settle_heap(&thread->context, own);
	else if (own->returning == HOOK_START)
		start_loop(thread, own);
	else if (own->returning == HOOK_RESUME)
		set_timing(own, true);
	else if (own->returning == HOOK_NAME || own->returning == HOOK_NAME_CXX11)
		take_name(own->result, own->returning);
}

static void on_entry(struct thread *thread, struct benchmark_thread *own, enum library_hook hook)
{
	struct context *context = &thread->context;

	if (hook == HOOK_DOUBLE_DEFAULT || hook == HOOK_TEXT_DEFAULT) {
		set_default(context, hook);
	} else if (hook == HOOK_DOUBLE_OPTION || hook == HOOK_TEXT_OPTION) {
		overrule_option(context, hook);
	} else if (hook == HOOK_STATE || hook == HOOK_NAMED_STATE) {
		construct_state(thread, own, hook == HOOK_STATE ? 1 : 2);
	} else if (hook == HOOK_NAME || hook == HOOK_NAME_CXX11) {
		own->result = (const char *)context->registers[CALL_RESULT_REGISTER];
		named_instance = *call_parameter(context, CALL_RESULT_PARAMETERS);
	} else if (hook == HOOK_PAUSE) {
		set_timing(own, false);
	} else if (hook == HOOK_FINISH) {
		finish_loop(own, (const struct library_state *)*call_parameter(context, 0));
	} else if (hook == HOOK_SKIP) {
		skip(thread);
	}
	own->returning = hook;
	own->had_read_clock = LOAD(process.ledger->variations) & STEADY_SAW_CLOCKS;
	own->return_address = *call_return_address(context);
	*call_return_address(context) = RETURN_HOOK_ADDRESS;
}

static enum library_hook hook_at(uintptr_t pc)
{
	lock_take(&engine.lock);
	enum library_hook hook = hooks_at(pc);

	lock_release(&engine.lock);
	return hook;
}

/*
 * Until a hooked function returns, its thread is not hooked again. That leaves out the library's
 * calls of its own functions, and a second arrival at the entry after a signal.
 */
bool google_benchmark_dispatch(struct thread *thread)
{
	struct benchmark_thread *own = &threads[ledger_slot_of(process.ledger, thread)];
	bool returns = own->return_address && thread->context.pc == RETURN_HOOK_ADDRESS;
	enum library_hook hook =
		has_library && !own->return_address ? hook_at(thread->context.pc) : HOOK_NONE;

	if (!returns && !hook)
		return false;
	recover_debt(thread);
	log_flush(thread);
	lock_take(&lock);
	if (returns) {
		thread->context.pc = own->return_address;
		own->return_address = 0;
		on_return(thread, own);
	} else {
		on_entry(thread, own, hook);
	}
	lock_release(&lock);
	return returns;
}

/* A symbol with a dot is a part or a copy of the function, with other parameters. */
unsigned google_benchmark_hook_for(const char *symbol)
{
	if (!text_after(symbol, "_ZN9benchmark") && !text_after(symbol, "_ZNK9benchmark"))
		return HOOK_NONE;
	for (size_t i = 0; i < ARRAY_SIZE(hooked_symbols); i++) {
		if (text_after(symbol, hooked_symbols[i].start) && !contains(symbol, ".")) {
			has_library = true;
			return hooked_symbols[i].hook;
		}
	}
	return HOOK_NONE;
}
