/* Asynchronous signals. Their handlers are counted by stat, and are no part of a region. */
#include <execinfo.h>
#include <fenv.h>
#include <poll.h>
#include <semaphore.h>
#include <setjmp.h>
#include <sys/signalfd.h>

#include "scenario.h"

static volatile int seen;
static sigjmp_buf way_out;
static int ends[2];

static void note(int signal, siginfo_t *info, void *context)
{
	seen++;
}

static void work_in_handler(int signal, siginfo_t *info, void *context)
{
	work();
	seen++;
}

static void install_worker(void)
{
	handle(SIGALRM, work_in_handler, 0);
}

SCENARIO(handler_of_timer_does_work, .prepare = install_worker, .own = 1, .elsewhere = 1)
{
	sigset_t none;

	sigemptyset(&none);
	mask_signal(SIG_BLOCK, SIGALRM);
	set_timer(100, 0);
	CHECK(sigsuspend(&none) == -1 && errno == EINTR);
	CHECK_EQUAL(seen, 1);
	raise(SIGALRM); /* blocked again, once the handler has returned */
	CHECK_EQUAL(seen, 1);
	work();
}

SCENARIO(handler_runs_before_kill_returns, .prepare = install_worker, .own = 1, .elsewhere = 2)
{
	kill(getpid(), SIGALRM);
	CHECK_EQUAL(seen, 1);
	mask_signal(SIG_BLOCK, SIGALRM);
	raise(SIGALRM);
	mask_signal(SIG_UNBLOCK, SIGALRM);
	CHECK_EQUAL(seen, 2);
	work();
}

static void install_counter(void)
{
	handle(SIGALRM, note, 0);
}

SCENARIO(timer_at_5_khz_loses_no_work, .prepare = install_counter, .own = 30)
{
	set_timer(200, 200);
	for (int i = 0; i < 30 * 1000; i++)
		spin(UNIT / 2000);
	set_timer(0, 0);
	CHECK(seen > 0);
}

static volatile int in_spin;

static bool is_in_spin(uintptr_t pc)
{
	return pc >= (uintptr_t)spin && pc < (uintptr_t)spin_end;
}

static void look_at_context(int signal, siginfo_t *info, void *context)
{
	uintptr_t pc = CONTEXT_PC(context);
	void *frames[16];

	if (!is_in_spin(pc))
		return;
	CHECK_RANGE(CONTEXT_ARGUMENT(context), 0, UNIT / 2);
	CHECK_RANGE(backtrace(frames, 16), 5, 16);
	CHECK((uintptr_t)frames[2] == pc);
	in_spin++;
}

SCENARIO(handler_sees_native_addresses_and_backtraces, .kind = NO_REGION, .slack = ANY)
{
	void *frame;

	backtrace(&frame, 1); /* loads the unwinder */
	handle(SIGALRM, look_at_context, 0);
	set_timer(200, 200);
	for (int i = 0; i < 1000 && in_spin < 20; i++)
		work();
	set_timer(0, 0);
	CHECK(in_spin >= 20);
}

static void end_spin(int signal, siginfo_t *info, void *context)
{
	if (is_in_spin(CONTEXT_PC(context)))
		CONTEXT_ARGUMENT(context) = 1;
}

SCENARIO(handler_changes_a_register, .kind = NO_REGION, .slack = ANY)
{
	handle(SIGALRM, end_spin, 0);
	set_timer(200, 200);
	spin(INT64_MAX);
	set_timer(0, 0);
}

static void jump_out(int signal, siginfo_t *info, void *context)
{
	siglongjmp(way_out, 1);
}

static void install_jumper(void)
{
	handle(SIGALRM, jump_out, 0);
}

SCENARIO(siglongjmp_ends_endless_loops, .prepare = install_jumper, .own = 1, .slack = ANY,
	 .leaves = true)
{
	for (volatile int i = 0; i < 10; i++) {
		if (sigsetjmp(way_out, 1))
			continue;
		set_timer(500, 0);
		if (i % 2)
			jump_forever();
		for (;;)
			;
	}
	work();
}

SCENARIO(siglongjmp_leaves_a_system_call, .prepare = install_jumper, .own = 2, .leaves = true)
{
	work();
	if (!sigsetjmp(way_out, 1)) {
		set_timer(500, 0);
		pause();
	}
	work();
}

static void feed(int signal, siginfo_t *info, void *context)
{
	CHECK(write(ends[1], "x", 1) == 1);
}

static void install_feeder(void)
{
	CHECK(pipe(ends) == 0);
	handle(SIGALRM, feed, SA_RESTART);
}

/* Some signals come just before the read blocks. One that was put off would leave it blocked. */
SCENARIO(restarted_read_never_misses_a_signal, .prepare = install_feeder, .own = 1)
{
	char byte;

	for (int i = 0; i < 2000; i++) {
		set_timer(1 + i % 20, 0);
		spin(1 + i % 7 * 200);
		CHECK_EQUAL(read(ends[0], &byte, 1), 1);
	}
	spin(UNIT / 2 - 2000 * 500);
}

SCENARIO(system_calls_are_interrupted, .prepare = install_counter, .own = 1)
{
	struct timespec left;
	sigset_t none;
	char byte;

	CHECK(pipe(ends) == 0);
	set_timer(1000, 1000);
	CHECK(read(ends[0], &byte, 1) == -1 && errno == EINTR);
	CHECK(nanosleep(&(struct timespec){ .tv_sec = 100 }, &left) == -1 && errno == EINTR);
	CHECK_RANGE(left.tv_sec, 50, 100);
	mask_signal(SIG_BLOCK, SIGALRM);
	sigemptyset(&none);
	seen = 0;
	CHECK(ppoll(NULL, 0, NULL, &none) == -1 && errno == EINTR);
	CHECK(seen > 0);
	set_timer(0, 0);
	work();
}

static void record_value(int signal, siginfo_t *info, void *context)
{
	CHECK(info->si_code == SI_QUEUE && info->si_pid == getpid());
	CHECK_EQUAL(info->si_value.sival_int, seen++);
}

SCENARIO(queued_signals_come_in_order)
{
	handle(SIGRTMIN, record_value, 0);
	mask_signal(SIG_BLOCK, SIGRTMIN);
	for (int i = 0; i < 100; i++)
		CHECK(sigqueue(getpid(), SIGRTMIN, (union sigval){ .sival_int = i }) == 0);
	mask_signal(SIG_UNBLOCK, SIGRTMIN);
	CHECK_EQUAL(seen, 100);
}

SCENARIO(every_signal_can_be_handled)
{
	for (int number = 1; number <= SIGRTMAX; number++) {
		if (number == SIGKILL || number == SIGSTOP || (number > 31 && number < SIGRTMIN))
			continue;
		seen = 0;
		handle(number, note, 0);
		raise(number);
		CHECK_EQUAL(seen, 1);
	}
}

SCENARIO(blocked_signals_can_be_read)
{
	struct signalfd_siginfo record;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGSEGV);
	mask_signal(SIG_BLOCK, SIGSEGV);
	raise(SIGSEGV);
	CHECK_EQUAL(sigwaitinfo(&set, NULL), SIGSEGV);
	raise(SIGSEGV);
	CHECK(read(signalfd(-1, &set, 0), &record, sizeof(record)) > 0);
	CHECK_EQUAL(record.ssi_signo, SIGSEGV);
}

static bool is_blocked(int signal)
{
	sigset_t set;

	return sigprocmask(SIG_BLOCK, NULL, &set) == 0 && sigismember(&set, signal);
}

static void check_mask(int signal, siginfo_t *info, void *context)
{
	CHECK(is_blocked(SIGUSR1) && is_blocked(SIGUSR2) && !is_blocked(SIGTERM));
	CHECK(!sigismember(&((ucontext_t *)context)->uc_sigmask, SIGUSR1));
	sigaddset(&((ucontext_t *)context)->uc_sigmask, SIGHUP);
}

SCENARIO(actions_read_back_and_take_effect)
{
	struct sigaction action = { .sa_sigaction = check_mask,
				    .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND) };
	struct sigaction old;

	sigaddset(&action.sa_mask, SIGUSR2);
	CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && sigaction(SIGUSR1, NULL, &old) == 0);
	CHECK(old.sa_sigaction == check_mask && sigismember(&old.sa_mask, SIGUSR2));
	CHECK(!sigismember(&old.sa_mask, SIGTERM) && !(old.sa_flags & (SA_ONSTACK | SA_RESTART)));
	raise(SIGUSR1);
	CHECK(!is_blocked(SIGUSR1) && !is_blocked(SIGUSR2) && is_blocked(SIGHUP));
	CHECK(sigaction(SIGUSR1, NULL, &old) == 0 && old.sa_handler == SIG_DFL);
	CHECK(sigaction(SIGKILL, &action, NULL) == -1 && errno == EINVAL);
}

static void recurse(int signal, siginfo_t *info, void *context)
{
	if (++seen < 50)
		raise(signal);
	CHECK_EQUAL(seen, 50);
}

SCENARIO(handlers_nest, .own = 1)
{
	handle(SIGUSR1, recurse, SA_NODEFER);
	raise(SIGUSR1);
	work();
}

static void disturb_floating_point(int signal, siginfo_t *info, void *context)
{
	char text[64];

	fesetround(FE_DOWNWARD);
	snprintf(text, sizeof(text), "%f %Lf", seen / 3.0, seen / 7.0L);
	seen++;
}

SCENARIO(handlers_leave_floating_point_alone, .slack = ANY)
{
	double sum = 0;
	long rounds = 0;

	handle(SIGALRM, disturb_floating_point, 0);
	fesetround(FE_UPWARD);
	set_timer(200, 200);
	for (; seen < 50; rounds++)
		sum += 0.5;
	set_timer(0, 0);
	CHECK(sum == (double)rounds / 2 && fegetround() == FE_UPWARD);
}

static ucontext_t interrupted, other;

static void switch_away(int signal, siginfo_t *info, void *context)
{
	swapcontext(&interrupted, &other);
}

static void other_task(void)
{
	raise(SIGUSR2);
	setcontext(&interrupted);
}

/* Another signal comes and goes while the first handler's frame waits on its own stack. */
SCENARIO(handler_switches_stacks, .own = 1, .leaves = true)
{
	getcontext(&other);
	other.uc_stack = (stack_t){ .ss_sp = map(MIB, PROT_READ | PROT_WRITE), .ss_size = MIB };
	makecontext(&other, other_task, 0);
	handle(SIGUSR1, switch_away, 0);
	handle(SIGUSR2, note, 0);
	raise(SIGUSR1);
	CHECK_EQUAL(seen, 1);
	work();
}

SCENARIO(default_action_ends_the_process, .kind = NO_REGION, .own = 1, .status = 128 + SIGALRM)
{
	work();
	set_timer(100, 0);
	pause();
}

static void *do_nothing(void *unused)
{
	return unused;
}

SCENARIO(signals_reach_threads_as_they_start_and_end, .prepare = install_counter, .own = 1)
{
	set_timer(100, 100);
	for (int i = 0; i < 500; i++) {
		pthread_t thread = start_thread(do_nothing, NULL);

		mask_signal(SIG_BLOCK, SIGALRM);
		pthread_kill(thread, SIGALRM);
		join_thread(thread);
		mask_signal(SIG_UNBLOCK, SIGALRM);
	}
	set_timer(0, 0);
	work();
}

static sem_t ready;

static void clean_up(void *unused)
{
	seen++;
}

static void *await_cancellation(void *busy)
{
	pthread_cleanup_push(clean_up, NULL);
	work();
	if (busy)
		pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
	sem_post(&ready);
	if (busy)
		jump_forever();
	for (;;)
		pause();
	pthread_cleanup_pop(0);
}

static void cancel_thread(void *busy)
{
	sem_init(&ready, 0, 0);
	pthread_t thread = start_thread(await_cancellation, busy);

	sem_wait(&ready);
	usleep(5000);
	CHECK(setuid(getuid()) == 0); /* the C library signals every thread for this, too */
	CHECK(pthread_cancel(thread) == 0 && join_thread(thread) == PTHREAD_CANCELED);
	CHECK_EQUAL(seen, 1);
}

SCENARIO(cancel_a_blocked_thread, .threads = 1, .leaves = true)
{
	cancel_thread(NULL);
}

SCENARIO(cancel_a_busy_thread, .threads = 1, .slack = ANY, .leaves = true)
{
	cancel_thread("busy");
}
