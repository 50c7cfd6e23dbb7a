/* A function's name without the parts that people leave out when they type it. */
#ifndef TOOLS_PROFILE_SHORT_NAME_H
#define TOOLS_PROFILE_SHORT_NAME_H

enum name_part {
	NAME_PARAMETERS = 1 << 0, /* with the qualifiers that follow them */
	NAME_TEMPLATES = 1 << 1,
};

/*
 * Return: @name with only those of these parts that are in @kept, and with spaces only between
 * words, to free(); or NULL for lack of memory.
 */
char *short_name(const char *name, unsigned kept);
/* glibc has a strlen() for each kind of CPU, such as __strlen_avx2_rtm. Make that "strlen". */
void short_name_drop_variant(char *name);

#endif
