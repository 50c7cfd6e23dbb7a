/* Profiles in Callgrind's format, version 1: self costs by line, with no call graph. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/profile/profile.h"

/* A line break in a name would start a record. */
static void write_line(FILE *stream, const char *text)
{
	while (*text) {
		size_t length = strcspn(text, "\r\n");

		fwrite(text, 1, length, stream);
		text += length;
		if (*text) {
			fputc(' ', stream);
			text++;
		}
	}
	fputc('\n', stream);
}

/* "(number)" opens an abbreviation, so a name that begins with a bracket follows a fresh one. */
static void write_position(FILE *stream, const char *key, const char *name, size_t number)
{
	fprintf(stream, name[0] == '(' ? "%s=(%zu) " : "%s=", key, number);
	write_line(stream, name);
}

static void write_rows(FILE *stream, const struct steady_profile_row *rows, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct steady_profile_row *row = &rows[i], *last = i ? row - 1 : NULL;
		const char *file = row->file ?: "???";
		bool new_object = !last || strcmp(last->object, row->object) != 0;

		if (new_object)
			write_position(stream, "ob", row->object, i + 1);
		if (new_object || strcmp(last->name, row->name) != 0) {
			/* Its costliest line stands for the function's own file. */
			const struct steady_profile_row *home = row;

			for (const struct steady_profile_row *next = row;
			     next < rows + count && strcmp(next->name, row->name) == 0 &&
			     strcmp(next->object, row->object) == 0;
			     next++)
				home = next->instructions > home->instructions ? next : home;
			write_position(stream, "fl", home->file ?: "???", count + i + 1);
			write_position(stream, "fn", row->name, i + 1);
			last = home;
		}
		if (strcmp(last->file ?: "???", file) != 0)
			write_position(stream, "fi", file, i + 1);
		fprintf(stream, "%u %" PRIu64 "\n", row->line, row->instructions);
	}
}

int steady_profile_write_callgrind(struct steady_profile *profile, const char *command,
				   FILE *stream)
{
	const struct steady_profile_row *rows;
	struct steady_profile_row *sorted;
	size_t count;
	int ret = steady_profile_rows(profile, STEADY_BY_LINE, &rows, &count);

	if (ret < 0)
		return ret;
	sorted = calloc(count + 1, sizeof(*sorted));
	if (!sorted)
		return -ENOMEM;
	if (count)
		memcpy(sorted, rows, count * sizeof(*rows));
	qsort(sorted, count, sizeof(*sorted), row_by_place);
	fprintf(stream,
		"# callgrind format\nversion: 1\ncreator: steadycount-%s\ncmd: ", steady_version());
	write_line(stream, command ?: "");
	fprintf(stream, "positions: line\nevents: Ir\nsummary: %" PRIu64 "\n\n",
		steady_profile_total(profile));
	write_rows(stream, sorted, count);
	fprintf(stream, "\ntotals: %" PRIu64 "\n", steady_profile_total(profile));
	free(sorted);
	return fflush(stream) || ferror(stream) ? -EIO : 0;
}
