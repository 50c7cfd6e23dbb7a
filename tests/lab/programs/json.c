/* json FILE KEY...: print the value at that path. A number indexes a list, and # gives its length.
 */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
	json_error_t error;
	json_t *value = argc > 1 ? json_load_file(argv[1], JSON_DISABLE_EOF_CHECK, &error) : NULL;

	for (int i = 2; i < argc && value; i++) {
		if (strcmp(argv[i], "#") == 0)
			value = json_integer((json_int_t)json_array_size(value));
		else if (json_is_array(value))
			value = json_array_get(value, strtoul(argv[i], NULL, 10));
		else
			value = json_object_get(value, argv[i]);
	}
	if (!value) {
		fputs("json: no such file or value\n", stderr);
		return 1;
	}
	puts(json_is_string(value) ? json_string_value(value)
				   : json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT));
	return 0;
}
