/* Keeping the CPUs out of deep idle states for as long as a descriptor is open. */
#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <steadycount/cores.h>
#include <string.h>
#include <unistd.h>

#define DEVICE "/dev/cpu_dma_latency"

static int refuse(int code, struct steady_error *error)
{
	error_set(error, code, "latency-unavailable", "cannot hold a latency: " DEVICE ": %s",
		  strerror(code));
	error_set_remedy(error, "%s",
			 code == ENOENT ? "run on the host, or pass the device into the container"
					: "run as root, or get write access to " DEVICE);
	return -code;
}

int steady_latency_hold(uint32_t microseconds, struct steady_error *error)
{
	if (microseconds > INT32_MAX)
		return error_set(error, EINVAL, "bad-options",
				 "a latency is at most %d microseconds", INT32_MAX);

	int fd = open(DEVICE, O_WRONLY | O_CLOEXEC);

	if (fd < 0)
		return refuse(errno, error);
	/* The kernel takes exactly four bytes as a number, and any other size as hex text. */
	if (write(fd, &microseconds, sizeof(microseconds)) < 0) {
		int code = errno;

		close(fd);
		return refuse(code, error);
	}
	return fd;
}

void steady_latency_release(int handle)
{
	if (handle >= 0)
		close(handle);
}
