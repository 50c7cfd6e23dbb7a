/* turns [CASE [ARGUMENT]]: run a case, or list them. */
#include "turns.h"

#include <string.h>

extern const struct turns_case first_case[] __asm__("__start_turns_cases");
extern const struct turns_case end_of_cases[] __asm__("__stop_turns_cases");

const char *case_argument;

int main(int argc, char **argv)
{
	case_argument = argc > 2 ? argv[2] : "0";
	for (const struct turns_case *next = first_case; next < end_of_cases; next++) {
		if (argc == 1) {
			puts(next->name);
		} else if (strcmp(next->name, argv[1]) == 0) {
			next->run();
			return 0;
		}
	}
	return argc > 1;
}
