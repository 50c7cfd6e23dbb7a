#include "tools/profile/profile.h"

#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "base/lock.h"
#include "tools/profile/elf_file.h"
#include "tools/profile/image.h"

struct site {
	uint64_t offset, count;
};

struct object {
	char *path;
	ARRAY(struct site) sites;
};

struct table {
	ARRAY(struct steady_profile_row) rows;
	bool ready;
};

struct steady_profile {
	ARRAY(struct object) objects;
	size_t latest; /* sites come in runs from one object */
	uint64_t total;
	struct table tables[STEADY_BY_LINE + 1];
};

/* The state of steady_profile_of(). */
struct copy {
	struct steady_profile *profile;
	const char *path;
	struct object *object;
	bool failed;
};

/* Guards the images, and libdw, which is not thread-safe. */

struct steady_profile *steady_profile_new(void)
{
	return calloc(1, sizeof(struct steady_profile));
}

void steady_profile_free(struct steady_profile *profile)
{
	if (!profile)
		return;
	for (size_t i = 0; i < profile->objects.count; i++) {
		free(profile->objects.items[i].path);
		free(profile->objects.items[i].sites.items);
	}
	free(profile->objects.items);
	free(profile->tables[STEADY_BY_FUNCTION].rows.items);
	free(profile->tables[STEADY_BY_LINE].rows.items);
	free(profile);
}

static struct object *object_at(struct steady_profile *profile, const char *path)
{
	size_t count = profile->objects.count;
	char *copy;

	for (size_t tried = 0; tried < count; tried++) {
		if (strcmp(profile->objects.items[profile->latest].path, path) == 0)
			return &profile->objects.items[profile->latest];
		profile->latest = (profile->latest + 1) % count;
	}
	copy = strdup(path);
	if (!copy || !array_append(&profile->objects, .path = copy)) {
		free(copy);
		return NULL;
	}
	profile->latest = count;
	return &profile->objects.items[count];
}

static bool add_site(struct steady_profile *profile, struct object *object, uint64_t offset,
		     uint64_t count)
{
	if (!object || !array_append(&object->sites, offset, count))
		return false;
	profile->total += count;
	return true;
}

int steady_profile_add(struct steady_profile *profile, const char *object, uint64_t offset,
		       uint64_t count)
{
	if (!profile || !object)
		return -EINVAL;
	profile->tables[STEADY_BY_FUNCTION].ready = profile->tables[STEADY_BY_LINE].ready = false;
	return add_site(profile, object_at(profile, object), offset, count) ? 0 : -ENOMEM;
}

static void copy_site(const struct steady_site *site, void *context)
{
	struct copy *copy = context;

	if (site->object != copy->path) {
		copy->path = site->object;
		copy->object = object_at(copy->profile, site->object);
	}
	if (!add_site(copy->profile, copy->object, site->offset, site->count))
		copy->failed = true;
}

struct steady_profile *steady_profile_of(struct steady_set *set, struct steady_error *error)
{
	struct copy copy = { .profile = steady_profile_new() };
	int ret = copy.profile ? steady_sites(set, copy_site, &copy) : -ENOMEM;

	if (ret == 0 && !copy.failed)
		return copy.profile;
	steady_profile_free(copy.profile);
	if (ret == -ENODATA) {
		error_set(error, ENODATA, "no-profile", "the translator made no profile");
		error_set_remedy(error, "open the set with the profile option, and stop it first");
	} else {
		steady_explain(ret ?: -ENOMEM, error);
	}
	return NULL;
}

uint64_t steady_profile_total(const struct steady_profile *profile)
{
	return profile ? profile->total : 0;
}

/* Neighbouring instructions mostly share a line, so adding them up here saves sorting them. */
static bool add_row(struct table *table, struct steady_profile_row row)
{
	struct steady_profile_row *last =
		table->rows.count ? &table->rows.items[table->rows.count - 1] : NULL;

	if (!row.name)
		return false;
	if (last && last->name == row.name && last->object == row.object &&
	    last->file == row.file && last->line == row.line) {
		last->instructions += row.instructions;
		return true;
	}
	return array_append(&table->rows, row.name, row.object, row.file, row.line,
			    row.instructions);
}

/* Generated code, or a file that is gone, makes one row. */
static bool add_opaque_object(struct table *table, const struct object *object)
{
	struct steady_profile_row row = { .name = basename(object->path), .object = object->path };

	for (size_t i = 0; i < object->sites.count; i++)
		row.instructions += object->sites.items[i].count;
	return add_row(table, row);
}

static bool add_object(struct table *table, const struct object *object, struct image *image,
		       struct lines *lines)
{
	struct function *functions = image->functions.list.items;
	size_t count = image->functions.list.count, index = 0;
	uint64_t *without_line = calloc(count, sizeof(*without_line));
	bool fine = without_line;

	for (size_t i = 0; fine && i < object->sites.count; i++) {
		const struct site *site = &object->sites.items[i];
		uint64_t address = image_address(image, site->offset);
		struct steady_profile_row row = { .object = object->path,
						  .instructions = site->count };

		index = functions_find(&image->functions, address, index);
		row.file = lines ? lines_find(lines, address, &row.line) : NULL;
		if (row.file) {
			row.name = function_name(&functions[index], object->path);
			fine = add_row(table, row);
		} else {
			without_line[index] += site->count;
		}
	}
	for (size_t i = 0; fine && i < count; i++) {
		struct steady_profile_row row = { .object = object->path,
						  .instructions = without_line[i] };

		if (row.instructions) {
			row.name = function_name(&functions[i], object->path);
			fine = add_row(table, row);
		}
	}
	free(without_line);
	return fine;
}

static bool fill_table(struct steady_profile *profile, enum steady_profile_by by)
{
	struct table *table = &profile->tables[by];
	bool fine = true;

	table->rows.count = 0;
	library_lock();
	for (size_t i = 0; fine && i < profile->objects.count; i++) {
		const struct object *object = &profile->objects.items[i];
		struct image *image = image_get(object->path);
		struct lines *lines = image && by == STEADY_BY_LINE ? image_lines(image) : NULL;

		fine = image ? add_object(table, object, image, lines)
			     : add_opaque_object(table, object);
	}
	library_unlock();
	table->rows.count = rows_merge(table->rows.items, table->rows.count);
	array_sort(&table->rows, row_by_cost);
	table->ready = fine;
	return fine;
}

int steady_profile_rows(struct steady_profile *profile, enum steady_profile_by by,
			const struct steady_profile_row **rows, size_t *count)
{
	if (!profile || (by != STEADY_BY_FUNCTION && by != STEADY_BY_LINE))
		return -EINVAL;
	if (!profile->tables[by].ready && !fill_table(profile, by))
		return -ENOMEM;
	*rows = profile->tables[by].rows.items;
	*count = profile->tables[by].rows.count;
	return 0;
}

bool profile_describe_libc(const struct steady_profile *profile, char *text, size_t size)
{
	for (size_t i = 0; i < profile->objects.count; i++) {
		if (elf_file_describe_libc(profile->objects.items[i].path, text, size))
			return true;
	}
	return false;
}
