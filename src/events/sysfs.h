/* Reading the host's files while noting shortages, which must not pass for a file's absence. */
#ifndef EVENTS_SYSFS_H
#define EVENTS_SYSFS_H

#include "host/host.h"

#define SYSFS_DESCRIPTORS 2 /* a folder, and a file in it */

#define sysfs_text(...) sysfs_note(host_text(__VA_ARGS__))
#define sysfs_visit(...) sysfs_note(host_directory_visit(__VA_ARGS__))

/* Return: @result. */
ssize_t sysfs_note(ssize_t result);
/* How many reads have failed for want of a descriptor, in any thread. */
unsigned sysfs_shortages(void);

#endif
