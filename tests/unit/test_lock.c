/* The library's lock, across a fork. */
#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/lock.h"
#include "hardware/testing.h"

static sem_t taken;
static int changes;

static void *change_slowly(void *unused)
{
	library_lock();
	changes++;
	sem_post(&taken);
	usleep(50000);
	changes++;
	library_unlock();
	return NULL;
}

static void test_a_child_finds_the_lock_free_and_no_change_half_made(void **state)
{
	pthread_t thread;
	int status;

	assert_int_equal(sem_init(&taken, 0, 0), 0);
	assert_int_equal(pthread_create(&thread, NULL, change_slowly, NULL), 0);
	sem_wait(&taken);
	pid_t child = fork();

	if (child == 0) {
		alarm(30);
		library_lock();
		_exit(changes);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, W_EXITCODE(2, 0));
	assert_int_equal(pthread_join(thread, NULL), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_child_finds_the_lock_free_and_no_change_half_made),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
