#include "translator/engine/exec.h"

#include "translator/engine/handoff.h"
#include "translator/engine/limits.h"
#include "translator/engine/program.h"
#include "translator/engine/sandbox.h"
#include "translator/engine/text.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#define LONGEST_STRING (32 * page_size) /* the kernel's limit */
#define LAUNCHER_ADDRESS_SPACE (96 * MiB)
#define LAUNCHER_FILES_SIZE (8 * MiB) /* what it needs before it can raise a soft limit */

const char *exec_libraries[MOST_LAUNCHER_LIBRARIES];

bool exec_concerns_linker(char first, const char *variable)
{
	return (first == 'L' && text_after(variable + 1, "D_")) ||
	       (first == 'G' && text_after(variable + 1, "LIBC_TUNABLES="));
}

/* Return: how many strings there are, or -1 if the list cannot be read. */
static long count_strings(char *const *list)
{
	long count = 0;

	for (; list; count++) {
		if ((count == 0 || (uintptr_t)&list[count] % page_size < sizeof(*list)) &&
		    !user_readable(&list[count], sizeof(*list)))
			return -1;
		if (!list[count])
			break;
	}
	return count;
}

/* Landlock or a new mount can hide them. */
static bool libraries_open(void)
{
	for (size_t i = 0; i < MOST_LAUNCHER_LIBRARIES && exec_libraries[i]; i++) {
		long fd = sys(SYS_openat, AT_FDCWD, exec_libraries[i], O_RDONLY | O_CLOEXEC);

		if (sys_failed(fd))
			return false;
		sys(SYS_close, fd);
	}
	return true;
}

static enum escape check_surroundings(const struct ledger *ledger)
{
	struct shmid_ds segment;
	struct rlimit space;
	struct stat root;

	if (sys(SYS_getuid) != sys(SYS_geteuid) || sys(SYS_getgid) != sys(SYS_getegid))
		return ESCAPE_PRIVILEGED;
	if (sys(SYS_shmctl, ledger->id, IPC_STAT, &segment) || segment.shm_segsz != ledger->size ||
	    sys(SYS_newfstatat, AT_FDCWD, "/", &root, 0) || root.st_dev != ledger->root_device ||
	    root.st_ino != ledger->root_inode || !libraries_open())
		return ESCAPE_ISOLATED;
	if (sys(SYS_prlimit64, 0, RLIMIT_AS, NULL, &space) == 0 &&
	    (space.rlim_max < ledger->size + LAUNCHER_ADDRESS_SPACE ||
	     space.rlim_cur < LAUNCHER_FILES_SIZE))
		return ESCAPE_NO_MEMORY;
	return ESCAPE_NONE;
}

static char *write_handoff(char *text, const struct ledger *ledger, const struct thread *thread,
			   const struct exec_call *call, const char *path)
{
	const uint64_t numbers[] = { ledger->id, ledger_slot_of(ledger, thread), call->unblock,
				     call->fd + 1, text_length(call->name) };

	text = handoff_write(text_append(text, HANDOFF_VARIABLE), call->filter);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		text = text_append(text_append_number(text, numbers[i]), ",");
	return text_append(text_append(text, call->name), path) + 1;
}

static const char **write_arguments(const char **next, const struct program *program,
				    const struct exec_call *call, long count)
{
	for (size_t i = program->word_count; i--;)
		*next++ = program->words[i];
	if (program->word_count)
		*next++ = call->name;
	for (long i = program->word_count ? 1 : 0; i < count; i++)
		*next++ = call->argv[i];
	*next++ = NULL;
	return next;
}

/* Whether a string lies wholly on the page where the one before it starts, and so is readable. */
static bool follows_on_page(char *const *list, long index)
{
	uintptr_t page = index ? align_down((uintptr_t)list[index - 1], SMALLEST_PAGE) : 0;

	for (const char *at = list[index]; index && (uintptr_t)at - page < SMALLEST_PAGE; at++)
		if (!*at)
			return true;
	return false;
}

static void run_launcher(struct ledger *ledger, struct thread *thread, const struct exec_call *call,
			 const struct program *program)
{
	long argc = count_strings(call->argv), envc = count_strings(call->envp);
	size_t pointers = argc + envc + program->word_count + 5;
	size_t size = pointers * sizeof(char *) + 3 * PATH_MAX + handoff_size(call->filter);

	if (argc < 0 || envc < 0)
		return;
	for (long i = 0; i < envc; i++) {
		if (!follows_on_page(call->envp, i) &&
		    !user_string_readable(call->envp[i], LONGEST_STRING))
			return;
		/* The program is another run's launcher, and a process has room for one. */
		if (text_after(call->envp[i], HANDOFF_VARIABLE)) {
			thread->escape = ESCAPE_OWN_RUN;
			return;
		}
		if (exec_concerns_linker(call->envp[i][0], call->envp[i]))
			size += text_length(call->envp[i]) + 1;
	}
	const char **argv = *call->scratch = memory_allocate(*call->scratch_size = size);

	if (!argv)
		return;
	const char **envp = write_arguments(argv, program, call, argc);
	char *text = (char *)(argv + pointers);

	for (long i = 0; i < envc; i++) {
		envp[i] = call->envp[i];
		if (exec_concerns_linker(envp[i][0], envp[i])) {
			char *copy = text;

			text = text_append(copy, envp[i]) + 1;
			copy[0] |= (char)DISGUISE;
			envp[i] = copy;
		}
	}
	envp[envc] = text;
	write_handoff(text, ledger, thread, call, program->path);
	envp[envc + 1] = LAUNCHER_TUNABLES;
	if (sys(SYS_execve, ledger->launcher, argv, envp) != -E2BIG)
		thread->escape = ESCAPE_ISOLATED;
	*call->scratch = NULL;
	memory_free(argv, size);
}

void exec_follow(struct ledger *ledger, struct thread *thread, const struct exec_call *call)
{
	struct program program;

	text_copy(thread->run.program, text_basename(call->name), sizeof(thread->run.program));
	thread->escape =
		sandbox_allows(NEED_EXEC) ? program_find(&program, call->path) : ESCAPE_FILTER;
	if (!thread->escape)
		thread->escape = check_surroundings(ledger);
	if (!thread->escape) {
		thread->escape = ESCAPE_NOT_STARTED; /* until the launcher says otherwise */
		run_launcher(ledger, thread, call, &program);
	}
	/* A hard limit stays lowered, so not for each name that a search of the PATH tries. */
	if (sys(SYS_faccessat, AT_FDCWD, call->path, X_OK) != -ENOENT)
		limits_restore();
}
