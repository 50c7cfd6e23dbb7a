/* The checked forms of common calls, which scenario.h declares. */
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "scenario.h"

void work(void)
{
	spin(UNIT / 2);
}

void *work_in_thread(void *result)
{
	work();
	return result;
}

pthread_t start_thread(void *(*function)(void *), void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, MIB / 4);
	CHECK_EQUAL(pthread_create(&thread, &attributes, function, argument), 0);
	return thread;
}

void *join_thread(pthread_t thread)
{
	void *result;

	CHECK_EQUAL(pthread_join(thread, &result), 0);
	return result;
}

pid_t start_child(void (*function)(void))
{
	pid_t child = fork();

	CHECK(child >= 0);
	if (child == 0) {
		function();
		_exit(0);
	}
	return child;
}

int wait_for(pid_t child)
{
	int status;

	CHECK(child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, __WALL)) == child);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void handle(int signal, signal_handler *handler, int flags)
{
	struct sigaction action = { .sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags };

	CHECK(sigaction(signal, &action, NULL) == 0);
}

void mask_signal(int how, int signal)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, signal);
	CHECK(pthread_sigmask(how, &set, NULL) == 0);
}

void set_timer(long first, long interval)
{
	struct itimerval timer = { .it_value.tv_usec = first, .it_interval.tv_usec = interval };

	CHECK(setitimer(ITIMER_REAL, &timer, NULL) == 0);
}

void *map(size_t size, int access)
{
	void *memory = mmap(NULL, size, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(memory != MAP_FAILED);
	return memory;
}

long memory_use(const char *name)
{
	char text[8192] = "";
	int fd = open("/proc/self/status", O_RDONLY);

	CHECK(read(fd, text, sizeof(text) - 1) > 0 && close(fd) == 0);
	const char *line = strstr(text, name);
	CHECK(line);
	return strtol(line + strlen(name) + 1, NULL, 10) * 1024;
}

void write_file(const char *path, const void *bytes, size_t size, int mode)
{
	unlink(path);
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);

	CHECK(write(fd, bytes, size) == (ssize_t)size && fchmod(fd, mode) == 0 && close(fd) == 0);
}

void copy_file(const char *from, const char *to, int mode)
{
	int fd = open(from, O_RDONLY);
	size_t size = lseek(fd, 0, SEEK_END);

	write_file(to, mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0), size, mode);
	close(fd);
}

const char *sibling(const char *name)
{
	static char path[PATH_MAX];
	int directory = (int)(strrchr(program_path, '/') - program_path);

	snprintf(path, sizeof(path), "%.*s/%s", directory, program_path, name);
	return path;
}

struct steady_set *open_instructions(bool threads)
{
	struct steady_options options = { .size = sizeof(options),
					  .source = STEADY_SOURCE_TRANSLATOR,
					  .threads = threads };
	struct steady_set *set = steady_open("instructions", &options, NULL);

	CHECK(set);
	return set;
}

uint64_t instructions(struct steady_set *set)
{
	struct steady_reading reading;

	CHECK(steady_read(set, "instructions", &reading) == 0);
	if (reading.status != STEADY_COUNTED)
		FAIL("%s: %s: %s", steady_status_name(reading.status), reading.cause,
		     reading.detail);
	return reading.value;
}

void check_units(struct steady_set *set, int units, int slack, bool may_be_partial)
{
	long most = (units + slack + 1L) * UNIT - 1;
	struct steady_reading reading;

	CHECK(steady_read(set, "instructions", &reading) == 0);
	if (may_be_partial && reading.status >= STEADY_PARTIAL)
		CHECK_RANGE(reading.value, 0, most);
	else
		CHECK_RANGE(instructions(set), units * UNIT, most);
}
