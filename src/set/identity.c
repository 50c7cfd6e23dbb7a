/* Telling threads and processes apart without a system call. */
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "set/set.h"

static uint64_t last_number, plain_word;
uint64_t *identity_process_word = &plain_word;
__thread uint64_t identity_thread_word;

static void forget_process(void)
{
	*identity_process_word = 0;
}

/* The handler misses a bare clone or _Fork, and emulators ignore the advice, so both are used. */
static void watch_for_forks(void)
{
	void *page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);

	if (page != MAP_FAILED) {
		madvise(page, getpagesize(), MADV_WIPEONFORK);
		identity_process_word = page;
	}
	pthread_atfork(NULL, NULL, forget_process);
}

static uint64_t new_number(void)
{
	return __atomic_add_fetch(&last_number, 1, __ATOMIC_RELAXED);
}

uint64_t identity_process(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	uint64_t unset = 0;

	pthread_once(&once, watch_for_forks);
	if (!__atomic_load_n(identity_process_word, __ATOMIC_RELAXED))
		__atomic_compare_exchange_n(identity_process_word, &unset, new_number(), false,
					    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
	return __atomic_load_n(identity_process_word, __ATOMIC_RELAXED);
}

uint64_t identity_thread(void)
{
	if (!identity_thread_word)
		identity_thread_word = new_number();
	return identity_thread_word;
}
