#include "json/values.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/utf8.h"

json_t *json_add(json_t *parent, const char *key, json_t *value)
{
	char *valid = key && !utf8_is_valid(key) ? utf8_repair(key) : NULL;
	int ret = key ? json_object_set_new(parent, valid ?: key, value)
		      : json_array_append_new(parent, value);

	free(valid);
	return ret < 0 ? NULL : value;
}

json_t *json_add_object(json_t *parent, const char *key)
{
	return json_add(parent, key, json_object());
}

json_t *json_add_list(json_t *parent, const char *key)
{
	return json_add(parent, key, json_array());
}

json_t *json_add_flag(json_t *parent, const char *key, bool value)
{
	return json_add(parent, key, json_boolean(value));
}

json_t *json_add_count(json_t *parent, const char *key, uint64_t value)
{
	if (value > INT64_MAX)
		return json_add(parent, key, json_sprintf("%" PRIu64, value));
	return json_add(parent, key, json_integer((json_int_t)value));
}

json_t *json_add_count_if(json_t *parent, const char *key, bool known, uint64_t value)
{
	return known ? json_add_count(parent, key, value) : json_add(parent, key, json_null());
}

json_t *json_add_real(json_t *parent, const char *key, double value)
{
	return json_add(parent, key, isfinite(value) ? json_real(value) : json_null());
}

json_t *json_add_text(json_t *parent, const char *key, const char *text)
{
	char *valid = text && !utf8_is_valid(text) ? utf8_repair(text) : NULL;
	json_t *value = text ? json_string(valid ?: text) : json_null();

	free(valid);
	return json_add(parent, key, value);
}

json_t *json_add_texts(json_t *parent, const char *key, const char *const *texts, size_t count)
{
	json_t *list = json_add_list(parent, key);

	for (size_t i = 0; i < count; i++)
		if (!json_add_text(list, NULL, texts[i]))
			return NULL;
	return list;
}

const char *json_text_in(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

bool json_to_count(const json_t *value, uint64_t *count)
{
	bool valid = json_is_integer(value) && json_integer_value(value) >= 0;

	*count = valid ? json_integer_value(value) : 0;
	return valid;
}
