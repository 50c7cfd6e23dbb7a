#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "command.h"
#include "render/progress.h"

#define SIGNAL_STATUS_BASE 128

volatile sig_atomic_t child_interruption;
void (*volatile child_on_interruption)(void);
static int child_pid, fatal_signal;
static struct steady_error failure;
static struct rlimit first_limit;	  /* on descriptors */
static volatile sig_atomic_t undelivered; /* arrived while there was no command to pass it to */

static void on_signal(int number, siginfo_t *info, void *context)
{
	int saved_errno = errno, pid = *(volatile int *)&child_pid;
	/* A terminal signals its whole foreground group, but hangs up on the leader alone. */
	bool shared = info->si_code == SI_KERNEL && (number != SIGHUP || getsid(0) != getpid());

	child_interruption = number;
	if (child_on_interruption)
		child_on_interruption();
	if (pid <= 0)
		undelivered = number;
	else if (!shared && info->si_pid != pid)
		kill(pid, number);
	errno = saved_errno;
}

void child_catch_signals(void)
{
	static const int signals[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP };
	struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO }, old;

	/* What the caller ignores, as nohup does, the command must inherit ignored. */
	for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++)
		if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
			sigaction(signals[i], &action, NULL);
}

/* Return: whether the user has already asked to stop, so that no command should start. */
static bool prepare(void)
{
	progress_before_command();
	child_catch_signals();
	if (child_interruption)
		error_set(&failure, EINTR, "interrupted", "interrupted before the command started");
	return child_interruption;
}

static int started(void)
{
	if (undelivered)
		kill(child_pid, undelivered);
	undelivered = 0;
	failure.code = 0;
	return 0;
}

static int not_started(void)
{
	child_pid = 0;
	return cli_report(cli_status_of(&failure), &failure);
}

static int ended(int status)
{
	child_pid = 0;
	fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	return fatal_signal ? SIGNAL_STATUS_BASE + fatal_signal : WEXITSTATUS(status);
}

static int lost(int code)
{
	child_pid = 0;
	return cli_fail(CLI_UNMEASURED, "cannot wait for the command: %s", strerror(code));
}

int child_spawn(struct steady_set *set, char *const argv[], char *const envp[])
{
	if (prepare())
		return SIGNAL_STATUS_BASE + child_interruption;
	if (steady_spawn(set, argv, envp, &child_pid, &failure) == 0)
		return started();
	return not_started();
}

int child_wait(struct steady_set *set)
{
	int status, ret = steady_wait(set, &status);

	return ret < 0 ? lost(-ret) : ended(status);
}

int child_spawn_watched(struct steady_watch *watch, char *const argv[])
{
	prepare();
	if (steady_watch_spawn(watch, argv, NULL, &child_pid, &failure) == 0)
		return started();
	return not_started();
}

int child_wait_watched(struct steady_watch *watch)
{
	int status, ret = steady_watch_wait(watch, &status);

	return ret < 0 ? lost(-ret) : ended(status);
}

void child_note_limits(void)
{
	getrlimit(RLIMIT_NOFILE, &first_limit);
}

/* The counters may have taken the last descriptors that the soft limit allows. */
static int open_pipe(int ends[2])
{
	struct rlimit limit = first_limit;
	int result;

	getrlimit(RLIMIT_NOFILE, &limit);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
	result = pipe2(ends, O_CLOEXEC);
	setrlimit(RLIMIT_NOFILE, &limit);
	return result;
}

/* Not posix_spawnp(), which refuses a script with no "#!" line that a counted run accepts. */
int child_spawn_uncounted(char *const argv[], int *pid)
{
	int report[2], code = 0;
	void (*on_child)(int);

	if (prepare())
		return SIGNAL_STATUS_BASE + child_interruption;
	/* With SIGCHLD ignored, the kernel would throw the exit status away. */
	on_child = signal(SIGCHLD, SIG_DFL);
	if (open_pipe(report) < 0 || (child_pid = fork()) < 0) {
		error_set(&failure, errno, "cannot-start", "cannot start a process: %s",
			  strerror(errno));
		return not_started();
	}
	if (child_pid == 0) {
		signal(SIGCHLD, on_child);
		setrlimit(RLIMIT_NOFILE, &first_limit);
		execvp(argv[0], argv);
		_exit(write(report[1], &errno, sizeof(int)) < 0);
	}
	close(report[1]);
	TEMP_FAILURE_RETRY(read(report[0], &code, sizeof(code)));
	close(report[0]);
	*pid = child_pid;
	if (code == 0)
		return started();
	child_wait_uncounted();
	error_set(&failure, code, code == ENOENT ? "command-not-found" : "cannot-execute",
		  "cannot run %s: %s", argv[0], strerror(code));
	return not_started();
}

int child_wait_uncounted(void)
{
	int status;

	return TEMP_FAILURE_RETRY(waitpid(child_pid, &status, 0)) < 0 ? lost(errno) : ended(status);
}

const struct steady_error *child_start_failure(void)
{
	return failure.code ? &failure : NULL;
}

void child_blame_start(struct steady_reading *readings, size_t count)
{
	for (size_t i = 0; failure.code && i < count; i++) {
		struct steady_reading *reading = &readings[i];

		reading->status = STEADY_MISSING;
		reading->value = 0;
		reading->coverage = 0;
		reading->cause = failure.cause;
		reading->detail = failure.message;
		reading->remedy = failure.remedy;
	}
}

int child_fatal_signal(void)
{
	return fatal_signal;
}
