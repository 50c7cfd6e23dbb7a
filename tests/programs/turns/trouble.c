/* What the scheduler does not foresee. These cases need only finish. */
#include "turns.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sem.h>
#include <sys/stat.h>

static int semaphores;

static void *take_semaphore(void *unused)
{
	CHECK(semop(semaphores, &(struct sembuf){ 0, -1, 0 }, 1) == 0);
	return NULL;
}

CASE(finishes_after_an_unforeseen_call)
{
	CHECK((semaphores = semget(IPC_PRIVATE, 1, 0600)) >= 0);
	pthread_t thread = start(take_semaphore, NULL);

	usleep(1000);
	CHECK(semop(semaphores, &(struct sembuf){ 0, 1, 0 }, 1) == 0);
	join(thread);
	semctl(semaphores, 0, IPC_RMID);
}

static void ignore(int number)
{
}

CASE(finishes_when_an_alarm_ends_an_unforeseen_call)
{
	CHECK((semaphores = semget(IPC_PRIVATE, 1, 0600)) >= 0);
	handle(SIGALRM, ignore, 0);
	ualarm(5000, 5000);
	CHECK(semop(semaphores, &(struct sembuf){ 0, -1, 0 }, 1) < 0 && errno == EINTR);
	semctl(semaphores, 0, IPC_RMID);
}

CASE(finishes_with_a_stopped_child)
{
	volatile long *rounds =
		mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t child = fork();
	int status;

	if (!child)
		for (;;)
			++*rounds;
	kill(child, SIGSTOP);
	CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
	long before = *rounds;

	kill(child, SIGCONT);
	while (*rounds == before)
		usleep(1000);
	kill(child, SIGKILL);
	CHECK(WTERMSIG(reap(child)) == SIGKILL);
}

static void *end_later(void *unused)
{
	usleep(2000);
	return NULL;
}

CASE(finishes_after_its_main_thread)
{
	start(end_later, NULL);
	pthread_exit(NULL);
}

/* Its child goes on after the command, with a thread, a timer and a sleep under way. */
CASE(outlives)
{
	if (fork()) {
		usleep(5000);
		return;
	}
	int64_t began = now();

	handle(SIGALRM, ignore, 0);
	ualarm(900000, 0);
	join(start(end_later, NULL));
	CHECK(usleep(800000) == 0 && now() - began >= 800 * MILLISECOND);
	pause();
	join(start(end_later, NULL));
	CHECK(close(creat(case_argument, 0600)) == 0);
}
