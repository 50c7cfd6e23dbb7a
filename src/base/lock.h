/* One lock for the library's caches. It nests, and the child of a fork finds it free. */
#ifndef BASE_LOCK_H
#define BASE_LOCK_H

void library_lock(void);
void library_unlock(void);

#endif
