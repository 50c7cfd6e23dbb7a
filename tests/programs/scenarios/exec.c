/* Every exec is followed, and fails as it does natively. */
#include <elf.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "scenario.h"

#define EXEC_SCENARIO(name) SCENARIO(name, .kind = NO_REGION, .own = 1, .elsewhere = 1)

extern const char __ehdr_start[];
static char *one_unit[] = { "another name", "one_unit", NULL };

static void exec_one_unit(const char *path)
{
	work();
	CHECK(execv(path, one_unit) == 0);
}

EXEC_SCENARIO(exec_by_path)
{
	exec_one_unit(program_path);
}

EXEC_SCENARIO(exec_of_proc_self_exe)
{
	exec_one_unit("/proc/self/exe");
}

EXEC_SCENARIO(exec_by_search)
{
	char path[PATH_MAX + 16];

	snprintf(path, sizeof(path), "/absent:%s", sibling(""));
	setenv("PATH", path, 1);
	work();
	CHECK(execlp("scenarios", "scenarios", "one_unit", NULL) == 0);
}

SCENARIO(has_no_environment, .kind = HELPER)
{
	CHECK(!environ[0]);
	work();
}

EXEC_SCENARIO(exec_with_empty_environment)
{
	work();
	CHECK(execle(program_path, "", "has_no_environment", NULL, (char *[]){ NULL }) == 0);
}

SCENARIO(exec_with_null_arguments_and_environment, .kind = NO_REGION, .own = 1)
{
	work();
	CHECK(syscall(SYS_execve, sibling("calls"), NULL, NULL) == 0);
}

SCENARIO(exec_with_many_arguments, .kind = NO_REGION, .own = 1, .elsewhere = 1)
{
	static char *argv[50000] = { "name", "one_unit" };

	for (int i = 2; i < 49999; i++)
		argv[i] = "twenty bytes of text";
	work();
	CHECK(execv(program_path, argv) == 0);
}

EXEC_SCENARIO(exec_of_descriptor)
{
	work();
	CHECK(fexecve(open(program_path, O_PATH | O_CLOEXEC), one_unit, environ) == 0);
}

EXEC_SCENARIO(exec_at_directory)
{
	int directory = open(sibling(""), O_RDONLY | O_CLOEXEC);

	work();
	CHECK(syscall(SYS_execveat, directory, "scenarios", one_unit, environ, 0) == 0);
}

EXEC_SCENARIO(exec_of_deleted_file)
{
	copy_file(program_path, "copy", 0700);
	int fd = open("copy", O_RDONLY | O_CLOEXEC);

	unlink("copy");
	work();
	CHECK(fexecve(fd, one_unit, environ) == 0);
}

static void check_link(int folder, const char *path, const char *expected)
{
	char text[PATH_MAX] = "";

	CHECK(readlinkat(folder, path, text, sizeof(text) - 1) > 0);
	if (strcmp(basename(text), expected) != 0)
		FAIL("%s is %s", path, text);
}

/* Root can open a mapping's file through /proc, which other users cannot. */
static void check_own_file_opens(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct none[2] = { 0 };
	size_t size = sizeof(Elf64_Ehdr);
	char start[sizeof(Elf64_Ehdr)];

	for (int i = 0; i < 2; i++) {
		int lowest = dup(1);

		CHECK(close(lowest) == 0 && open("/proc/self/exe", O_RDONLY) == lowest);
		CHECK(read(lowest, start, size) == (ssize_t)size && close(lowest) == 0);
		CHECK(memcmp(start, __ehdr_start, size) == 0);
		CHECK(syscall(SYS_capset, &header, none) == 0);
	}
}

SCENARIO(outlives_its_file, .kind = HELPER)
{
	CHECK(rename("copy", "renamed") == 0);
	check_link(AT_FDCWD, "/proc/self/exe", "renamed");
	CHECK(unlink("renamed") == 0);
	write_file("copy", "another file", 12, 0700);
	check_link(AT_FDCWD, "/proc/thread-self/exe", "renamed (deleted)");
	check_own_file_opens();
	exec_one_unit("/proc/self/exe");
}

EXEC_SCENARIO(exec_of_proc_self_exe_once_the_file_is_gone)
{
	copy_file(program_path, "copy", 0700);
	CHECK(execl("./copy", "copy", "outlives_its_file", NULL) == 0);
}

SCENARIO(runs_from_memory, .kind = HELPER)
{
	check_link(AT_FDCWD, "/proc/self/exe", "memfd:program (deleted)");
	check_own_file_opens();
	exec_one_unit("/proc/self/exe");
}

EXEC_SCENARIO(exec_of_proc_self_exe_from_a_memfd)
{
	int copy = memfd_create("program", MFD_CLOEXEC);

	CHECK(sendfile(copy, open(program_path, O_RDONLY), NULL, 1024 * MIB) > 0);
	CHECK(fexecve(copy, (char *[]){ "", "runs_from_memory", NULL }, environ) == 0);
}

SCENARIO(reads_the_link_of_its_parent, .kind = HELPER)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/exe", getppid());
	check_link(AT_FDCWD, path, "scenarios");
	check_link(open("/proc/self", O_PATH), "exe", "copy");
}

static void run_copy(void)
{
	CHECK(execl("./copy", "copy", "reads_the_link_of_its_parent", NULL) == 0);
}

SCENARIO(exe_links_name_programs_by_any_path, .kind = NO_REGION)
{
	copy_file(program_path, "copy", 0700);
	CHECK_EQUAL(wait_for(start_child(run_copy)), 0);
}

EXEC_SCENARIO(exec_after_closing_every_descriptor)
{
	closefrom(0);
	CHECK(chdir("/") == 0);
	exec_one_unit(program_path);
}

EXEC_SCENARIO(exec_with_few_descriptors)
{
	closefrom(3);
	CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 8, 8 }) == 0);
	exec_one_unit(program_path);
}

static void *exec_in_thread(void *unused)
{
	exec_one_unit(program_path);
	return NULL;
}

SCENARIO(exec_from_a_second_thread, .kind = NO_REGION, .own = 1, .threads = 1, .elsewhere = 1)
{
	work();
	join_thread(start_thread(exec_in_thread, NULL));
}

static void write_script(const char *path, const char *interpreter, const char *rest)
{
	char text[PATH_MAX + 64];

	write_file(path, text, snprintf(text, sizeof(text), "#!%s%s", interpreter, rest), 0700);
}

SCENARIO(interpret, .kind = HELPER)
{
	for (char **argument = arguments; *argument; argument++)
		printf("[%s]\n", *argument);
	work();
}

EXEC_SCENARIO(exec_of_script_whose_interpreter_is_a_script)
{
	CHECK(symlink(program_path, "interpreter") == 0 || errno == EEXIST);
	write_script("inner", " \t./interpreter", "  interpret \t\nignored\n");
	write_script("outer", "inner", " two  words");
	work();
	CHECK(execl("./outer", "lost", "last", NULL) == 0);
}

static void never_called(int signal, siginfo_t *info, void *context)
{
	FAIL("signal %d", signal);
}

SCENARIO(has_inherited_state, .kind = HELPER)
{
	sigset_t pending;

	CHECK(signal(SIGUSR1, SIG_DFL) == SIG_DFL && signal(SIGSEGV, SIG_DFL) == SIG_IGN);
	CHECK(signal(SIGPIPE, SIG_DFL) == SIG_IGN);
	CHECK(sigpending(&pending) == 0 && sigismember(&pending, SIGUSR2));
	CHECK(fcntl(20, F_GETFD) == 0 && fcntl(21, F_GETFD) == -1);
	work();
}

EXEC_SCENARIO(exec_keeps_ignored_and_pending_signals)
{
	handle(SIGUSR1, never_called, 0);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGSEGV, SIG_IGN);
	mask_signal(SIG_BLOCK, SIGUSR2);
	raise(SIGUSR2);
	CHECK(dup3(1, 20, 0) == 20 && dup3(1, 21, O_CLOEXEC) == 21);
	work();
	CHECK(execl(program_path, "", "has_inherited_state", NULL) == 0);
}

static int exec_error(const char *path)
{
	execv(path, one_unit);
	return errno;
}

SCENARIO(exec_fails_as_natively, .own = 1)
{
	write_file("text", "echo\n", 5, 0700);
	write_file("truncated", "\177ELF\2\1\1", 7, 0700);
	copy_file(sibling("calls"), "forbidden", 0600);
	write_script("orphan", "/absent", "\n");
	write_script("circular", "./circular", "\n");
	write_script("blank", "", "\n");

	CHECK_EQUAL(exec_error("absent"), ENOENT);
	CHECK_EQUAL(exec_error(""), ENOENT);
	CHECK_EQUAL(exec_error("text/below"), ENOTDIR);
	CHECK_EQUAL(exec_error("/"), EACCES);
	CHECK_EQUAL(exec_error("/dev/null"), EACCES);
	CHECK_EQUAL(exec_error("forbidden"), EACCES);
	CHECK_EQUAL(exec_error("text"), ENOEXEC);
	CHECK_EQUAL(exec_error("truncated"), ENOEXEC);
	CHECK_EQUAL(exec_error("blank"), ENOEXEC);
	CHECK_EQUAL(exec_error("orphan"), ENOENT);
	CHECK_EQUAL(exec_error("circular"), ELOOP);
	CHECK_EQUAL(exec_error(sibling("facts_without_loader")), ENOENT);
	work();
}

SCENARIO(exec_rejects_bad_arguments, .own = 1)
{
	char *huge = memset(map(8 * MIB, PROT_READ | PROT_WRITE), 'x', 2 * MIB + 1);
	char *unreadable = map(1, PROT_NONE);

	CHECK_EQUAL(exec_error(unreadable), EFAULT);
	CHECK(execv(program_path, (char **)unreadable) == -1 && errno == EFAULT);
	CHECK(execl(program_path, "name", unreadable, NULL) == -1 && errno == EFAULT);
	CHECK(execl(program_path, "name", huge, NULL) == -1 && errno == E2BIG);
	work();
}

enum {
	NOBODY = 65534
};

/* As su and daemons do. The shell is the one program that any user is sure to be able to run. */
SCENARIO(exec_after_dropping_privileges, .kind = NO_REGION, .own = 1, .status = 9, .escapes = "sh")
{
	SKIP_UNLESS(setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
	work();
	CHECK(execl("/bin/sh", "sh", "-c", "exit 9", NULL) == 0);
}

static void run_setuid_copy(void)
{
	CHECK(execl("./setuid-copy", "setuid-copy", "ids", NULL) == 0);
}

SCENARIO(setuid_child_runs_natively, .kind = NO_REGION, .own = 1, .escapes = "setuid-copy")
{
	SKIP_UNLESS(getuid() == 0 && prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 0);
	copy_file(sibling("facts_static"), "setuid-copy", 0700);
	SKIP_UNLESS(chown("setuid-copy", NOBODY, NOBODY) == 0 && chmod("setuid-copy", 04700) == 0);
	CHECK_EQUAL(wait_for(start_child(run_setuid_copy)), 0);
	work();
}
