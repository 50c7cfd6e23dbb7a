/* Folded stacks: "outer;inner COUNT" on each line. */
#include <errno.h>
#include <inttypes.h>

#include "base/utf8.h"
#include "tools/profile/profile.h"

/* The names of the current stack, each with a semicolon after it. */
struct folded_path {
	ARRAY(char) text;
	size_t *ends; /* for each depth */
};

/* The format has no escapes, and its readers expect UTF-8. */
static bool append_name(struct folded_path *path, const char *name)
{
	bool fine = true;

	for (name = *name ? name : "?"; fine && *name;) {
		size_t length = utf8_decode(name, NULL);

		if (!length || *name == ';' || (unsigned char)*name < ' ') {
			fine = array_append(&path->text, *name == ';' ? ':' : '?');
			name++;
			continue;
		}
		while (fine && length--)
			fine = array_append(&path->text, *name++);
	}
	return fine && array_append(&path->text, ';');
}

int steady_profile_write_folded(struct steady_profile *profile, size_t index, FILE *stream)
{
	ssize_t count = steady_profile_frame_count(profile);
	struct folded_path path = { 0 };
	bool fine;

	if (count < 0 || index >= profile->events.count)
		return count < 0 ? (int)count : -EINVAL;
	fine = (path.ends = calloc(count + 1, sizeof(*path.ends)));
	for (ssize_t i = 0; fine && i < count; i++) {
		const struct steady_frame *frame = &profile->graph->frames[i];

		path.text.count = path.ends[frame->depth];
		fine = append_name(&path, frame->function->name);
		path.ends[frame->depth + 1] = path.text.count;
		if (fine && frame->self[index]) {
			fwrite(path.text.items, 1, path.text.count - 1, stream);
			fprintf(stream, " %" PRIu64 "\n", frame->self[index]);
		}
	}
	free(path.text.items);
	free(path.ends);
	return !fine ? -ENOMEM : fflush(stream) || ferror(stream) ? -EIO : 0;
}
