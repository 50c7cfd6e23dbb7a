/*
 * Output is discarded through a file of the kind that the first run wrote to. Programs buffer a
 * terminal by the line, load other code for a pipe, and may skip their work for /dev/null.
 */
#include "analysis/repeat.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/thread.h"

off_t repeat_input_start(void)
{
	struct stat input;

	if (fstat(STDIN_FILENO, &input) < 0)
		return 0;
	if (S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode) || isatty(STDIN_FILENO))
		return -1;
	return S_ISREG(input.st_mode) ? lseek(STDIN_FILENO, 0, SEEK_CUR) : 0;
}

static void *drain(void *argument)
{
	const struct muted_stream *stream = argument;
	char text[PIPE_BUF];

	while (read(stream->reader, text, sizeof(text)) > 0)
		continue;
	return NULL;
}

static int open_terminal(int like, int *reader)
{
	struct winsize size;

	*reader = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (*reader < 0 || unlockpt(*reader) < 0)
		return -1;
	if (ioctl(like, TIOCGWINSZ, &size) == 0)
		ioctl(*reader, TIOCSWINSZ, &size);
	return open(ptsname(*reader), O_WRONLY | O_NOCTTY | O_CLOEXEC);
}

static int open_nameless_file(void)
{
	FILE *file = tmpfile();
	int fd = file ? fcntl(fileno(file), F_DUPFD_CLOEXEC, 0) : -1;

	if (file)
		fclose(file);
	return fd;
}

/* Return: a descriptor to write to, or -1. @reader is left alone unless it has to be drained. */
static int open_sink(int like, const struct stat *kind, int *reader)
{
	int ends[2];

	if (isatty(like))
		return open_terminal(like, reader);
	if (S_ISREG(kind->st_mode))
		return open_nameless_file();
	if (!S_ISFIFO(kind->st_mode) && !S_ISSOCK(kind->st_mode))
		return open("/dev/null", O_WRONLY | O_CLOEXEC);
	if (S_ISFIFO(kind->st_mode) ? pipe2(ends, O_CLOEXEC)
				    : socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -1;
	*reader = ends[0];
	return ends[1];
}

static bool mute(struct muted_stream *stream, int fd)
{
	struct stat kind;
	int sink;

	if (fstat(fd, &kind) < 0)
		return true;
	sink = open_sink(fd, &kind, &stream->reader);
	if (stream->reader >= 0 &&
	    (sink < 0 || !thread_start_quiet(&stream->drain, drain, stream))) {
		close(stream->reader);
		stream->reader = -1;
	} else if (sink >= 0 &&
		   (stream->saved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) >= 0) {
		dup2(sink, fd);
	}
	if (sink >= 0)
		close(sink);
	return stream->saved >= 0;
}

bool repeat_begin(struct muting *muting, off_t input)
{
	*muting = (struct muting){ { { -1, -1, 0 }, { -1, -1, 0 } } };
	if (input >= 0)
		lseek(STDIN_FILENO, input, SEEK_SET);
	if (mute(&muting->streams[0], STDOUT_FILENO) && mute(&muting->streams[1], STDERR_FILENO))
		return true;
	repeat_end(muting);
	return false;
}

void repeat_end(struct muting *muting)
{
	for (int i = 0; i < 2; i++) {
		struct muted_stream *stream = &muting->streams[i];

		if (stream->saved >= 0) {
			dup2(stream->saved, STDOUT_FILENO + i);
			close(stream->saved);
		}
		/* A process that the command left behind may keep the other end open for ever. */
		if (stream->reader >= 0) {
			pthread_cancel(stream->drain);
			pthread_join(stream->drain, NULL);
			close(stream->reader);
		}
	}
}
