/* markdown TEXT...: a paragraph for each text, and then a table with a row for each. */
#include "render/markdown.h"

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		markdown_code(stdout, argv[i], false);
		puts("\n");
	}
	puts("| text | end |\n|---|---|");
	for (int i = 1; i < argc; i++) {
		fputs("| ", stdout);
		markdown_code(stdout, argv[i], true);
		puts(" | end |");
	}
	return 0;
}
