#include "tools/profile/short_name.h"

#include <fnmatch.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define ANONYMOUS "(anonymous namespace)::"

struct shortening {
	const char *in, *end;
	char *start, *out;
	unsigned kept;
};

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_word(char c)
{
	return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ||
	       (c & 0x80);
}

static bool wrote(const struct shortening *name, const char *suffix)
{
	size_t length = strlen(suffix);

	return (size_t)(name->out - name->start) >= length &&
	       starts_with(name->out - length, suffix);
}

/* Return: just past the bracket that closes the one at @in. Rust's "->" closes none. */
static const char *past_group(const char *in, const char *end, char close)
{
	char open = *in;
	int depth = 0;

	do {
		depth += (*in == open) - (*in == close && in[-1] != '-');
	} while (++in < end && depth);
	return in;
}

static void copy(struct shortening *name, size_t length)
{
	name->out = mempcpy(name->out, name->in, length);
	*name->out = '\0';
	name->in += length;
}

/* Python's map has "py::NAME:FILE", and V8's has "KIND:*NAME FILE" with a mark for the tier. */
static void trim_generated(struct shortening *name)
{
	const char *colon = strchr(name->in, ':');

	if (starts_with(name->in, "py::")) {
		name->in += strlen("py::");
		name->end = strchrnul(name->in, ':');
	} else if (colon && colon[1] && strchr("*~^+", colon[1])) {
		name->in = colon + 2;
		name->end = strchrnul(name->in, ' ');
	}
}

/* Rust writes a trait's method as "<Type as Trait>::method", and people as "Type::method". */
static void unwrap_trait(struct shortening *name)
{
	const char *after = past_group(name->in, name->end, '>'), *end = name->end;
	const char *type = name->in + 1, *as = memmem(type, after - type, " as ", strlen(" as "));
	char *inner = strndup(type, (as ?: after - (after > type)) - type);
	char *plain = inner && *inner != '<' ? short_name(inner, name->kept) : NULL;

	name->out = stpcpy(name->out, plain ?: "");
	name->in = after < end ? after : end;
	free(inner);
	free(plain);
}

static void skip_qualifiers(struct shortening *name)
{
	static const char *const qualifiers[] = { " const", " volatile", " &&", " &" };

	for (size_t i = 0; i < sizeof(qualifiers) / sizeof(*qualifiers); i++) {
		if (starts_with(name->in, qualifiers[i]))
			name->in += strlen(qualifiers[i]);
	}
}

static void shorten_next(struct shortening *name)
{
	const char *in = name->in;

	if (wrote(name, "operator") && (starts_with(in, "()") || strchr("<>-", *in))) {
		copy(name, *in == '(' ? 2 : strspn(in, "<>-="));
	} else if (starts_with(in, ANONYMOUS)) {
		name->in += strlen(ANONYMOUS);
	} else if (starts_with(in, "[abi:")) {
		name->in = past_group(in, name->end, ']');
	} else if (*in == '(' && wrote(name, ".")) { /* Go's receiver, as in "pkg.(*Type).Method" */
		name->in += strspn(in, "(*");
		copy(name, strcspn(name->in, ")"));
		name->in += *name->in == ')';
	} else if (*in == '(' && !(name->kept & NAME_PARAMETERS)) {
		name->in = past_group(in, name->end, ')');
		skip_qualifiers(name);
	} else if (*in == '<' && !(name->kept & NAME_TEMPLATES)) {
		name->in = past_group(in, name->end, '>');
		name->out -= wrote(name, "::") ? 2 : 0;
		*name->out = '\0';
	} else if (*in == ' ' &&
		   !(name->out > name->start && is_word(name->out[-1]) && is_word(in[1]))) {
		name->in++;
	} else {
		copy(name, 1);
	}
}

char *short_name(const char *text, unsigned kept)
{
	struct shortening name = { .in = text,
				   .end = text + strlen(text),
				   .start = calloc(strlen(text) + 1, 1),
				   .kept = kept };

	if (!name.start)
		return NULL;
	name.out = name.start;
	trim_generated(&name);
	if (*name.in == '<' && strstr(name.in, ">::"))
		unwrap_trait(&name);
	while (name.in < name.end)
		shorten_next(&name);
	return name.start;
}

static bool is_variant(const char *suffix)
{
	static const char *const variants[] = { "_avx*", "_evex*",   "_sse*",  "_ssse3*", "_erms",
						"_fma*", "_generic", "_asimd", "_sve*",	  "_mte" };

	for (size_t i = 0; i < sizeof(variants) / sizeof(*variants); i++) {
		if (fnmatch(variants[i], suffix, 0) == 0)
			return true;
	}
	return false;
}

void short_name_drop_variant(char *name)
{
	if (fnmatch("__[a-z]*", name, 0) != 0)
		return;
	for (char *mark = name + 2; (mark = strchr(mark + 1, '_'));) {
		if (is_variant(mark)) {
			*mark = '\0';
			memmove(name, name + 2, strlen(name + 2) + 1);
			return;
		}
	}
}
