#include "translator/launcher/start.h"

#include "translator/engine/isa.h"
#include "translator/engine/text.h"
#include "translator/launcher/process.h"

#include <sys/prctl.h>
#include <sys/resource.h>

#define RANDOM_SIZE 16
#define MOST_AUXV 64
#define STABLE_SLOT 4096 /* for each string whose length depends on the caller */
#define STABLE_ALIGNMENT (64 * KiB)
#define FIRST_STACK_SIZE (128 * KiB)
#define LARGEST_FIXED_STACK GiB

static size_t count_of(char *const *list)
{
	size_t count = 0;

	while (list[count])
		count++;
	return count;
}

static char *push_text(uintptr_t *top, const char *text, size_t alignment)
{
	size_t size = text_length(text) + 1;

	*top = align_down(*top - size, alignment);
	return bytes_copy((void *)*top, text, size);
}

static size_t text_size(char *const *list, size_t alignment)
{
	size_t size = 0;

	for (; *list; list++)
		size += align_up(text_length(*list) + 1, alignment);
	return size;
}

/* Where a stack does not grow when the page below it is read, as on gVisor, all of it is mapped. */
static bool map_stable_stack(size_t size)
{
	uintptr_t bottom = ISA_STABLE_STACK_TOP - size;
	struct rlimit limit = { .rlim_cur = 8 * MiB };

	if (memory_map_at(bottom, size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_GROWSDOWN, -1)) {
		if (user_readable((void *)(bottom - page_size), 1))
			return true;
		memory_free((void *)bottom, size);
	}
	sys(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &limit);
	size = larger(size, align_up(smaller(limit.rlim_cur, LARGEST_FIXED_STACK), page_size));
	return memory_map_at(ISA_STABLE_STACK_TOP - size, size, PROT_READ | PROT_WRITE, RESERVATION,
			     -1);
}

/* String routines take paths that depend on alignment, so no string's place depends on another. */
static uintptr_t make_stable_stack(const struct arguments *arguments)
{
	size_t argv_size = align_up(text_size(arguments->argv, 1), STABLE_SLOT);
	size_t envp_size = text_size(arguments->envp, STABLE_SLOT);
	size_t strings = align_up(argv_size + envp_size, STABLE_ALIGNMENT);
	size_t pointers = (count_of(arguments->argv) + count_of(arguments->envp)) * sizeof(char *);
	size_t size = strings + align_up(pointers, page_size) + FIRST_STACK_SIZE;
	char *text = (char *)ISA_STABLE_STACK_TOP - strings;

	if (!map_stable_stack(size))
		return 0;
	for (char **string = arguments->argv; *string; string++) {
		char *copy = text;

		text = text_append(copy, *string) + 1;
		*string = copy;
	}
	for (char **string = arguments->envp; *string; string++) {
		char *copy = (char *)align_up((uintptr_t)text, STABLE_SLOT);

		text = text_append(copy, *string) + 1;
		*string = copy;
	}
	return ISA_STABLE_STACK_TOP - strings;
}

static void lift_strings(uintptr_t *top, char **list)
{
	for (size_t i = count_of(list); i--;) {
		char *from = list[i];
		size_t size = text_length(from) + 1;

		list[i] = (char *)(*top -= size);
		while (size--)
			list[i][size] = from[size];
	}
}

/*
 * Close the gap left by the launcher's path and the handoff. String routines take paths that depend
 * on alignment, so counts would otherwise vary with those. Return: the program's name, at the top.
 */
static const char *place_strings_natively(const struct arguments *arguments)
{
	const Elf64_auxv_t *entry = arguments->auxv;

	while (entry->a_type != AT_EXECFN)
		entry++;
	uintptr_t end = entry->a_un.a_val + text_length((const char *)entry->a_un.a_val) + 1;
	uintptr_t top = end - (text_length(arguments->name) + 1);

	lift_strings(&top, arguments->envp);
	lift_strings(&top, arguments->argv);
	return push_text(&end, arguments->name, 1);
}

/* Return: whether the program is to see @entry, which has been made the program's own. */
static bool adjust(Elf64_auxv_t *entry, struct thread *thread, const struct image *image,
		   uintptr_t *top)
{
	const struct translator_request *request = &process.ledger->request;
	uint64_t *value = &entry->a_un.a_val;

	switch (entry->a_type) {
	case AT_PHDR:
		*value = image->headers;
		return true;
	case AT_PHNUM:
		*value = image->header_count;
		return true;
	case AT_BASE:
		*value = image->interpreter;
		return true;
	case AT_ENTRY:
		*value = image->entry;
		return true;
	case AT_PLATFORM:
		*value = (uintptr_t)push_text(top, (const char *)*value, engine.stable ? 16 : 1);
		return true;
	case AT_RANDOM:
		*top -= RANDOM_SIZE;
		*value = (uintptr_t)bytes_copy((void *)*top, (const void *)*value, RANDOM_SIZE);
		if (request->seeded || takes_turns())
			chance_fill(thread, (void *)*value, RANDOM_SIZE);
		return true;
	case AT_HWCAP:
		if (request->stable)
			*value = isa_stable_auxv(entry->a_type);
		return true;
	case AT_SYSINFO_EHDR:
		/* Its code differs between kernels, retries at random, and makes random bytes. */
		return !request->stable && !request->seeded;
	default:
		/* Later entries come and go with the kernel's version. */
		return !request->stable || entry->a_type <= AT_SECURE || entry->a_type == AT_EXECFN;
	}
}

/* So that /proc shows the program. A kernel without checkpointing refuses, which is harmless. */
static void tell_kernel(const struct image *image, const struct arguments *arguments, uintptr_t sp,
			Elf64_auxv_t *auxv, size_t auxv_size)
{
	char *const *argv = arguments->argv, *const *envp = arguments->envp;
	size_t argc = count_of(argv), envc = count_of(envp);

	if (!argc)
		return;
	uintptr_t argv_end = (uintptr_t)argv[argc - 1] + text_length(argv[argc - 1]) + 1;
	struct prctl_mm_map map = {
		.start_code = image->low,
		.end_code = image->high,
		.start_data = image->high,
		.end_data = image->high,
		.start_brk = image->heap,
		.brk = image->heap,
		.start_stack = sp,
		.arg_start = (uintptr_t)argv[0],
		.arg_end = argv_end,
		.env_start = envc ? (uintptr_t)envp[0] : argv_end,
		.env_end = envc ? (uintptr_t)envp[envc - 1] + text_length(envp[envc - 1]) + 1
				: argv_end,
		.auxv = (__u64 *)auxv,
		.auxv_size = auxv_size,
		.exe_fd = -1,
	};

	sys(SYS_prctl, PR_SET_MM, PR_SET_MM_MAP, &map, sizeof(map));
}

uintptr_t start_stack(struct thread *thread, const struct image *image,
		      const struct arguments *arguments, uintptr_t top)
{
	size_t argc = count_of(arguments->argv), envc = count_of(arguments->envp), auxc = 0;
	Elf64_auxv_t auxv[MOST_AUXV];

	if (engine.stable && !(top = make_stable_stack(arguments)))
		return 0;
	const char *name = engine.stable ? push_text(&top, arguments->name, STABLE_SLOT)
					 : place_strings_natively(arguments);

	top = align_down(top, 16);

	for (const Elf64_auxv_t *entry = arguments->auxv; entry->a_type && auxc < MOST_AUXV - 3;
	     entry++) {
		auxv[auxc] = *entry;
		if (entry->a_type == AT_EXECFN)
			auxv[auxc].a_un.a_val = (uintptr_t)name;
		auxc += adjust(&auxv[auxc], thread, image, &top);
	}
	if (engine.stable) { /* not every host has these */
		auxv[auxc++] = (Elf64_auxv_t){ AT_HWCAP2, { isa_stable_auxv(AT_HWCAP2) } };
		auxv[auxc++] =
			(Elf64_auxv_t){ AT_MINSIGSTKSZ, { isa_stable_auxv(AT_MINSIGSTKSZ) } };
	}
	auxv[auxc++] = (Elf64_auxv_t){ AT_NULL, { 0 } };
	size_t size = (argc + envc + 3) * sizeof(char *) + auxc * sizeof(*auxv);
	uintptr_t *sp = (uintptr_t *)align_down(top - size, engine.stable ? STABLE_SLOT : 16);

	sp[0] = argc;
	bytes_copy(sp + 1, arguments->argv, (argc + 1) * sizeof(char *));
	bytes_copy(sp + argc + 2, arguments->envp, (envc + 1) * sizeof(char *));
	bytes_copy(sp + argc + envc + 3, auxv, auxc * sizeof(*auxv));
	if (image->executable_stack)
		sys(SYS_mprotect, align_down(top, page_size), page_size,
		    PROT_READ | PROT_WRITE | PROT_EXEC | PROT_GROWSDOWN);
	tell_kernel(image, arguments, (uintptr_t)sp, auxv, auxc * sizeof(*auxv));
	return (uintptr_t)sp;
}
