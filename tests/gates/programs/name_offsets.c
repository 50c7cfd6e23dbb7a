/* Usage: name_offsets function|line|callgrind OBJECT OFFSET...  Each offset ran once. */
#include <inttypes.h>
#include <stdlib.h>
#include <steadycount/profile.h>
#include <string.h>

int main(int argc, char **argv)
{
	struct steady_profile *profile = steady_profile_new();
	const struct steady_profile_row *rows;
	size_t count = 0;
	int ret;

	for (int i = 3; i < argc; i++)
		steady_profile_add(profile, argv[2], strtoull(argv[i], NULL, 0), 1);
	if (strcmp(argv[1], "callgrind") == 0)
		ret = steady_profile_write_callgrind(profile, "two\nlines", stdout);
	else
		ret = steady_profile_rows(profile, strcmp(argv[1], "line") == 0, &rows, &count);
	for (size_t i = 0; i < count; i++)
		printf("%s\t%s\t%u\t%" PRIu64 "\n", rows[i].name, rows[i].file ?: "", rows[i].line,
		       rows[i].instructions);
	steady_profile_free(profile);
	return ret != 0;
}
