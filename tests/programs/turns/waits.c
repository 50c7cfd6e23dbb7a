/* Waits between the command's own threads. Each case repeats exactly, and also passes natively. */
#include "turns.h"

#include <fcntl.h>
#include <net/if.h>
#include <netinet/in.h>
#include <poll.h>
#include <semaphore.h>
#include <spawn.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/uio.h>

#define BIG (3 << 20)

static volatile int flag, handled;
static int ends[2];
static char sent[BIG], received[BIG];

static void count_signal(int number)
{
	handled++;
}

static void *raise_flag(void *unused)
{
	work(1000000);
	flag = 1;
	return NULL;
}

CASE(repeats_spin_without_pause)
{
	pthread_t thread = start(raise_flag, NULL);

	while (!flag)
		;
	join(thread);
}

static int is_raised(void)
{
	return flag;
}

CASE(repeats_spin_through_pointer)
{
	int (*volatile test)(void) = is_raised;
	pthread_t thread = start(raise_flag, NULL);

	while (!test())
		;
	join(thread);
}

CASE(repeats_spin_with_pause)
{
	pthread_t thread = start(raise_flag, NULL);
	long spins = 0;

	for (; !flag; spins++)
		relax();
	join(thread);
	printf("%ld\n", spins);
}

static void fill(void)
{
	for (size_t i = 0; i < BIG; i += 1021)
		sent[i] = (char)(i >> 7);
}

static void *send_big(void *unused)
{
	struct iovec pieces[] = { { sent, 70001 }, { sent, 0 }, { sent + 70001, BIG - 70001 } };

	CHECK(writev(ends[1], pieces, 3) == BIG);
	close(ends[1]);
	return NULL;
}

CASE(repeats_write_larger_than_pipe)
{
	size_t size = 0, reads = 0;

	fill();
	CHECK(pipe(ends) == 0);
	pthread_t thread = start(send_big, NULL);

	for (ssize_t got; (got = read(ends[0], received + size, BIG - size + !(BIG - size))) > 0;
	     reads++)
		size += got;
	join(thread);
	CHECK(size == BIG && memcmp(sent, received, BIG) == 0);
	CHECK(!(fcntl(ends[0], F_GETFL) & O_NONBLOCK));
	printf("%zu\n", reads);
}

CASE(repeats_receive_all)
{
	fill();
	CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
	pthread_t thread = start(send_big, NULL);

	CHECK(recv(ends[0], received, BIG, MSG_WAITALL) == BIG);
	join(thread);
	CHECK(memcmp(sent, received, BIG) == 0);
}

static bool has_loopback(void)
{
	struct ifreq device = { .ifr_name = "lo" };

	return ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCGIFFLAGS, &device) == 0 &&
	       device.ifr_flags & IFF_UP;
}

CASE(repeats_server_and_client)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr = { htonl(INADDR_LOOPBACK) } };
	socklen_t size = sizeof(address);
	int listener = socket(AF_INET, SOCK_STREAM, 0), peer;
	char byte = 0;

	SKIP_UNLESS(has_loopback());
	CHECK(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 1) == 0);
	CHECK(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
	pid_t child = fork();

	if (!child) {
		peer = socket(AF_INET, SOCK_STREAM, 0);
		CHECK(connect(peer, (struct sockaddr *)&address, size) == 0);
		while (byte < 50)
			CHECK(write(peer, &byte, 1) == 1 && read(peer, &byte, 1) == 1);
		_exit(0);
	}
	CHECK((peer = accept(listener, NULL, NULL)) >= 0);
	while (read(peer, &byte, 1) == 1)
		CHECK(write(peer, &(char){ (char)(byte + 1) }, 1) == 1);
	CHECK(byte == 49 && reap(child) == 0);
}

static void *write_late(void *unused)
{
	for (int i = 0; i < 3; i++) {
		usleep(3000);
		CHECK(write(ends[1], "x", 1) == 1);
	}
	return NULL;
}

CASE(repeats_timeouts_that_do_not_fire)
{
	struct epoll_event event = { .events = EPOLLIN };
	struct timeval limit = { 100, 0 };
	int epoll = epoll_create1(0);
	fd_set set;

	CHECK(pipe(ends) == 0 && epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &event) == 0);
	pthread_t thread = start(write_late, NULL);

	CHECK(poll(&(struct pollfd){ ends[0], POLLIN, 0 }, 1, 100000) == 1);
	CHECK(read(ends[0], received, 1) == 1);
	CHECK(epoll_wait(epoll, &event, 1, 100000) == 1 && read(ends[0], received, 1) == 1);
	FD_ZERO(&set);
	FD_SET(ends[0], &set);
	CHECK(select(ends[0] + 1, &set, NULL, NULL, &limit) == 1 && FD_ISSET(ends[0], &set));
	CHECK(limit.tv_sec > 50);
	join(thread);
	printf("%ld\n", (long)limit.tv_usec);
}

CASE(repeats_timeouts_that_fire)
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	pthread_cond_t never = PTHREAD_COND_INITIALIZER;
	struct timeval limit = { 0, 10000 };
	int64_t began = now();
	struct timespec deadline = time_of(began + 10 * MILLISECOND);
	sigset_t none;

	pthread_mutex_lock(&mutex);
	CHECK(pthread_cond_clockwait(&never, &mutex, CLOCK_MONOTONIC, &deadline) == ETIMEDOUT);
	CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
	CHECK(poll(&(struct pollfd){ ends[0], POLLIN, 0 }, 1, 10) == 0);
	CHECK(select(0, NULL, NULL, NULL, &limit) == 0 && limit.tv_usec == 0);
	sigemptyset(&none);
	CHECK(sigtimedwait(&none, NULL, &(struct timespec){ 0, 10 * MILLISECOND }) < 0);
	CHECK(errno == EAGAIN && now() - began >= 40 * MILLISECOND);
	printf("%ld\n", (long)(now() - began));
}

CASE(repeats_alarm_ends_a_loop)
{
	long rounds = 0;

	handle(SIGALRM, count_signal, 0);
	CHECK(setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 500 }, { 0, 500 } }, NULL) == 0);
	while (handled < 4)
		rounds++;
	printf("%ld\n", rounds);
}

CASE(repeats_timer_on_cpu_time)
{
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1 };
	int64_t began = now_on(CLOCK_PROCESS_CPUTIME_ID);
	timer_t timer;

	handle(SIGUSR1, count_signal, 0);
	CHECK(timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0);
	CHECK(timer_settime(timer, 0, &(struct itimerspec){ .it_value = time_of(MILLISECOND) },
			    NULL) == 0);
	while (!handled)
		;
	CHECK(now_on(CLOCK_PROCESS_CPUTIME_ID) - began >= MILLISECOND);
}

CASE(repeats_timer_descriptor)
{
	int timer = timerfd_create(CLOCK_MONOTONIC, 0);
	int64_t began = now();
	struct itimerspec setting = { time_of(2 * MILLISECOND), time_of(began + 5 * MILLISECOND) };
	uint64_t expiries = 0, more;

	CHECK(timerfd_settime(timer, TFD_TIMER_ABSTIME, &setting, NULL) == 0);
	for (; expiries < 4; expiries += more)
		CHECK(read(timer, &more, sizeof(more)) == sizeof(more));
	CHECK(now() - began >= 11 * MILLISECOND);
	CHECK(timerfd_gettime(timer, &setting) == 0 &&
	      setting.it_interval.tv_nsec == 2 * MILLISECOND);
}

static void *interrupt(void *target)
{
	for (; !flag; usleep(2000))
		pthread_kill(*(pthread_t *)target, SIGUSR1);
	return NULL;
}

static void write_at_third(int number)
{
	if (++handled == 3)
		CHECK(write(ends[1], "x", 1) == 1);
}

CASE(repeats_signal_interrupts_or_restarts)
{
	pthread_t self = pthread_self(), thread;
	struct timespec left;

	CHECK(pipe(ends) == 0);
	handle(SIGUSR1, write_at_third, SA_RESTART);
	thread = start(interrupt, &self);
	CHECK(read(ends[0], received, 1) == 1 && handled >= 3);
	CHECK(nanosleep(&(struct timespec){ 100, 0 }, &left) < 0 && errno == EINTR);
	CHECK(left.tv_sec > 50);
	handle(SIGUSR1, count_signal, 0);
	CHECK(read(ends[0], received, 1) < 0 && errno == EINTR);
	flag = 1;
	join(thread);
}

CASE(repeats_suspend_with_a_mask)
{
	sigset_t blocked, none;

	sigemptyset(&none);
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGCHLD);
	handle(SIGCHLD, count_signal, 0);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	for (int round = 1; round <= 2; round++) {
		pid_t child = fork();

		if (!child)
			_exit(0);
		CHECK((round == 1 ? sigsuspend(&none) : ppoll(NULL, 0, NULL, &none)) < 0);
		CHECK(errno == EINTR && handled == round && reap(child) == 0);
		sigprocmask(SIG_BLOCK, NULL, &blocked);
		CHECK(sigismember(&blocked, SIGCHLD));
	}
}

CASE(repeats_kill_of_a_busy_child)
{
	for (int number = SIGKILL; number <= SIGTERM; number += SIGTERM - SIGKILL) {
		pid_t child = fork();

		if (!child)
			for (;;)
				work(1000);
		usleep(1000);
		kill(child, number);
		CHECK(WTERMSIG(reap(child)) == number);
	}
}

CASE(repeats_crash_of_a_threaded_child)
{
	pid_t child = fork();

	if (!child) {
		start(raise_flag, NULL);
		raise(SIGKILL);
	}
	CHECK(WTERMSIG(reap(child)) == SIGKILL);
}

/* The child has the semaphore at another address. */
CASE(repeats_semaphore_between_processes)
{
	int file = memfd_create("semaphore", 0);

	CHECK(ftruncate(file, 4096) == 0);
	sem_t *pair = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

	CHECK(sem_init(&pair[0], 1, 0) == 0 && sem_init(&pair[1], 1, 0) == 0);
	pid_t child = fork();

	if (!child)
		pair = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	for (int i = 0; i < 20; i++)
		CHECK(sem_post(&pair[!child]) == 0 && sem_wait(&pair[!!child]) == 0);
	if (!child)
		_exit(0);
	CHECK(reap(child) == 0);
}

static void *lock_and_end(void *mutex)
{
	CHECK(pthread_mutex_lock(mutex) == 0);
	flag = 1;
	usleep(2000);
	return NULL;
}

CASE(repeats_mutex_whose_owner_ends)
{
	for (int inherits = 0; inherits < 2; inherits++) {
		pthread_mutexattr_t kind;
		pthread_mutex_t mutex;

		pthread_mutexattr_init(&kind);
		pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
		pthread_mutexattr_setprotocol(&kind,
					      inherits ? PTHREAD_PRIO_INHERIT : PTHREAD_PRIO_NONE);
		SKIP_UNLESS(pthread_mutex_init(&mutex, &kind) == 0);
		flag = 0;
		pthread_t thread = start(lock_and_end, &mutex);

		while (!flag)
			sched_yield();
		CHECK(pthread_mutex_lock(&mutex) == EOWNERDEAD);
		CHECK(pthread_mutex_consistent(&mutex) == 0 && pthread_mutex_unlock(&mutex) == 0);
		join(thread);
	}
}

static void *exec_self(void *unused)
{
	execl("/proc/self/exe", "turns", "repeats_spin_without_pause", NULL);
	abort();
}

CASE(repeats_exec_by_a_second_thread)
{
	start(exec_self, NULL);
	for (;;)
		pause();
}

CASE(repeats_spawn)
{
	char *argv[] = { "turns", "repeats_spin_without_pause", NULL };
	pid_t child;

	CHECK(posix_spawn(&child, "/absent", NULL, NULL, argv, environ) == ENOENT);
	CHECK(posix_spawn(&child, "/proc/self/exe", NULL, NULL, argv, environ) == 0);
	work(300000);
	CHECK(reap(child) == 0);
}

static void *sleep_for_ever(void *unused)
{
	while (!flag)
		sleep(1000);
	return NULL;
}

CASE(repeats_cancel)
{
	pthread_t thread = start(sleep_for_ever, NULL);

	usleep(1000);
	CHECK(pthread_cancel(thread) == 0);
	join(thread);
}
