#include "analysis/versions.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "child.h"
#include "command.h"
#include "render/draft.h"
#include "render/progress.h"

/* The text of versions.sh, which drives git. */
static const char versions_script[] = {
#include "versions.sh.inc"
	0
};

/* Some builds, such as Go's, leave folders that may not be written to. */
#define REMOVE_AT_END_OF_INPUT                      \
	"read -r _; rm -rf \"$0\" 2>/dev/null || {" \
	" find \"$0\" -type d ! -perm -700 -exec chmod u+rwx {} ';'; rm -rf \"$0\"; }"

/* As it is a process in a session of its own, it does its work however this one ends. */
static int start_cleaner(struct versions *versions)
{
	char *argv[] = { "/bin/sh", "-c", (REMOVE_AT_END_OF_INPUT), versions->folder, NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	int ends[2], code;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return errno;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	code = posix_spawn(&versions->cleaner, argv[0], &actions, &attributes, argv, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[0]);
	versions->cleaner_pipe = ends[1];
	return code;
}

static int make_folder(struct versions *versions, struct steady_error *error)
{
	const char *chosen = getenv("TMPDIR"), *parent = chosen && *chosen ? chosen : "/tmp";
	char real[PATH_MAX];
	int code;

	child_catch_signals();
	if (realpath(parent, real))
		versions->folder = draft_format("%s/steadycount-XXXXXX", real);
	if (!versions->folder || !mkdtemp(versions->folder))
		return error_set(error, EIO, "cannot-write", "cannot make a folder in %s: %s",
				 parent, strerror(errno));
	code = start_cleaner(versions);
	if (code) {
		rmdir(versions->folder);
		return error_set(error, EIO, "cannot-start", "cannot start a process: %s",
				 strerror(code));
	}
	versions->roots[VERSION_BASE] = draft_format("%s/base", versions->folder);
	versions->roots[VERSION_HEAD] = draft_format("%s/head", versions->folder);
	return 0;
}

/* Return: the text of a file in the folder, to free(), or NULL. */
static char *read_file(const struct versions *versions, const char *name)
{
	char *path = draft_format("%s/%s", versions->folder, name), *text = NULL;
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	free(path);
	if (fd < 0)
		return NULL;
	if (file_read_text(fd, &text) < 0)
		cli_out_of_memory();
	close(fd);
	return text;
}

/* Return: whether there was a child to end, other than the cleaner. */
static bool end_a_child(const struct versions *versions)
{
	char *path = draft_format("/proc/self/task/%d/children", getpid()), *word = NULL;
	FILE *children = fopen(path, "re");
	size_t size = 0;
	pid_t pid = 0;

	while (children && !pid && getdelim(&word, &size, ' ', children) > 0) {
		pid = (pid_t)strtol(word, NULL, 10);
		if (pid == versions->cleaner)
			pid = 0;
	}
	if (children)
		fclose(children);
	free(word);
	free(path);
	return pid > 0 && kill(pid, SIGKILL) == 0 && waitpid(pid, NULL, 0) > 0;
}

/* An interrupted shell leaves its children running. As their reaper, this process can end them. */
static int run_logged(const struct versions *versions, const char *what, const char *shell,
		      const char *command, const char *argument)
{
	char *argv[] = {
		"/bin/sh",
		"-c",
		"exec </dev/null >\"$0/log\" 2>&1; exec $1 -c \"$2\" sh ${3:+\"$3\" \"$0\"}",
		versions->folder,
		(char *)shell,
		(char *)command,
		(char *)argument,
		NULL
	};
	int pid, status;
	char *log;

	prctl(PR_SET_CHILD_SUBREAPER, 1);
	progress_begin_muted("%s", what);
	status = child_spawn_uncounted(argv, &pid) ?: child_wait_uncounted();
	progress_end_muted();
	while (child_interruption && end_a_child(versions))
		continue;
	prctl(PR_SET_CHILD_SUBREAPER, 0);
	log = status && !child_interruption ? read_file(versions, "log") : NULL;
	fputs(log ?: "", stderr);
	free(log);
	return status;
}

int versions_build(const struct versions *versions, const char *command)
{
	return run_logged(versions, "building", "/bin/sh", command, NULL);
}

static int explain_failure(const struct versions *versions, int status, struct steady_error *error)
{
	char *text = read_file(versions, "error"), *rest = text;
	const char *message = strsep(&rest, "\n"), *remedy = strsep(&rest, "\n");
	int ret = error_set_words(error, text && status == CLI_USAGE ? EINVAL : EIO, "cannot-copy",
				  message ?: "the two versions could not be copied", remedy ?: "");

	free(text);
	return ret;
}

int versions_copy(struct versions *versions, const char *revision, struct steady_error *error)
{
	int status = make_folder(versions, error);

	if (status)
		return status;
	/* With -p, bash takes no options, functions or start-up file from the environment. */
	status =
		run_logged(versions, "copying both versions", "bash -p", versions_script, revision);
	versions->commit = status ? NULL : read_file(versions, "facts");
	if (!versions->commit)
		return explain_failure(versions, status, error);
	versions->checkout = strchr(versions->commit, 0) + 1;
	versions->subfolder = strchr(versions->checkout, 0) + 1;
	versions->changed = strchr(versions->subfolder, 0) + 1;
	return 0;
}

int versions_enter(const struct versions *versions, enum version version,
		   struct steady_error *error)
{
	/* Through these, what runs in a copy would write to the user's repository or build. */
	static const char *const leading_back[] = {
		"GIT_DIR",    "GIT_WORK_TREE",	      "GIT_INDEX_FILE",	  "GIT_COMMON_DIR",
		"GIT_PREFIX", "GIT_OBJECT_DIRECTORY", "CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR",
	};
	char *path = draft_format("%s/%s", versions->roots[version], versions->subfolder);
	int ret = 0;

	for (size_t i = 0; i < sizeof(leading_back) / sizeof(*leading_back); i++)
		unsetenv(leading_back[i]);
	path[strlen(path) - 1] = 0;
	if (chdir(path) < 0 || setenv("PWD", path, true) < 0)
		ret = error_set(error, EIO, "cannot-copy", "cannot enter %s: %s", path,
				strerror(errno));
	free(path);
	return ret;
}

void versions_release(struct versions *versions)
{
	if (versions->cleaner) {
		close(versions->cleaner_pipe);
		TEMP_FAILURE_RETRY(waitpid(versions->cleaner, NULL, 0));
	}
	for (int i = 0; i < VERSION_COUNT; i++)
		free(versions->roots[i]);
	free(versions->folder);
	free(versions->commit);
}
