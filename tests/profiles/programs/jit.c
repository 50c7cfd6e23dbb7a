/* Usage: jit fresh|stale. Run three copies of spin(), and name two of them in a perf map. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <utime.h>

#include "spin.h"

#define SPACING 64

int main(int argc, char **argv)
{
	char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[64];
	FILE *file;

	for (int i = 0; i < 3; i++)
		memcpy(code + i * SPACING, (void *)spin, 16);
	mprotect(code, 4096, PROT_READ | PROT_EXEC);
	__builtin___clear_cache(code, code + 4096);
	for (int i = 0, turns = 1000; i < 3; i++, turns /= 10)
		((void (*)(long))(code + i * SPACING))(turns);

	file = fopen("pid", "w");
	fprintf(file, "%d", getpid());
	fclose(file);
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	file = fopen(path, "w");
	/* "second" ends before its return, so the name changes with no call or jump. */
	fprintf(file, "%lx 10 replaced\n\nnonsense\n%p 0x5 second\r\n%lx 10 hot loop@2.cold",
		(unsigned long)code, code + SPACING, (unsigned long)code);
	fclose(file);
	return strcmp(argv[1], "stale") == 0 ? utime(path, &(struct utimbuf){ 1000, 1000 }) : 0;
}
