/* Reading, writing and connecting, on pipes, sockets and devices. */
#include "translator/turns/turn.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <termios.h>

#define NONE (-1)
#define DEV_TTY 0x500

enum data {
	DATA_NONE, /* or a short count is a whole answer */
	DATA_BUFFER,
	DATA_VECTOR,
	DATA_MESSAGE,
};

/* Which arguments are the descriptors that it reads and writes, and the MSG_ flags. */
static const struct stream_call {
	int number;
	int8_t input, output, flags;
	enum data data;
} stream_calls[] = {
	{ SYS_read, 0, NONE, NONE, DATA_NONE },	   { SYS_write, NONE, 0, NONE, DATA_BUFFER },
	{ SYS_readv, 0, NONE, NONE, DATA_NONE },   { SYS_writev, NONE, 0, NONE, DATA_VECTOR },
	{ SYS_recvfrom, 0, NONE, 3, DATA_BUFFER }, { SYS_sendto, NONE, 0, 3, DATA_BUFFER },
	{ SYS_recvmsg, 0, NONE, 2, DATA_MESSAGE }, { SYS_sendmsg, NONE, 0, 2, DATA_MESSAGE },
	{ SYS_accept, 0, NONE, NONE, DATA_NONE },  { SYS_accept4, 0, NONE, NONE, DATA_NONE },
	{ SYS_connect, NONE, 0, NONE, DATA_NONE }, { SYS_sendfile, 1, 0, NONE, DATA_NONE },
	{ SYS_splice, 0, 2, NONE, DATA_NONE },	   { SYS_tee, 0, 1, NONE, DATA_NONE },
};

struct end {
	int fd; /* NONE unless the call may block on it */
	int flags;
	bool socket;
	bool outside; /* others use the same open file, so its flags must not be touched */
};

struct stream_transfer {
	const struct stream_call *call;
	struct end input, output;
	int flags;  /* MSG_ */
	bool whole; /* a blocking call goes on until all the data is through */
	size_t done;
};

static bool is_inherited(const struct stat *status)
{
	for (size_t i = 0; i < schedule->inherited_count; i++)
		if (schedule->inherited[i].device == status->st_dev &&
		    schedule->inherited[i].inode == status->st_ino)
			return true;
	return false;
}

void turns_note_input(const struct stat *status)
{
	if (schedule && !S_ISREG(status->st_mode) &&
	    (is_inherited(status) || status->st_rdev == DEV_TTY ||
	     (S_ISSOCK(status->st_mode) && !(schedule->has_bound && schedule->has_connected))))
		ledger_note_unfixed(run_ledger, STEADY_SAW_OUTSIDE);
}

long call_socket(struct thread *thread)
{
	long number = context_syscall(&thread->context);

	schedule->has_bound |= number == SYS_bind || number == SYS_socketpair;
	schedule->has_connected |= number != SYS_bind;
	return number == SYS_connect ? call_stream(thread) : ASK_KERNEL;
}

/* Such a terminal ends a read by itself, without ever being ready. */
static bool reads_without_input(int fd)
{
	struct termios settings;

	return sys(SYS_ioctl, fd, TCGETS, &settings) == 0 && !(settings.c_lflag & ICANON) &&
	       !settings.c_cc[VMIN];
}

static struct end describe(const struct thread *thread, int index, bool input)
{
	int fd = index == NONE ? NONE : (int)argument(thread, index);
	struct stat status;

	if (fd < 0 || sys(SYS_fstat, fd, &status) || S_ISREG(status.st_mode) ||
	    S_ISDIR(status.st_mode) || S_ISBLK(status.st_mode) ||
	    (S_ISCHR(status.st_mode) && (status.st_rdev >> 8 == 1 /* as /dev/null is */ ||
					 (input && reads_without_input(fd)))))
		return (struct end){ .fd = NONE };
	long flags = sys(SYS_fcntl, fd, F_GETFL);

	if (input && context_syscall(&thread->context) != SYS_accept &&
	    context_syscall(&thread->context) != SYS_accept4)
		turns_note_input(&status);
	if (flags < 0 || flags & O_NONBLOCK || (flags & O_ACCMODE) == (input ? O_WRONLY : O_RDONLY))
		return (struct end){ .fd = NONE };
	return (struct end){ fd, (int)flags, S_ISSOCK(status.st_mode),
			     is_inherited(&status) || schedule->any_left };
}

static void set_blocking(const struct stream_transfer *transfer, bool blocking)
{
	const struct end *ends[] = { &transfer->input, &transfer->output };

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		if (ends[i]->fd != NONE)
			sys(SYS_fcntl, ends[i]->fd, F_SETFL,
			    ends[i]->flags | (blocking ? 0 : O_NONBLOCK));
}

/* Return: the first piece of the data after what is done; the kernel has checked the list. */
static struct iovec next_piece(const struct thread *thread, const struct stream_transfer *transfer)
{
	struct iovec buffer = { (void *)argument(thread, 1), argument(thread, 2) };
	const struct iovec *pieces = &buffer;
	size_t count = 1, skip = transfer->done;

	if (transfer->call->data == DATA_VECTOR) {
		pieces = buffer.iov_base;
		count = (unsigned)buffer.iov_len;
	} else if (transfer->call->data == DATA_MESSAGE) {
		pieces = ((const struct msghdr *)buffer.iov_base)->msg_iov;
		count = ((const struct msghdr *)buffer.iov_base)->msg_iovlen;
	}
	for (; count; skip -= pieces++->iov_len, count--)
		if (skip < pieces->iov_len)
			return (struct iovec){ (char *)pieces->iov_base + skip,
					       pieces->iov_len - skip };
	return (struct iovec){ 0 };
}

static long move_some(struct thread *thread, const struct stream_transfer *transfer)
{
	if (!transfer->done)
		return syscall_make(&thread->context);
	struct iovec piece = next_piece(thread, transfer);
	long number = transfer->call->flags == NONE   ? SYS_write
		      : transfer->call->input == NONE ? SYS_sendto
						      : SYS_recvfrom;

	return sys(number, argument(thread, 0), piece.iov_base, piece.iov_len, transfer->flags);
}

/* The usual calls can be told not to block, which saves two more. Return: -EOPNOTSUPP if not. */
static long move_at_once(struct thread *thread, const struct stream_transfer *transfer)
{
	const struct stream_call *call = transfer->call;
	struct iovec buffer = { (void *)argument(thread, 1), argument(thread, 2) };

	if (call->flags != NONE)
		return call_with(thread, call->flags, transfer->flags | MSG_DONTWAIT);
	if ((call->number != SYS_read && call->number != SYS_write) || !buffer.iov_len)
		return -EOPNOTSUPP;
	long result = sys(call->number == SYS_read ? SYS_preadv2 : SYS_pwritev2,
			  argument(thread, 0), &buffer, 1, -1, -1, RWF_NOWAIT);

	return result == -ENOSYS || result == -EPERM ? -EOPNOTSUPP : result;
}

/* No other task runs meanwhile, so none can see that the descriptor does not block. */
static long attempt_transfer(struct thread *thread, struct wait *wait)
{
	struct stream_transfer *transfer = wait->call;

	if (!thread->run.task)
		return WOULD_BLOCK;
	long result = transfer->done ? -EOPNOTSUPP : move_at_once(thread, transfer);

	if (result > 0 && transfer->whole) {
		transfer->done = result;
		schedule->events |= EVENT_CALL;
		if (!next_piece(thread, transfer).iov_len)
			return result;
	} else if (result != -EOPNOTSUPP) {
		return result == -EAGAIN ? WOULD_BLOCK : result;
	}
	set_blocking(transfer, false);
	while ((result = move_some(thread, transfer)) > 0 && transfer->whole) {
		transfer->done += result;
		schedule->events |= EVENT_CALL;
		if (!next_piece(thread, transfer).iov_len)
			break;
	}
	set_blocking(transfer, true);
	return result == -EAGAIN || result == -EINPROGRESS || result == -EALREADY ? WOULD_BLOCK
										  : result;
}

static long attempt_ready(struct thread *thread, struct wait *wait)
{
	const struct stream_transfer *transfer = wait->call;
	struct pollfd input = { transfer->input.fd, POLLIN, 0 };

	return sys(SYS_ppoll, &input, 1, &(struct timespec){ 0 }, NULL) ? ASK_KERNEL : WOULD_BLOCK;
}

static int socket_option(int fd, int name, void *value, socklen_t size)
{
	return (int)sys(SYS_getsockopt, fd, SOL_SOCKET, name, value, &size);
}

/* Return: the socket's own limit on a wait, as a deadline. */
static uint64_t socket_deadline(struct thread *thread, const struct end *end, int name)
{
	struct timeval limit = { 0 };

	if (end->socket)
		socket_option(end->fd, name, &limit, sizeof(limit));
	if (!limit.tv_sec && !limit.tv_usec)
		return NEVER;
	return time_after(turn_account(thread),
			  ns_of((struct timespec){ limit.tv_sec, limit.tv_usec * 1000 }));
}

static bool moves_whole(const struct stream_transfer *transfer)
{
	int type = 0;

	if (transfer->call->data == DATA_NONE || transfer->call->output != NONE)
		return transfer->call->data != DATA_NONE;
	return (transfer->flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL &&
	       socket_option(transfer->input.fd, SO_TYPE, &type, sizeof(type)) == 0 &&
	       type == SOCK_STREAM;
}

/* A process that is released in the middle of a long write must still finish it. */
static long finish_released(struct thread *thread, struct stream_transfer *transfer)
{
	long moved;

	while (next_piece(thread, transfer).iov_len && (moved = move_some(thread, transfer)) > 0)
		transfer->done += moved;
	return (long)transfer->done;
}

static long transfer_or_wait(struct thread *thread, struct stream_transfer *transfer)
{
	bool outside = transfer->input.outside || transfer->output.outside;
	bool connects = transfer->call->number == SYS_connect;
	struct wait wait = { outside ? attempt_ready : attempt_transfer, transfer,
			     .events = EVENT_CALL | EVENT_LOOK,
			     .timed_out = connects ? -EINPROGRESS : -EAGAIN };

	/* The reader does not need a turn, and waiting for it here keeps its pace out of the order.
	 */
	thread->run.task->writes_outside = transfer->output.outside && !schedule->any_left;
	if (outside && (transfer->input.fd == NONE ||
			(transfer->call->number == SYS_read && !argument(thread, 2))))
		return ASK_KERNEL;
	wait.deadline = smaller(socket_deadline(thread, &transfer->input, SO_RCVTIMEO),
				socket_deadline(thread, &transfer->output, SO_SNDTIMEO));
	wait.restarts = wait.deadline == NEVER;
	transfer->whole = moves_whole(transfer);
	long result = wait_for(thread, &wait);

	if (transfer->done && !thread->run.task)
		return finish_released(thread, transfer);
	return transfer->done ? (long)transfer->done : result;
}

long call_stream(struct thread *thread)
{
	const struct stream_call *call = stream_calls;

	if (turn_is_alone())
		return ASK_KERNEL;
	while (call->number != context_syscall(&thread->context))
		call++;
	struct stream_transfer transfer = {
		call, .flags = call->flags == NONE ? 0 : (int)argument(thread, call->flags)
	};

	if (transfer.flags & (MSG_DONTWAIT | MSG_ERRQUEUE | MSG_OOB) ||
	    ((call->number == SYS_splice || call->number == SYS_tee) &&
	     argument(thread, call->number == SYS_tee ? 3 : 5) & SPLICE_F_NONBLOCK))
		return ASK_KERNEL;
	transfer.input = describe(thread, call->input, true);
	transfer.output = describe(thread, call->output, false);
	if (transfer.input.fd == NONE && transfer.output.fd == NONE)
		return ASK_KERNEL;
	return transfer_or_wait(thread, &transfer);
}
