/* steadycount cores: time one function on each core, and account for the differences. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "command.h"
#include "cores_show.h"
#include "output.h"
#include "program.h"
#include "render/progress.h"

static const char *cpus, *events, *setup_name, *html, *save;
static uint64_t calls, rounds, latency_us, idle_ns, timeout_ns, deadline_ns;
static bool together, no_experiments, holds_latency;

static const struct cli_option options[] = {
	{ "cpus", 0, "CPUS",
	  "measure on these CPUs, such as 0-3,8; by default, all that it may use", .cpus = &cpus },
	{ "setup", 0, "FUNCTION", "call this function of the library first, unmeasured",
	  .text = &setup_name },
	{ "idle", 0, "TIME", "also measure calls after a sleep of 200us, 5ms or the like",
	  .time_ns = &idle_ns },
	{ "together", 0, NULL, "start all cores at once from a barrier", .flag = &together },
	{ "events", 'e', "LIST", "count these events too, in as many passes as they need",
	  .events = &events },
	{ "calls", 'n', "N", "warm calls in each round; by default, those of 12 ms, up to 500",
	  .number = &calls, .minimum = 1 },
	{ "rounds", 'r', "N", "fresh processes for each core; by default 5", .number = &rounds,
	  .minimum = 1 },
	{ "timeout", 0, "TIME", "give up on a call that takes longer; by default 10s",
	  .time_ns = &timeout_ns },
	{ "deadline", 0, "TIME", "count the calls that take longer, and exit with 1 if any does",
	  .time_ns = &deadline_ns },
	{ "hold-latency", 0, "MICROSECONDS",
	  "during the run, forbid idle states that take longer to leave", .number = &latency_us,
	  .given = &holds_latency },
	{ "no-experiments", 0, NULL,
	  "make no extra calls with flushed caches or under the translator",
	  .flag = &no_experiments },
	{ "html", 0, "FILE", "also write a page of charts", .text = &html },
	{ "save", 0, "FILE", "also save the samples, for steadycount report", .text = &save },
	{ 0 },
};

/* Only the children load the library, so that nothing of it is warm, or can crash this process. */
static struct {
	char *library;
	const char *name;
	void (*function)(void *argument);
} target;

static int refuse_symbol(struct steady_error *error, const char *name, const char *fault)
{
	error_set(error, EINVAL, "bad-symbol", "%s %s %s", target.library, fault, name);
	error_set_remedy(error, "nm -D --defined-only lists what a library exports; a static or "
				"hidden function is not among that, and C++ needs extern \"C\"");
	return -EINVAL;
}

static int find_function(void *library, const char *name, void (**function)(void *),
			 struct steady_error *error)
{
	void *address = dlsym(library, name);
	struct link_map *own = NULL, *owner = NULL;
	const ElfW(Sym) *symbol = NULL;
	Dl_info info;

	dlinfo(library, RTLD_DI_LINKMAP, &own);
	/* dlsym() also searches the library's dependencies. */
	if (!address || !dladdr1(address, &info, (void **)&owner, RTLD_DL_LINKMAP) || owner != own)
		return refuse_symbol(error, name, "exports no function called");
	dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT);
	if (symbol && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT)
		return refuse_symbol(error, name, "has data, not a function, under the name");
	*function = (void (*)(void *))address;
	return 0;
}

static int load(void *argument, struct steady_error *error)
{
	void (*setup)(void *) = NULL;

	/* What the function prints must not end up among the results. */
	dup2(STDERR_FILENO, STDOUT_FILENO);

	void *library = dlopen(target.library, RTLD_NOW);

	if (!library)
		return error_set(error, EINVAL, "bad-library", "cannot load %s", dlerror());
	if (find_function(library, target.name, &target.function, error) < 0 ||
	    (setup_name && find_function(library, setup_name, &setup, error) < 0))
		return -EINVAL;
	if (setup)
		setup(NULL);
	return 0;
}

/* A path may have colons of its own, so the library is the longest part that is a file. */
static int parse_target(const struct cli_call *call, const char *operand)
{
	const char *colon = strchr(operand, ':');
	bool is_file = false;

	for (const char *next = colon; next; next = strchr(next + 1, ':')) {
		char *path = cli_need(strndup(operand, next - operand));

		if (access(path, F_OK) == 0) {
			colon = next;
			is_file = true;
		}
		free(path);
	}
	target.name = colon ? colon + 1 + strspn(colon + 1, " ") : "";
	if (colon == operand || !*target.name)
		return cli_usage_error(call, "'%s' is not LIBRARY.so:FUNCTION", operand);

	int length = (int)(colon - operand);
	/* Without a slash, dlopen() would not look in this directory. */
	const char *prefix = is_file && !memchr(operand, '/', length) ? "./" : "";

	target.library = draft_format("%s%.*s", prefix, length, operand);
	return 0;
}

static bool was_asked_for(const char *event)
{
	size_t length = strlen(event);

	for (const char *at = events; at && (at = strcasestr(at, event)); at++)
		if ((at == events || strchr(", {", at[-1])) && strchr(", }", at[length]))
			return true;
	return false;
}

static int check_events(const struct steady_cores *cores)
{
	const struct steady_cores_event *event;
	int status = CLI_OK;

	for (size_t i = 0; (event = steady_cores_event(cores, i)); i++)
		if (event->cause && was_asked_for(event->name))
			status = cli_fail(CLI_UNMEASURED, "%s was not counted (%s): %s",
					  event->name, event->cause, event->detail);
	return status;
}

/* The function may write to the terminal, so these are whole lines. */
static void show_progress(void *argument, size_t done, size_t total)
{
	progress_note("visiting cores", done, total);
}

static int measure(struct cli_call *call, const struct steady_cores_options *request)
{
	struct steady_error error;
	struct steady_cores *cores = steady_cores_run(NULL, NULL, request, &error);

	if (!cores)
		return cli_report(cli_status_of(&error), &error);

	int status = cores_show(&call->view, cores, html, deadline_ns);

	if (save && steady_cores_save(cores, save, &error) < 0)
		status = cli_report(CLI_UNMEASURED, &error);
	if (status == CLI_OK)
		status = check_events(cores);
	steady_cores_free(cores);
	return status;
}

static int check_files(const struct cli_call *call)
{
	struct steady_error error;

	if (save && file_check_replaceable(save, &error) < 0)
		return cli_report(CLI_USAGE, &error);
	if (save && html && file_is_same(save, html))
		return cli_usage_error(call, "--html and --save name the same file");
	return (save && cli_spare_file(save)) ||
	       (html && (cli_file_check(html) || cli_spare_file(html)));
}

static int run(struct cli_call *call)
{
	struct steady_cores_options request = {
		.size = sizeof(request),
		.name = call->argv[0],
		.cpus = cpus,
		.events = events,
		.setup = load,
		.flags = STEADY_CORES_FRESH | (together ? STEADY_CORES_TOGETHER : 0) |
			 (no_experiments ? STEADY_CORES_NO_EXPERIMENTS : 0) |
			 (holds_latency ? STEADY_CORES_HOLD_LATENCY : 0),
		.rounds = rounds,
		.calls = calls,
		.idle_ns = idle_ns,
		.timeout_ns = timeout_ns,
		.latency_us = latency_us,
		.progress = show_progress,
		.loaded_function = &target.function,
	};

	if (check_files(call) || parse_target(call, call->argv[0]))
		return CLI_USAGE;

	int status = measure(call, &request);

	free(target.library);
	return status;
}

const struct cli_command cores_command = {
	.name = "cores",
	.summary = "time one function on each core, and explain the differences",
	.usage = "[OPTION...] LIBRARY.so:FUNCTION",
	.description =
		"Call FUNCTION, which takes no argument, many times on each CPU. Each first call "
		"is made in a fresh process. Show the times of first and warm calls, split them "
		"by cause, and say what is left unexplained. Do the same for the slowest calls. No "
		"PMU or privilege is needed.\n"
		"What the function prints goes to standard error. A crash or a hang ends the run "
		"with status 125.",
	.examples = "# Why is the first call slow, and is it so on every core?\n"
		    "steadycount cores libwork.so:step\n"
		    "# As in a control loop that wakes on several cores at once\n"
		    "steadycount cores --cpus 4-7 --together --idle 200us --html cores.html "
		    "libwork.so:step",
	.options = options,
	.formats = CLI_CSV,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
