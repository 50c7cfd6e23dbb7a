#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output_append.h"
#include "output_name.h"
#include "render/progress.h"
#include "render/text.h"

static struct {
	char *path;  /* NULL for a standard stream */
	int fd;	     /* -1 until a file is opened for streaming */
	bool append; /* to a regular file, which is not open yet */
	char *data;
	size_t size;
} result;

static bool is_open_as(const struct stat *file, int fd)
{
	struct stat stream;

	return fstat(fd, &stream) == 0 && stream.st_dev == file->st_dev &&
	       stream.st_ino == file->st_ino;
}

/*
 * Replacing the file behind an inherited descriptor would lose what the command wrote to it.
 * Return: the descriptor that @path stands for, or -1.
 */
static int inherited_descriptor(const char *path)
{
	static const char *const directories[] = { "/dev/fd/", "/proc/self/fd/" };
	struct stat file;

	if (strcmp(path, "-") == 0)
		return STDOUT_FILENO;
	for (size_t i = 0; i < sizeof(directories) / sizeof(*directories); i++) {
		size_t length = strlen(directories[i]);
		char *end;
		long fd;

		if (strncmp(path, directories[i], length) != 0)
			continue;
		fd = strtol(path + length, &end, 10);
		if (end > path + length && !*end && fd >= 0 && fd <= INT_MAX)
			return (int)fd;
	}
	if (stat(path, &file) == 0)
		for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
			if (is_open_as(&file, fd))
				return fd;
	return -1;
}

static bool is_special(const char *path)
{
	struct stat file;

	return stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode);
}

static int write_failed(int status, const char *path, int code)
{
	struct steady_error error;

	file_write_error(&error, code, path ? path : "the result");
	return cli_report(status, &error);
}

static void do_nothing(int signal_number)
{
}

/* A closed pipe or a size limit is an error. Unlike SIG_IGN, a handler is not left to commands. */
static void survive_write_signals(void)
{
	static const int signals[] = { SIGPIPE, SIGXFSZ };
	static bool done;
	struct sigaction action = { .sa_handler = do_nothing }, old;

	for (size_t i = 0; !done && i < sizeof(signals) / sizeof(*signals); i++)
		if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
			sigaction(signals[i], &action, NULL);
	done = true;
}

static int deliver(int fd, const void *data, size_t size)
{
	progress_erase();
	survive_write_signals();
	return file_write_all(fd, data, size);
}

static int open_in_place(const char *path, int flags)
{
	return open(path, flags | O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | O_CLOEXEC, 0666);
}

int cli_file_check(const char *path)
{
	struct steady_error error;
	int fd = inherited_descriptor(path);

	if (fd >= 0) {
		int flags = fcntl(fd, F_GETFL);

		if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
			return write_failed(CLI_USAGE, path, EBADF);
		return 0;
	}
	if (is_special(path))
		return access(path, W_OK) < 0 ? write_failed(CLI_USAGE, path, errno) : 0;
	return file_check_replaceable(path, &error) < 0 ? cli_report(CLI_USAGE, &error) : 0;
}

static int write_file(const char *path, const void *data, size_t size,
		      enum file_durability durability)
{
	int fd = inherited_descriptor(path), ret;

	if (fd >= 0) {
		ret = deliver(fd, data, size);
	} else if (!is_special(path)) {
		survive_write_signals();
		ret = file_replace(path, data, size, durability, NULL);
	} else if ((fd = open_in_place(path, 0)) < 0) {
		ret = -errno;
	} else {
		ret = deliver(fd, data, size);
		close(fd);
	}
	return ret < 0 ? write_failed(CLI_UNMEASURED, path, -ret) : 0;
}

int cli_file_write(const char *path, struct draft *draft, enum file_durability durability)
{
	char *text = draft_close(draft);
	int status = write_file(path, text, draft->size, durability);

	free(text);
	return status;
}

int cli_spare_file(const char *path)
{
	if (!result.path || result.fd >= 0 || !file_is_same(result.path, path))
		return 0;
	return cli_fail(
		CLI_USAGE,
		"-o would replace %s, which is an input or another output; name another file",
		path);
}

static void describe_terminal(struct cli_call *call)
{
	const char *no_colour = getenv("NO_COLOR");
	struct winsize size;

	call->view.terminal = result.fd >= 0 && ioctl(result.fd, TIOCGWINSZ, &size) == 0;
	if (!call->view.terminal)
		return;
	call->view.width = size.ws_col ? size.ws_col : 80;
	call->view.colour = call->view.format == CLI_TABLE && !(no_colour && *no_colour) &&
			    !text_terminal_is_dumb();
}

int cli_terminal_rows(void)
{
	struct winsize size;

	return ioctl(result.fd, TIOCGWINSZ, &size) == 0 && size.ws_row ? size.ws_row : 24;
}

/* To add to a file takes no right to its folder. */
static int check_output(void)
{
	struct stat file;

	if (!result.append || stat(result.path, &file) < 0 || !S_ISREG(file.st_mode))
		return cli_file_check(result.path);
	return access(result.path, W_OK) < 0 ? write_failed(CLI_USAGE, result.path, errno) : 0;
}

int output_begin(struct cli_call *call, const char *pattern, bool append)
{
	const struct cli_command *command = call->command;
	struct steady_error error;

	result.fd = command->always_stderr || (command->runs_command && call->argc) ? STDERR_FILENO
										    : STDOUT_FILENO;
	call->has_output = pattern != NULL;
	if (pattern) {
		result.path = output_name_expand(pattern, &error);
		if (!result.path)
			return cli_report(CLI_USAGE, &error);
		result.fd = inherited_descriptor(result.path);
		result.append = append && result.fd < 0 && !is_special(result.path);
		if (check_output())
			return CLI_USAGE;
	}
	describe_terminal(call);
	call->view.out = cli_need(open_memstream(&result.data, &result.size));
	return 0;
}

static void gather(struct cli_call *call)
{
	if (fflush(call->view.out) != 0 || ferror(call->view.out))
		cli_out_of_memory();
}

/* Return: 0 or a negative errno value. */
static int open_and_deliver(const struct view *view)
{
	result.fd = open_in_place(result.path, result.append ? 0 : O_TRUNC);
	if (result.fd < 0)
		return -errno;
	if (!result.append)
		return deliver(result.fd, result.data, result.size);
	survive_write_signals();
	return output_append(result.fd, result.path, view, result.data, result.size);
}

int cli_flush(struct cli_call *call)
{
	int ret;

	gather(call);
	ret = result.fd < 0 ? open_and_deliver(&call->view)
			    : deliver(result.fd, result.data, result.size);
	rewind(call->view.out);
	return ret < 0 ? write_failed(CLI_UNMEASURED, result.path, -ret) : 0;
}

static int deliver_rest(struct cli_call *call)
{
	int ret;

	if (result.fd < 0) {
		if (!result.append)
			ret = write_file(result.path, result.data, result.size, FILE_TRANSIENT);
		else if ((ret = open_and_deliver(&call->view)) < 0)
			ret = write_failed(CLI_UNMEASURED, result.path, -ret);
		/* The measurement may be hard to repeat. */
		if (ret)
			deliver(STDERR_FILENO, result.data, result.size);
		return ret;
	}
	ret = deliver(result.fd, result.data, result.size);
	if (ret == -EPIPE && !result.path)
		return 0; /* a reader such as head has seen enough */
	return ret < 0 ? write_failed(CLI_UNMEASURED, result.path, -ret) : 0;
}

int output_end(struct cli_call *call, int status)
{
	int delivery;

	progress_erase();
	gather(call);
	delivery = result.size ? deliver_rest(call) : 0;
	fclose(call->view.out);
	free(result.data);
	free(result.path);
	return status ? status : delivery;
}
