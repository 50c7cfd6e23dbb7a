/* json FILE KEY...: print the value at that path. A number indexes a list, and # is its length. */
#include <stdlib.h>
#include <string.h>

#include "json/values.h"

int main(int argc, char **argv)
{
	const json_t *value = json_load_file(argc > 1 ? argv[1] : "", JSON_DISABLE_EOF_CHECK, NULL);

	for (int i = 2; i < argc && value; i++) {
		if (strcmp(argv[i], "#") == 0)
			return printf("%zu\n", json_array_size(value) + json_object_size(value)) <
			       0;
		value = json_is_array(value) ? json_array_get(value, strtoul(argv[i], NULL, 10))
					     : json_object_get(value, argv[i]);
	}
	if (!value) {
		fputs("json: no such file or value\n", stderr);
		return 1;
	}
	return puts(json_string_value(value)
			    ?: json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_FRACTIONS)) <
	       0;
}
