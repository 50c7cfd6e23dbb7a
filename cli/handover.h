/*
 * Loading elfutils and the C++ demangler takes longer than counting a short command. So the code
 * in cli/analysis is only in a second program, which is this one plus that code.
 */
#ifndef CLI_HANDOVER_H
#define CLI_HANDOVER_H

/* Remember the command line, before option parsing reorders it. */
void handover_init(int argc, char **argv);
/* Start again as the second program. Returns only if this is that program. */
void handover_to_analysis(void);

#endif
