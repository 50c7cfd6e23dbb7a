#include "set/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "perf/access.h"

#define DEFAULT_PATH "/bin:/usr/bin"

static int explain(const struct launch *launch, int code, struct steady_error *error)
{
	if (code == ENOENT && !strchr(launch->argv[0], '/') && !launch->pid)
		return error_set(error, code, "command-not-found", "%s: command not found",
				 launch->argv[0]);
	return error_set(error, code, code == ENOENT ? "command-not-found" : "cannot-execute",
			 "%s: %s%s", launch->argv[0], strerror(code),
			 code == ENOENT && launch->pid ? " (its interpreter)" : "");
}

/* Return: 0 or an errno value. */
static int check_program(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return errno;
	if (!S_ISREG(status.st_mode))
		return EACCES;
	return faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) ? errno : 0;
}

static int find_program(struct launch *launch)
{
	const char *name = launch->argv[0], *folder = DEFAULT_PATH;
	int code = ENOENT;

	if (!*name)
		return ENOENT;
	if (strchr(name, '/'))
		return snprintf(launch->path, PATH_MAX, "%s", name) < PATH_MAX ? check_program(name)
									       : ENAMETOOLONG;
	for (char *const *variable = launch->envp; *variable; variable++) {
		if (strncmp(*variable, "PATH=", strlen("PATH=")) == 0) {
			folder = *variable + strlen("PATH=");
			break;
		}
	}
	do {
		int length = (int)strcspn(folder, ":"), found = ENOENT;

		if (snprintf(launch->path, PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "",
			     name) < PATH_MAX)
			found = check_program(launch->path);
		if (!found)
			return 0;
		/* A folder on the PATH that cannot be searched holds no program. */
		if (found == EACCES && access(launch->path, F_OK) == 0)
			code = EACCES;
		folder += length;
	} while (*folder++);
	return code;
}

static int execute(const struct launch *launch, const char *path, char *const argv[])
{
	if (launch->run)
		return -translator_run_exec(launch->run, path, argv, launch->envp);
	execve(path, argv, launch->envp);
	return errno;
}

/* Until the exec, a signal must do what it would do to the command, not run the parent's code. */
static void reset_signals(const struct launch *launch, const sigset_t *mask)
{
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;

		if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN &&
		    action.sa_handler != SIG_DFL)
			signal(number, SIG_DFL);
	}
	if (launch->ignore_children)
		signal(SIGCHLD, SIG_IGN);
	sigprocmask(SIG_SETMASK, mask, NULL);
}

static _Noreturn void be_child(struct launch *launch, char *const *shell_argv, const sigset_t *mask)
{
	const struct usage_subject self = { .reach = USAGE_OWN_THREAD };
	char go;
	int code;

	if (launch->pin)
		host_affinity_set((const cpu_set_t *)launch->pin, sizeof(*launch->pin));
	access_restore_descriptor_limit();
	if (read(launch->channel, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	reset_signals(launch, mask);
	usage_read(&self, launch->usage_items | USAGE_BIT(USAGE_TIME) | USAGE_BIT(USAGE_FAULTS),
		   &launch->baseline);
	send(launch->channel, &launch->baseline, sizeof(launch->baseline), MSG_NOSIGNAL);
	code = execute(launch, launch->path, launch->argv);
	if (code == ENOEXEC)
		code = execute(launch, _PATH_BSHELL, shell_argv);
	send(launch->channel, &code, sizeof(code), MSG_NOSIGNAL);
	_exit(EXIT_FAILURE);
}

/* For a script with no "#!" line. The child of a threaded process may not allocate it. */
static char **make_shell_argv(struct launch *launch)
{
	size_t count = 0;
	char **argv;

	while (launch->argv[count])
		count++;
	argv = calloc(count + 2, sizeof(*argv));
	if (argv) {
		memcpy(argv + 1, launch->argv, count * sizeof(*argv));
		argv[0] = _PATH_BSHELL;
		argv[1] = launch->path;
	}
	return argv;
}

static int fork_child(struct launch *launch, char *const *shell_argv)
{
	sigset_t all, mask;
	int ends[2], code;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return errno;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &mask);
	launch->pid = fork();
	code = launch->pid < 0 ? errno : 0;
	launch->channel = ends[launch->pid == 0];
	close(ends[launch->pid != 0]);
	if (launch->pid == 0)
		be_child(launch, shell_argv, &mask);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	if (code)
		close(launch->channel);
	return code;
}

int launch_hold(struct launch *launch, struct steady_error *error)
{
	int code = find_program(launch);
	char **shell_argv;

	if (code)
		return explain(launch, code, error);
	shell_argv = make_shell_argv(launch);
	if (!shell_argv)
		return error_no_memory(error);
	code = fork_child(launch, shell_argv);
	free(shell_argv);
	if (code == EMFILE)
		return access_explain_descriptors(2, error);
	if (code)
		return error_set(error, code, "cannot-fork", "cannot start a process: %s",
				 strerror(code));
	return 0;
}

int launch_release(struct launch *launch, struct steady_error *error)
{
	struct {
		struct usage baseline;
		int code;
	} report = { 0 };
	size_t length = 0;
	ssize_t got = 1;

	send(launch->channel, "", 1, MSG_NOSIGNAL);
	while (got > 0 && length < sizeof(report)) {
		got = TEMP_FAILURE_RETRY(
			read(launch->channel, (char *)&report + length, sizeof(report) - length));
		length += got > 0 ? got : 0;
	}
	close(launch->channel);
	launch->baseline = report.baseline;
	if (!report.code)
		return 0;
	TEMP_FAILURE_RETRY(waitpid(launch->pid, NULL, 0));
	return explain(launch, report.code, error);
}

bool launch_is_privileged(const struct launch *launch)
{
	struct stat status;

	return stat(launch->path, &status) == 0 &&
	       (((status.st_mode & S_ISUID) && status.st_uid != geteuid()) ||
		((status.st_mode & S_ISGID) && status.st_gid != getegid()) ||
		faccessat(AT_FDCWD, launch->path, R_OK, AT_EACCESS));
}
