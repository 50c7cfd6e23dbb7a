/* Restrictions that a process puts on itself. Each returns false where the kernel lacks it. */
#ifndef PROGRAMS_FILTER_H
#define PROGRAMS_FILTER_H

#include <linux/seccomp.h>
#include <stdbool.h>

/* Give system call @number the seccomp action @action, and every other one @otherwise. */
bool filter_one_call(int number, unsigned action, unsigned otherwise);
/* No page may be writable and executable, or become executable: as systemd's
 * MemoryDenyWriteExecute. */
bool forbid_writable_code(void);
/* Only private, read-only mappings of files may be executable. */
bool forbid_generated_code(void);

#endif
