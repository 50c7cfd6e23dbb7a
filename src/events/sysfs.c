#include "events/sysfs.h"

#include <errno.h>
#include <stdatomic.h>

static atomic_uint shortages;

ssize_t sysfs_note(ssize_t result)
{
	if (result == -EMFILE || result == -ENFILE)
		shortages++;
	return result;
}

unsigned sysfs_shortages(void)
{
	return shortages;
}
