#include "analysis/relocate.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "command.h"
#include "render/draft.h"

/* A user's watches are limited, and editors need most of them. */
#define MAX_WATCHES 1000
/* What stands around a path in a list of folders, an option or a shell command. */
#define SEPARATORS " \t\n:;,='\"()<>|&"

/* Return: the length of the checkout's path, spelled in any way, that @text starts with, or 0. */
static size_t checkout_length(const struct versions *versions, const char *text)
{
	char start[PATH_MAX], real[PATH_MAX];

	for (size_t length = 1; length < sizeof(start) && text[length - 1]; length++) {
		if (text[length] && !strchr("/" SEPARATORS, text[length]))
			continue;
		*(char *)mempcpy(start, text, length) = 0;
		if (realpath(start, real) && strcmp(real, versions->checkout) == 0)
			return length;
	}
	return 0;
}

/* @rest follows the checkout's path. A space may or may not end it, so the longest reading wins. */
static int copies_that_have(const struct versions *versions, const char *rest)
{
	int most = 0;

	for (size_t length = strlen(rest) + 1; !most && length--;) {
		if (rest[length] && !strchr(SEPARATORS, rest[length]))
			continue;
		for (int i = 0; i < VERSION_COUNT; i++) {
			char *path = draft_format("%s%.*s", versions->roots[i], (int)length, rest);

			most += access(path, F_OK) == 0;
			free(path);
		}
	}
	return most;
}

/* A path starts a word, or follows an option's letter as in "-I/path". */
static bool starts_path(const char *text, const char *at)
{
	return *at == '/' &&
	       (at == text || strchr(SEPARATORS, at[-1]) || (at - text >= 2 && at[-2] == '-'));
}

static char *relocate(const struct versions *versions, enum version version, const char *text,
		      int copies_needed)
{
	struct draft result;

	draft_open(&result);
	for (const char *at = text; *at;) {
		size_t length = starts_path(text, at) ? checkout_length(versions, at) : 0;

		if (length && copies_that_have(versions, at + length) >= copies_needed) {
			fputs(versions->roots[version], result.out);
			at += length;
		} else {
			fputc(*at++, result.out);
		}
	}
	return draft_close(&result);
}

char *relocate_all(const struct versions *versions, enum version version, const char *text)
{
	return relocate(versions, version, text, 0);
}

char **relocate_words(const struct versions *versions, enum version version, char *const words[],
		      bool is_command)
{
	size_t count = 0;
	char **result;

	while (words[count])
		count++;
	result = cli_need(calloc(count + 1, sizeof(*result)));
	for (size_t i = 0; i < count; i++)
		result[i] =
			relocate(versions, version, words[i], is_command && !i ? 1 : VERSION_COUNT);
	return result;
}

void relocate_free(char **words)
{
	for (char **word = words; *word; word++)
		free(*word);
	free(words);
}

int relocate_watch(const struct versions *versions)
{
	int watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC), count = 0;

	for (char *path = versions->changed; *path && count < MAX_WATCHES; path += strlen(path) + 1)
		count += inotify_add_watch(watch, path, IN_OPEN | IN_DONT_FOLLOW) >= 0;
	return watch;
}

bool relocate_was_bypassed(int watch)
{
	struct inotify_event event;
	bool opened = false;

	if (watch < 0)
		return false;
	while (!opened && read(watch, &event, sizeof(event)) > 0)
		opened = event.mask & IN_OPEN;
	close(watch);
	return opened;
}
