/* Work whose cost is known. */
#ifndef HARDWARE_WORK_H
#define HARDWARE_WORK_H

#include <sched.h>
#include <stdint.h>

/* Exactly 2 * @turns instructions, half of them branches. @turns is at least 1. */
static inline void work_spin(uint64_t turns)
{
#ifdef __aarch64__
	__asm__ volatile("1: subs %0, %0, #1\nb.ne 1b" : "+r"(turns) : : "cc", "memory");
#else
	__asm__ volatile("1: dec %0\njnz 1b" : "+r"(turns) : : "cc", "memory");
#endif
}

static inline int work_pin(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	return sched_setaffinity(0, sizeof(cpus), &cpus);
}

#endif
