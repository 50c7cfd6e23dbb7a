/* The supervisor's part in turns. */
#ifndef TRANSLATOR_TURNS_WATCHDOG_H
#define TRANSLATOR_TURNS_WATCHDOG_H

#include "translator/turns/schedule.h"

struct watchdog;

/* Set up the ledger's schedule, and start a thread to watch it. Return: NULL on failure. */
struct watchdog *watchdog_start(struct ledger *ledger);
/* Release the tasks that are left, and free @watchdog, which may be NULL. */
void watchdog_stop(struct watchdog *watchdog);

/* Return: the thread's state as /proc has it, such as 'R' or 'S'; 'X' if gone, '?' if unknown. */
char thread_state(int pid, int tid);

#endif
