#include "set/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/descriptors.h"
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

/* It may share the parent's memory, so it changes none and takes no lock. */
static _Noreturn void be_child(const struct launch *launch, char *const *shell_argv,
			       const sigset_t *mask)
{
	const struct usage_subject self = { .reach = USAGE_OWN_THREAD };
	struct usage baseline;
	pid_t pid = getpid();
	char go;
	int code;

	close(launch->parent_end);
	send(launch->child_end, &pid, sizeof(pid), MSG_NOSIGNAL);
	if (launch->pin)
		host_affinity_set(launch->pin);
	descriptors_restore_limit();
	if (read(launch->child_end, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	reset_signals(launch, mask);
	usage_read(&self, launch->usage_items, &baseline);
	send(launch->child_end, &baseline, sizeof(baseline), MSG_NOSIGNAL);
	code = execute(launch, launch->path, launch->argv);
	if (code == ENOEXEC)
		code = execute(launch, _PATH_BSHELL, shell_argv);
	send(launch->child_end, &code, sizeof(code), MSG_NOSIGNAL);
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

static void receive(const struct launch *launch, void *data, size_t size)
{
	ssize_t got = 1;

	for (size_t length = 0; got > 0 && length < size; length += got)
		got = TEMP_FAILURE_RETRY(
			read(launch->parent_end, (char *)data + length, size - length));
}

static void *prepare_and_release(void *context)
{
	struct launch *launch = context;

	receive(launch, &launch->pid, sizeof(launch->pid));
	if (launch->pid) {
		launch->prepare(launch, launch->context);
		send(launch->parent_end, "", 1, MSG_NOSIGNAL);
	}
	return NULL;
}

/*
 * A forked child frees its copy of this process's memory in the exec, which would add 13 ms a GiB
 * to the command's times. Only the translator, whose times are inflated anyway, needs a copy.
 */
static __attribute__((noinline)) pid_t make_child(const struct launch *launch,
						  char *const *shell_argv, const sigset_t *mask)
{
	/* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
	pid_t pid = launch->run ? fork() : vfork();

	if (pid == 0)
		be_child(launch, shell_argv, mask); /* NOLINT(clang-analyzer-unix.Vfork) */
	return pid < 0 ? -errno : pid;
}

/* While a vfork holds this thread, another opens the counters. Return: 0 or an errno value. */
static int start_child(struct launch *launch, char *const *shell_argv)
{
	sigset_t all, mask;
	pthread_t helper;
	pid_t pid;
	int code;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &mask);
	code = launch->run ? 0 : pthread_create(&helper, NULL, prepare_and_release, launch);
	pid = code ? -code : make_child(launch, shell_argv, &mask);
	close(launch->child_end);
	if (launch->run)
		prepare_and_release(launch);
	else if (!code)
		pthread_join(helper, NULL);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	if (pid > 0 && !launch->pid) {
		/* It was killed before it wrote to its socket. */
		launch->pid = pid;
		launch->prepare(launch, launch->context);
	}
	return pid < 0 ? -pid : 0;
}

static int run(struct launch *launch, char *const *shell_argv, struct steady_error *error)
{
	int ends[2], code = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ? errno : 0;
	int exec_code = 0;

	if (!code) {
		launch->parent_end = ends[0];
		launch->child_end = ends[1];
		code = start_child(launch, shell_argv);
		receive(launch, &launch->baseline, sizeof(launch->baseline));
		receive(launch, &exec_code, sizeof(exec_code));
		close(launch->parent_end);
	}
	if (code == EMFILE)
		return access_explain_descriptors(2, error);
	if (code)
		return error_set(error, code, "cannot-fork", "cannot start a process: %s",
				 strerror(code));
	if (!exec_code)
		return 0;
	TEMP_FAILURE_RETRY(waitpid(launch->pid, NULL, 0));
	return explain(launch, exec_code, error);
}

int launch_command(struct launch *launch, struct steady_error *error)
{
	int result, cancel_state, code = find_program(launch);
	char **shell_argv;

	if (code)
		return explain(launch, code, error);
	shell_argv = make_shell_argv(launch);
	if (!shell_argv)
		return error_no_memory(error);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	result = run(launch, shell_argv, error);
	pthread_setcancelstate(cancel_state, NULL);
	free(shell_argv);
	return result;
}
