/* facts TOPIC: print what a program can see of itself, leaving out what differs from run to run. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "check.h"

extern const ElfW(Ehdr) __ehdr_start;
extern const char _start[], _end[];
static char **argv;
char zeroed[100000];

static size_t read_file(const char *path, void *bytes, size_t capacity)
{
	FILE *file = fopen(path, "r");

	CHECK(file);
	size_t size = fread(bytes, 1, capacity, file);
	fclose(file);
	return size;
}

static void print_file(const char *path)
{
	static char bytes[1 << 16];

	fwrite(bytes, 1, read_file(path, bytes, sizeof(bytes)), stdout);
}

static void print_directory(const char *path, int names)
{
	DIR *directory = opendir(path);

	CHECK(directory);
	for (struct dirent *entry; (entry = readdir(directory));)
		puts(names ? entry->d_name : "entry");
	closedir(directory);
}

static void arguments(void)
{
	for (char **argument = argv; *argument; argument++)
		printf("[%s] at %td\n", *argument, *argument - argv[0]);
	for (char **variable = environ; *variable; variable++)
		printf("[%s] at %td\n", *variable, *variable - argv[0]);
	printf("first string at %#lx in its page\n", (uintptr_t)argv[0] % 4096);
	printf("environment %td words on, alignment %lu\n", environ - argv, (uintptr_t)argv % 16);
}

static void proc_arguments(void)
{
	print_file("/proc/self/cmdline");
	print_file("/proc/self/environ");
}

static void name(void)
{
	char text[16];

	prctl(PR_GET_NAME, text);
	puts(text);
	print_file("/proc/self/comm");
}

static void print_auxiliary(const ElfW(auxv_t) * entry)
{
	for (; entry->a_type != AT_NULL; entry++) {
		uintptr_t type = entry->a_type, value = entry->a_un.a_val;

		if (type == AT_EXECFN || type == AT_PLATFORM)
			printf("%lu: %s\n", type, (const char *)value);
		else if (type == AT_PHDR || type == AT_ENTRY)
			printf("%lu: program + %lu\n", type, value - (uintptr_t)&__ehdr_start);
		else if ((type == AT_BASE || type == AT_SYSINFO_EHDR) && value)
			printf("%lu: %.3s\n", type, (const char *)value + 1);
		else
			printf("%lu: %lu\n", type, type == AT_RANDOM ? value != 0 : value);
	}
}

static void auxiliary(void)
{
	char **end = environ;

	while (*end)
		end++;
	print_auxiliary((void *)(end + 1));
}

static void proc_auxiliary(void)
{
	ElfW(auxv_t) entries[64] = { 0 };

	read_file("/proc/self/auxv", entries, sizeof(entries));
	print_auxiliary(entries);
}

static void executable(void)
{
	char by_pid[32], text[PATH_MAX];
	const char *links[] = { "/proc/self/exe", "/proc/thread-self/exe", by_pid };
	struct stat opened, named;

	snprintf(by_pid, sizeof(by_pid), "/proc/%d/exe", getpid());
	for (int i = 0; i < 3; i++) {
		printf("%.*s\n", (int)readlink(links[i], text, sizeof(text)), text);
		printf("%.*s\n", (int)readlinkat(AT_FDCWD, links[i], text, 5), text);
		puts(realpath(links[i], text));
		CHECK(fstat(open(links[i], O_RDONLY), &opened) == 0 && stat(links[i], &named) == 0);
		printf("inodes %lu %lu\n", opened.st_ino, named.st_ino);
	}
}

static void descriptors(void)
{
	print_directory("/proc/self/fd", 1);
}

static void limits(void)
{
	print_file("/proc/self/limits");
	printf("personality %x, mask %o, dumpable %d, no new privileges %d\n", personality(~0UL),
	       umask(0), prctl(PR_GET_DUMPABLE), prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0));
}

static void signals(void)
{
	sigset_t blocked;
	stack_t stack;

	CHECK(sigprocmask(SIG_BLOCK, NULL, &blocked) == 0 && sigaltstack(NULL, &stack) == 0);
	printf("alternate stack %d\n", stack.ss_flags);
	for (int signal = 1; signal < NSIG; signal++) {
		struct sigaction action = { 0 };

		sigaction(signal, NULL, &action);
		printf("%d: %p %d\n", signal, action.sa_handler, sigismember(&blocked, signal));
	}
}

static void relatives(void)
{
	print_directory("/proc/self/task", 0);
	printf("children %d\n", waitpid(-1, NULL, WNOHANG | __WALL));
}

static void memory(void)
{

	char *start = sbrk(0);

	printf("zeroed %d\n", !memchr(zeroed, 1, sizeof(zeroed)));
	printf("break above the program %d\n", start >= _end || __ehdr_start.e_type == ET_DYN);
	printf("break grows %d\n", sbrk(1 << 30) == start);
}

static void ids(void)
{
	printf("%d %d secure %lu\n", getuid(), geteuid(), getauxval(AT_SECURE));
}

int main(int argc, char **words)
{
#define TOPIC(function)             \
	{                           \
#function, function \
	}
	static const struct {
		const char *name;
		void (*print)(void);
	} topics[] = {
		TOPIC(arguments),      TOPIC(proc_arguments), TOPIC(name),	  TOPIC(auxiliary),
		TOPIC(proc_auxiliary), TOPIC(executable),     TOPIC(descriptors), TOPIC(limits),
		TOPIC(signals),	       TOPIC(relatives),      TOPIC(memory),	  TOPIC(ids),
	};

	argv = words;
	for (size_t i = 0; i < sizeof(topics) / sizeof(*topics); i++) {
		if (argc < 2)
			puts(topics[i].name);
		else if (strcmp(argv[1], topics[i].name) == 0)
			topics[i].print();
	}
	return 0;
}
