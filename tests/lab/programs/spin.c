/* spin TURNS [CPU...]: run 2 * TURNS instructions, here or on each CPU in turn. */
#include <stdlib.h>

#include "hardware/work.h"

int main(int argc, char **argv)
{
	if (argc < 2)
		return 2;
	if (argc == 2)
		work_spin(strtoull(argv[1], NULL, 10));
	for (int i = 2; i < argc; i++) {
		if (work_pin((int)strtol(argv[i], NULL, 10)))
			return 1;
		work_spin(strtoull(argv[1], NULL, 10));
	}
	return 0;
}
