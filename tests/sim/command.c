/* Boots the machine under the command: SIM_MACHINE names it; SIM_WATCHDOG and SIM_RIVAL add users.
 */
#include <stdlib.h>

#include "sim/sim.h"

__attribute__((constructor)) static void boot(void)
{
	const char *machine = getenv("SIM_MACHINE"), *rival = getenv("SIM_RIVAL");

	sim_boot(machine ? machine : "kaby-lake");
	if (getenv("SIM_WATCHDOG"))
		sim_start_watchdog();
	if (rival)
		sim_rival_pins((int)strtol(rival, NULL, 10));
}
