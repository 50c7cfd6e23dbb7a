/* Sets that count a command, a process or another thread, on the real kernel's software events. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "unit/accounts.h"

#define COMMAND(...) OPTIONS(.scope = STEADY_SCOPE_COMMAND, __VA_ARGS__)
#define PROCESS(...) OPTIONS(.scope = STEADY_SCOPE_PROCESS, __VA_ARGS__)
#define WORKERS 4
/* Its reads fault in kernel mode, once for each page unless the pages are huge. */
#define FILL_16_MIB "dd if=/dev/zero of=/dev/null bs=16M count=1 2>/dev/null"
#define FILL_PAGES ((16 << 20) / getpagesize())

static int run_script(struct steady_set *set, const char *script)
{
	char *argv[] = { "sh", "-c", (char *)script, NULL };
	struct steady_error error;
	int status;

	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	if (steady_spawn(set, argv, NULL, NULL, &error))
		fail_msg("%s", error.message);
	assert_int_equal(steady_wait(set, &status), 0);
	return status;
}

static void assert_short(struct steady_set *set, const char *cause)
{
	struct steady_reading reading;

	steady_read_at(set, 0, &reading);
	assert_in_range(reading.status, STEADY_PARTIAL, STEADY_MISSING);
	assert_string_equal(reading.cause, cause);
}

static void test_a_command_counts_with_its_children(void **state)
{
	int before = open_descriptors();
	struct steady_set *set = must_open("page-faults,cs,task-clock,wall-time", COMMAND());

	assert_int_equal(steady_start(set), -EINVAL);
	for (int round = 0; round < 2; round++) {
		assert_int_equal(WEXITSTATUS(run_script(set, FILL_16_MIB "; sleep 0.02; exit 3")),
				 3);
		assert_faults(must_count(set, 0), FILL_PAGES);
		assert_true(must_count(set, 1) >= 2);
		assert_in_range(must_count(set, 2), 100000, must_count(set, 3));
		assert_true(must_count(set, 3) >= 20 * MILLISECOND);
		assert_true(steady_target_ended(set));
	}
	steady_close(set);
	assert_int_equal(open_descriptors(), before);
}

static void test_a_dedicated_process_counts_orphans_and_may_ignore_sigchld(void **state)
{
	struct steady_set *set = must_open("page-faults", COMMAND(.dedicated = true));

	signal(SIGCHLD, SIG_IGN);
	assert_int_equal(
		WEXITSTATUS(run_script(set, "orphan=$(" FILL_16_MIB " & echo $!); "
					    "while grep -qs '^State:.[^Z]' /proc/$orphan/status; "
					    "do sleep 0.01; done; exit 4")),
		4);
	assert_true(must_read(set, 0, STEADY_COUNTED).value >= (uint64_t)FILL_PAGES);
	steady_close(set);
}

static void test_children_that_nobody_waits_for_are_counted_or_missed_openly(void **state)
{
	static const char script[] =
		"exec perl -e '$SIG{CHLD} = q(IGNORE); fork or exec q(" FILL_16_MIB "); wait'";
	struct steady_set *set = must_open("page-faults,cs", COMMAND(.dedicated = true));

	assert_int_equal(run_script(set, script), 0);
	if (kernel_mode_is_allowed()) {
		assert_true(must_count(set, 0) >= (uint64_t)FILL_PAGES);
	} else {
		assert_string_equal(must_read(set, 0, STEADY_PARTIAL).cause, "unseen-tasks");
		assert_string_equal(must_read(set, 1, STEADY_PARTIAL).cause, "unseen-tasks");
	}
	steady_close(set);
}

static void test_children_that_a_descendant_loses_make_every_account_partial(void **state)
{
	static const char script[] =
		"perl -e '$SIG{CHLD} = q(IGNORE); fork or $_ = q(x) x ($$ + 16e6), exit; wait'; :";
	struct steady_set *set;

	if (!perf_is_allowed())
		skip();
	set = must_open("user-time,cs", COMMAND(.dedicated = true));
	assert_int_equal(run_script(set, script), 0);
	assert_short(set, "unseen-tasks");
	must_read(set, 1, kernel_mode_is_allowed() ? STEADY_COUNTED : STEADY_PARTIAL);
	run_script(set, "perl -e 'fork or $_ = q(x) x ($$ + 16e6), exit; wait'; :");
	must_read(set, 0, STEADY_COUNTED);
	steady_close(set);
}

static void test_what_a_child_did_during_a_pause_is_in_no_lower_bound(void **state)
{
	/* The inner shell says when its work is done, and ends when it is told to. */
	char *argv[] = { "sh", "-c",
			 "sh -c 'read -r go <&9; " FILL_16_MIB "; echo >&9; read -r go <&9'; :",
			 NULL };
	struct steady_reading reading;
	struct steady_set *set;
	int ends[2];
	char done;

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
	if (ends[1] >= 9 || fcntl(ends[1], F_DUPFD, 9) != 9)
		skip();
	set = must_open("page-faults", COMMAND());
	assert_int_equal(steady_spawn(set, argv, NULL, NULL, NULL), 0);
	steady_pause(set);
	assert_true(write(ends[0], "\n", 1) == 1 && read(ends[0], &done, 1) == 1);
	steady_resume(set);
	assert_int_equal(write(ends[0], "\n", 1), 1);
	steady_wait(set, NULL);
	steady_read_at(set, 0, &reading);
	assert_in_range(reading.value, 0, FILL_PAGES / 4);
	close(ends[0]);
	close(ends[1]);
	close(9);
	steady_close(set);
}

/* A copy of the shell that may be run but not read, from which the kernel detaches counters. */
static int hide_shell(void **state)
{
	static char folder[32];

	snprintf(folder, sizeof(folder), "/tmp/steadycount-XXXXXX");
	if (!mkdtemp(folder) || chdir(folder))
		return -1;
	*state = folder;
	return system("cp /bin/sh hidden && chmod 111 hidden"); /* NOLINT(cert-env33-c) */
}

static int remove_hidden_shell(void **state)
{
	return unlink("hidden") || chdir("/") || rmdir(*state);
}

static void skip_unless_counters_detach(void)
{
	if (!perf_is_allowed() || access("hidden", R_OK) == 0)
		skip();
}

static void assert_detached(struct steady_set *set)
{
	assert_short(set, "detached");
}

/* On a machine with many CPUs, the logs of execs are a fair part of a short program's time. */
static void assert_whole(struct steady_set *set)
{
	struct steady_reading reading;

	steady_read_at(set, 0, &reading);
	assert_true(reading.value > 0);
	if (reading.status != STEADY_COUNTED)
		assert_string_equal(reading.cause, "exec-logs");
}

static void read_after_cpu_time_and_kill(pid_t pid, struct steady_set *set, long ns)
{
	struct timespec used = { 0 };
	clockid_t clock;

	assert_int_equal(clock_getcpuclockid(pid, &clock), 0);
	while (clock_gettime(clock, &used) == 0 && !used.tv_sec && used.tv_nsec < ns)
		usleep(5000);
	kill(pid, SIGSTOP);
	steady_read_at(set, 0, &(struct steady_reading){ 0 });
	kill(pid, SIGKILL);
}

static void test_a_detached_command_is_not_counted_while_it_runs(void **state)
{
	char *direct[] = { "./hidden", "-c", "while :; do :; done", NULL };
	char *later[] = { "sh", "-c", "exec ./hidden -c 'while :; do :; done'", NULL };

	skip_unless_counters_detach();
	for (int late = 0; late < 2; late++) {
		struct steady_set *set = must_open("task-clock", COMMAND());
		int pid;

		assert_int_equal(steady_spawn(set, late ? later : direct, NULL, &pid, NULL), 0);
		read_after_cpu_time_and_kill(pid, set, late * 100L * MILLISECOND);
		assert_detached(set);
		steady_wait(set, NULL);
		steady_close(set);
	}
}

static void test_a_detached_child_is_noticed_after_a_delay(void **state)
{
	struct steady_set *set;

	skip_unless_counters_detach();
	set = must_open("task-clock", COMMAND(.delay_ms = 1));
	run_script(set, "./hidden -c 'i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done'; :");
	assert_detached(set);
	steady_close(set);
}

static void test_a_detached_child_is_noticed_however_brief(void **state)
{
	struct steady_set *set;

	skip_unless_counters_detach();
	set = must_open("task-clock", COMMAND());
	run_script(set, "for i in $(seq 300); do env true & done; wait");
	assert_whole(set);
	run_script(set, "env true; ./hidden -c :; env true");
	assert_detached(set);
	run_script(set, "exec ./hidden -c :");
	assert_detached(set);
	steady_close(set);
}

#define FILL_THE_LOGS "for i in $(seq 400); do /bin/true; done"

static void test_a_detached_child_is_noticed_before_many_others(void **state)
{
	struct steady_set *set;
	char cpu[16];

	skip_unless_counters_detach();
	snprintf(cpu, sizeof(cpu), "%d", sched_getcpu());
	set = must_open("task-clock", COMMAND(.pin = cpu));
	run_script(set, FILL_THE_LOGS);
	assert_whole(set);
	run_script(set, "./hidden -c :; " FILL_THE_LOGS);
	assert_detached(set);
	steady_close(set);
}

/* Return: whether a set in this process, which the script stops for a time, owns up to that. */
static bool admits_to_unread_logs(void)
{
	struct steady_reading reading;
	struct steady_set *set;
	char cpu[16];

	snprintf(cpu, sizeof(cpu), "%d", sched_getcpu());
	set = must_open("task-clock", COMMAND(.pin = cpu));
	run_script(set, "kill -STOP $PPID; " FILL_THE_LOGS "; kill -CONT $PPID");
	steady_read_at(set, 0, &reading);
	return reading.status == STEADY_PARTIAL && strcmp(reading.cause, "unwatched") == 0;
}

static void test_logs_that_were_not_read_in_time_are_no_proof(void **state)
{
	pid_t child;

	if (!perf_is_allowed())
		skip();
	child = fork();
	if (!child)
		_exit(!admits_to_unread_logs());
	assert_int_equal(exit_status_of(child), 0);
}

static void test_a_command_is_never_counted_without_its_logs(void **state)
{
	struct steady_reading reading = { 0 };
	struct rlimit usual, tight;
	bool unwatched = false;

	skip_unless_counters_detach();
	getrlimit(RLIMIT_NOFILE, &usual);
	for (tight = (struct rlimit){ 3, usual.rlim_max };
	     !reading.cause || strcmp(reading.cause, "detached") != 0; tight.rlim_cur++) {
		struct steady_set *set = must_open("task-clock", COMMAND());

		assert_true(tight.rlim_cur < usual.rlim_cur);
		setrlimit(RLIMIT_NOFILE, &tight);
		if (!steady_spawn(set, (char *[]){ "env", "./hidden", "-c", ":", NULL }, NULL, NULL,
				  NULL))
			steady_wait(set, NULL);
		setrlimit(RLIMIT_NOFILE, &usual);
		steady_read_at(set, 0, &reading);
		assert_in_range(reading.status, STEADY_PARTIAL, STEADY_MISSING);
		unwatched |= strcmp(reading.cause, "unwatched") == 0;
		reading.cause = strcmp(reading.cause, "detached") == 0 ? "detached" : NULL;
		steady_close(set);
	}
	assert_true(unwatched);
}

static void *sleep_for_good(void *unused)
{
	pause();
	return NULL;
}

static void *run_when_told(void *argument)
{
	char *const *argv = argument, go;

	if (read(STDIN_FILENO, &go, 1) == 0 && argv[0] && !strcmp(argv[0], "exec"))
		execv(argv[1], argv + 1);
	else if (argv[0] && !fork())
		execv(argv[0], argv);
	wait(NULL);
	_exit(0);
}

/* Return: a set that has followed a process of 40 threads, the last of which ran @argv. */
static struct steady_set *follow_many_threads(char *const *argv, bool children)
{
	struct steady_set *set;
	pthread_t thread;
	int ends[2];
	char ready;

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
	pid_t child = fork();

	if (!child) {
		dup2(ends[1], STDIN_FILENO);
		close(ends[0]);
		for (int i = 1; i < 40; i++)
			pthread_create(&thread, NULL, i < 39 ? sleep_for_good : run_when_told,
				       (void *)argv);
		send(ends[1], "", 1, 0);
		sleep_for_good(NULL);
	}
	assert_int_equal(read(ends[0], &ready, 1), 1);
	set = must_open("task-clock", PROCESS(.pid = child, .children = children));
	steady_start(set);
	close(ends[0]);
	close(ends[1]);
	assert_int_equal(exit_status_of(child), 0);
	return set;
}

static void test_a_process_with_many_threads_loses_no_counters_unseen(void **state)
{
	const struct {
		char *argv[5];
		bool children;
		const char *cause;
	} cases[] = {
		{ { NULL }, false, NULL },
		{ { "./hidden", "-c", ":" }, false, NULL },
		{ { "exec", "./hidden", "-c", ":" }, false, "unwatched" },
		{ { "/bin/sh", "-c", ":" }, true, NULL },
		{ { "./hidden", "-c", ":" }, true, "detached" },
	};
	struct rlimit limit;

	skip_unless_counters_detach();
	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct steady_set *set = follow_many_threads(cases[i].argv, cases[i].children);

		if (cases[i].cause)
			assert_short(set, cases[i].cause);
		else
			assert_whole(set);
		steady_close(set);
	}
}

static void *exec_program(void *path)
{
	execl(path, "sh", "-c", ":", NULL);
	return NULL;
}

static void test_an_exec_from_a_later_thread_of_an_attached_process(void **state)
{
	skip_unless_counters_detach();
	for (int hidden = 0; hidden < 2; hidden++) {
		struct steady_set *set;
		pthread_t thread;
		int go[2];

		assert_int_equal(pipe(go), 0);
		pid_t child = fork();

		if (!child) {
			close(go[1]);
			if (read(go[0], go, 1) == 0 &&
			    !pthread_create(&thread, NULL, exec_program,
					    hidden ? "./hidden" : "/bin/sh"))
				pthread_join(thread, NULL);
			_exit(EXIT_FAILURE);
		}
		set = must_open("task-clock", PROCESS(.pid = child));
		steady_start(set);
		close(go[0]);
		close(go[1]);
		assert_int_equal(exit_status_of(child), 0);
		if (hidden)
			assert_detached(set);
		else
			assert_true(must_count(set, 0) > 0);
		steady_close(set);
	}
}

/* Start the set on a child that then runs @script in the plain shell. Return: the child. */
static pid_t attach_before_script(struct steady_set **set, enum steady_scope scope,
				  const char *script)
{
	int go[2];
	pid_t child;

	assert_int_equal(pipe(go), 0);
	child = fork();
	if (!child) {
		close(go[1]);
		if (read(go[0], go, 1) == 0)
			execl("/bin/sh", "sh", "-c", script, NULL);
		_exit(EXIT_FAILURE);
	}
	*set = must_open("task-clock", OPTIONS(.scope = scope, .pid = child));
	steady_start(*set);
	close(go[0]);
	close(go[1]);
	return child;
}

static void test_a_detached_thread_is_not_counted(void **state)
{
	struct steady_set *set;
	pid_t child;

	skip_unless_counters_detach();
	child = attach_before_script(&set, STEADY_SCOPE_THREAD,
				     "exec ./hidden -c 'while :; do :; done'");
	read_after_cpu_time_and_kill(child, set, 100L * MILLISECOND);
	waitpid(child, NULL, 0);
	assert_detached(set);
	steady_close(set);
}

static void test_an_attached_target_is_detached_however_brief_and_long_gone(void **state)
{
	skip_unless_counters_detach();
	for (enum steady_scope scope = STEADY_SCOPE_THREAD; scope <= STEADY_SCOPE_PROCESS;
	     scope++) {
		struct steady_set *set;

		exit_status_of(attach_before_script(&set, scope, "exec env env env env env true"));
		assert_true(must_count(set, 0) > 0);
		steady_close(set);
		exit_status_of(attach_before_script(&set, scope, "exec env ./hidden -c :"));
		assert_detached(set);
		steady_close(set);
	}
}

static void test_a_command_that_ends_within_the_delay_is_missing(void **state)
{
	struct steady_set *set = must_open("page-faults", COMMAND(.delay_ms = 20000));

	run_script(set, "true");
	assert_string_equal(must_read(set, 0, STEADY_MISSING).cause, "target-ended");
	steady_close(set);
}

static void test_commands_that_cannot_run(void **state)
{
	static const char *const cases[][2] = {
		{ "no-such-program-here", "command-not-found" },
		{ "/no/such/program", "command-not-found" },
		{ "", "command-not-found" },
		{ "/dev/null", "cannot-execute" },
		{ "/", "cannot-execute" },
	};
	struct steady_set *set = must_open("task-clock", COMMAND());
	struct steady_error error;

	for (size_t i = 0; i < LENGTH(cases); i++) {
		char *argv[] = { (char *)cases[i][0], NULL };

		assert_true(steady_spawn(set, argv, NULL, NULL, &error) < 0);
		assert_string_equal(error.cause, cases[i][1]);
		must_read(set, 0, STEADY_MISSING);
	}
	steady_close(set);
}

static void test_a_script_without_an_interpreter_line_runs_in_the_shell(void **state)
{
	struct steady_set *set = must_open("task-clock", COMMAND());
	char path[] = "/tmp/steadycount-XXXXXX";
	char *argv[] = { path + strlen("/tmp/"), "7", NULL }, *envp[] = { "PATH=/none:/tmp", NULL };
	int fd = mkstemp(path), status, result;

	dprintf(fd, "exit $1\n");
	fchmod(fd, 0700);
	close(fd);
	result = steady_spawn(set, argv, envp, NULL, NULL);
	steady_wait(set, &status);
	unlink(path);
	assert_int_equal(result, 0);
	assert_int_equal(WEXITSTATUS(status), 7);
	steady_close(set);
}

static sem_t go;
static atomic_bool done;

static void *fault_when_told(void *unused)
{
	sem_wait(&go);
	fault(1000);
	return NULL;
}

static void test_a_process_counts_old_and_new_threads_but_not_children(void **state)
{
	pthread_t threads[WORKERS + 1];
	struct steady_set *set;
	pid_t child;

	sem_init(&go, 0, 0);
	for (int i = 0; i < WORKERS; i++)
		pthread_create(&threads[i], NULL, fault_when_told, NULL);
	set = must_open("page-faults", PROCESS(.per_thread = true));
	steady_start(set);
	pthread_create(&threads[WORKERS], NULL, fault_when_told, NULL);
	for (int i = 0; i <= WORKERS; i++)
		sem_post(&go);
	for (int i = 0; i <= WORKERS; i++)
		pthread_join(threads[i], NULL);
	child = fork();
	if (!child) {
		fault(5000);
		_exit(0);
	}
	exit_status_of(child);
	steady_stop(set);
	assert_faults(must_count(set, 0), 1000 * (WORKERS + 1));
	assert_int_equal(steady_part_count(set, STEADY_PART_THREAD),
			 perf_is_allowed() ? WORKERS + 1 : 0);
	for (size_t i = 0; i < steady_part_count(set, STEADY_PART_THREAD); i++) {
		struct steady_reading reading;
		struct steady_part part;

		steady_part_read(set, STEADY_PART_THREAD, i, &part, &reading, NULL);
		assert_int_equal(part.pid, getpid());
		assert_faults(reading.value, 1000);
	}
	steady_close(set);
}

static void *fault_a_little(void *unused)
{
	fault(10);
	return NULL;
}

static void *churn(void *unused)
{
	while (!done) {
		pthread_t thread;

		pthread_create(&thread, NULL, fault_a_little, NULL);
		pthread_join(thread, NULL);
	}
	return NULL;
}

static void test_attaching_amid_churn_loses_no_descriptor_and_never_falls(void **state)
{
	int before = open_descriptors();
	pthread_t thread;

	done = false;
	pthread_create(&thread, NULL, churn, NULL);
	for (int i = 0; i < 20; i++) {
		struct steady_set *set = must_open("task-clock,page-faults", PROCESS());
		struct steady_reading totals[2], laps[2];
		uint64_t highest = 0;

		steady_start(set);
		for (int lap = 0; lap < 50; lap++) {
			steady_lap(set, totals, laps);
			if (totals[0].status != STEADY_COUNTED)
				assert_string_equal(totals[0].cause, "attach-race");
			assert_true(totals[1].value >= highest);
			highest = totals[1].value;
		}
		steady_close(set);
	}
	done = true;
	pthread_join(thread, NULL);
	assert_int_equal(open_descriptors(), before);
}

/* The counter and the check for a prctl take two descriptors, and the list of threads a third. */
static void test_attaching_needs_a_descriptor_to_look_for_new_threads(void **state)
{
	int first_free = dup(0);
	struct rlimit usual;

	close(first_free);
	if (!perf_is_allowed())
		skip();
	getrlimit(RLIMIT_NOFILE, &usual);
	for (int spare = 2; spare <= 3; spare++) {
		struct steady_reading reading;
		struct steady_set *set;

		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ first_free + spare, usual.rlim_max });
		set = steady_open("page-faults:u", PROCESS(), NULL);
		setrlimit(RLIMIT_NOFILE, &usual);
		assert_int_equal(steady_forecast(set, 0, &reading), 0);
		assert_string_equal(reading.cause ?: "none", spare == 2 ? "fd-limit" : "none");
		steady_close(set);
	}
}

/* Return: a child that answers each byte on @requests with 1,000 faults and a byte on @answers. */
static pid_t start_server(int *requests, int *answers)
{
	int down[2], up[2];
	pid_t child;
	char byte;

	assert_int_equal(pipe(down) | pipe(up), 0);
	child = fork();
	close(down[!child]);
	close(up[!!child]);
	while (!child) {
		if (read(down[0], &byte, 1) != 1)
			_exit(0);
		fault(1000);
		if (write(up[1], &byte, 1) != 1)
			_exit(1);
	}
	*requests = down[1];
	*answers = up[0];
	return child;
}

static void ask(int requests, int answers)
{
	char byte = 0;

	assert_int_equal(write(requests, &byte, 1), 1);
	assert_int_equal(read(answers, &byte, 1), 1);
}

static void test_another_process_or_thread_is_counted_until_it_ends(void **state)
{
	for (enum steady_scope scope = STEADY_SCOPE_THREAD; scope <= STEADY_SCOPE_PROCESS;
	     scope++) {
		int requests, answers;
		pid_t child = start_server(&requests, &answers);
		struct steady_set *set = must_open("faults", OPTIONS(.scope = scope, .pid = child));
		struct steady_reading reading;

		ask(requests, answers);
		steady_start(set);
		ask(requests, answers);
		assert_faults(must_count(set, 0), 1000);
		assert_false(steady_target_ended(set));
		close(requests);
		close(answers);
		assert_int_equal(exit_status_of(child), 0);
		assert_true(steady_target_ended(set));
		assert_int_equal(steady_target_fd(set) >= 0, scope == STEADY_SCOPE_PROCESS);
		steady_stop(set);
		/* Without perf, a task's accounts go with it. */
		reading = must_read(set, 0,
				    kernel_mode_is_allowed() ? STEADY_COUNTED : STEADY_PARTIAL);
		assert_faults(reading.value, 1000);
		steady_close(set);
	}
}

static void test_a_prctl_of_the_caller_does_not_stop_the_counters_of_another(void **state)
{
	int requests, answers;
	pid_t child = start_server(&requests, &answers);
	struct steady_set *set = must_open("faults", PROCESS(.pid = child));

	ask(requests, answers);
	steady_start(set);
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	ask(requests, answers);
	assert_faults(must_count(set, 0), 1000);
	steady_close(set);
	close(requests);
	close(answers);
	assert_int_equal(exit_status_of(child), 0);
}

static void test_a_whole_cpu_is_counted_or_refused_with_its_cause(void **state)
{
	struct steady_set *set =
		must_open("cpu-clock", OPTIONS(.scope = STEADY_SCOPE_WHOLE_CPU, .per_cpu = true));
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);
	struct steady_error why;

	steady_start(set);
	usleep(10000);
	steady_stop(set);
	if (steady_diagnose(STEADY_CAN_COUNT_WHOLE_CPU, &why)) {
		assert_string_equal(must_read(set, 0, STEADY_MISSING).cause, why.cause);
	} else {
		assert_true(must_count(set, 0) >= (uint64_t)cpus * 9 * MILLISECOND);
		assert_int_equal(steady_part_count(set, STEADY_PART_CPU), cpus);
	}
	assert_string_equal(steady_scope_text(set), "everything on all CPUs");
	steady_close(set);
}

static void test_bad_options_name_their_cause(void **state)
{
	const struct {
		const struct steady_options *options;
		const char *cause;
	} cases[] = {
		{ &(struct steady_options){ 0 }, "bad-options" },
		{ OPTIONS(.reserved[0] = true), "bad-options" },
		{ OPTIONS(.scope = 9), "bad-options" },
		{ OPTIONS(.stable = true), "bad-options" },
		{ OPTIONS(.repeats = 1U << 30), "bad-options" },
		{ PROCESS(.source = STEADY_SOURCE_TRANSLATOR), "bad-options" },
		{ COMMAND(.pid = 1), "bad-options" },
		{ PROCESS(.pid = 1 << 30), "bad-pid" },
		{ OPTIONS(.cpus = "8000"), "bad-cpu-list" },
		{ OPTIONS(.pin = " "), "bad-cpu-list" },
		{ OPTIONS(.scope = STEADY_SCOPE_CGROUP, .cgroup = "no/such/group"), "bad-cgroup" },
		{ OPTIONS(.scope = STEADY_SCOPE_CGROUP, .cgroup = "../.."), "bad-cgroup" },
	};
	struct steady_error error;

	for (size_t i = 0; i < LENGTH(cases); i++) {
		assert_null(steady_open("task-clock", cases[i].options, &error));
		assert_string_equal(error.cause, cases[i].cause);
	}
	/* An older program's options end sooner. */
	steady_close(must_open("task-clock", &(struct steady_options){ .size = 16, .pid = -1 }));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_command_counts_with_its_children),
		cmocka_unit_test(test_a_command_that_ends_within_the_delay_is_missing),
		cmocka_unit_test_setup_teardown(
			test_a_detached_command_is_not_counted_while_it_runs, hide_shell,
			remove_hidden_shell),
		cmocka_unit_test_setup_teardown(test_a_detached_child_is_noticed_after_a_delay,
						hide_shell, remove_hidden_shell),
		cmocka_unit_test_setup_teardown(test_a_detached_child_is_noticed_however_brief,
						hide_shell, remove_hidden_shell),
		cmocka_unit_test_setup_teardown(
			test_an_exec_from_a_later_thread_of_an_attached_process, hide_shell,
			remove_hidden_shell),
		cmocka_unit_test_setup_teardown(test_a_detached_thread_is_not_counted, hide_shell,
						remove_hidden_shell),
		cmocka_unit_test_setup_teardown(
			test_an_attached_target_is_detached_however_brief_and_long_gone, hide_shell,
			remove_hidden_shell),
		cmocka_unit_test_setup_teardown(test_a_detached_child_is_noticed_before_many_others,
						hide_shell, remove_hidden_shell),
		cmocka_unit_test_setup_teardown(test_a_command_is_never_counted_without_its_logs,
						hide_shell, remove_hidden_shell),
		cmocka_unit_test_setup_teardown(
			test_a_process_with_many_threads_loses_no_counters_unseen, hide_shell,
			remove_hidden_shell),
		cmocka_unit_test(test_logs_that_were_not_read_in_time_are_no_proof),
		cmocka_unit_test(test_a_prctl_of_the_caller_does_not_stop_the_counters_of_another),
		cmocka_unit_test(test_children_that_nobody_waits_for_are_counted_or_missed_openly),
		cmocka_unit_test(test_children_that_a_descendant_loses_make_every_account_partial),
		cmocka_unit_test(test_what_a_child_did_during_a_pause_is_in_no_lower_bound),
		cmocka_unit_test(test_commands_that_cannot_run),
		cmocka_unit_test(test_a_script_without_an_interpreter_line_runs_in_the_shell),
		cmocka_unit_test(test_a_process_counts_old_and_new_threads_but_not_children),
		cmocka_unit_test(test_attaching_amid_churn_loses_no_descriptor_and_never_falls),
		cmocka_unit_test(test_attaching_needs_a_descriptor_to_look_for_new_threads),
		cmocka_unit_test(test_another_process_or_thread_is_counted_until_it_ends),
		cmocka_unit_test(test_a_whole_cpu_is_counted_or_refused_with_its_cause),
		cmocka_unit_test(test_bad_options_name_their_cause),
		cmocka_unit_test(test_a_dedicated_process_counts_orphans_and_may_ignore_sigchld),
	};

	return run_with_each_account(tests, LENGTH(tests));
}
