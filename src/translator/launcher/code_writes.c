/* The kernel lets a process write to read-only code: through /proc/PID/mem, and with ptrace. */
#include "translator/engine/areas.h"
#include "translator/engine/cache.h"
#include "translator/engine/maps.h"
#include "translator/engine/patches.h"
#include "translator/engine/text.h"
#include "translator/launcher/exe_link.h"
#include "translator/launcher/process.h"

#include <fcntl.h>
#include <sys/ptrace.h>

static bool is_in_proc(int folder, const char *path)
{
	long fd = sys(SYS_openat, folder, path, O_PATH | O_CLOEXEC);

	if (sys_failed(fd))
		return text_after(path, "/proc/");
	bool found = is_file_of_proc((int)fd);

	sys(SYS_close, fd);
	return found;
}

static void note_open(struct thread *thread, int folder, int first)
{
	const char *path = (const char *)context_argument(&thread->context, first);

	if ((context_argument(&thread->context, first + 1) & O_ACCMODE) == O_RDONLY ||
	    !user_string_readable(path, PATH_MAX) || !text_equal(text_basename(path), "mem") ||
	    !is_in_proc(folder, path))
		return;
	/* Another process cannot be told in time that its code has changed. */
	if (!is_own_proc_file(path, "mem"))
		engine_doubt(thread, ESCAPE_CODE_CHANGED);
	lock_take(&engine.lock);
	if (!areas_all_volatile)
		cache_flush();
	areas_all_volatile = true;
	lock_release(&engine.lock);
}

/* A process that has opened its own memory has since compared all code at each entry. */
static void look_for_patches(struct thread *thread)
{
	if (thread->run.borrows_memory)
		return;
	lock_take(&engine.lock);
	bool patched = !areas_all_volatile && patches_between(0, UINTPTR_MAX);

	lock_release(&engine.lock);
	if (patched)
		engine_doubt(thread, ESCAPE_CODE_CHANGED);
}

void note_code_writes(struct thread *thread)
{
	long number = context_syscall(&thread->context);
	uint64_t first = context_argument(&thread->context, 0);

#ifdef SYS_open
	if (number == SYS_open)
		note_open(thread, AT_FDCWD, 0);
#endif
	if (number == SYS_openat)
		note_open(thread, (int)first, 1);
	if (number == SYS_exit_group || number == SYS_execve || number == SYS_execveat)
		look_for_patches(thread);
	if (number == SYS_ptrace && (first == PTRACE_POKETEXT || first == PTRACE_POKEDATA))
		engine_doubt(thread, ESCAPE_CODE_CHANGED);
}
