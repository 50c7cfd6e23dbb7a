/* The working part of a probe: its buffer, and what begin and end do. */
#ifndef TOOLS_CORES_RECORDER_H
#define TOOLS_CORES_RECORDER_H

#include "tools/cores/passes.h"
#include "tools/cores/ticks.h"

#include <steadycount/probe.h>

/* A recorder's first samples time the probe itself. */
#define EMPTY_PAIRS 31

struct sample_log;

struct recorder {
	struct steady_probe calls;
	struct sample_log *log;
	size_t mapped;
	struct steady_set *set; /* NULL without events */
	struct tick_clock clock;
	size_t event_count;
	bool absent[MAX_EVENTS]; /* events of the pass that this kind of core cannot count */
	size_t absent_count;
	bool faults;
};

/* Prepare to record @capacity calls on this thread. On failure, nothing is left open. */
int recorder_open(struct recorder *recorder, const struct event_pass *pass, size_t capacity,
		  bool faults, struct steady_error *error);
void recorder_close(struct recorder *recorder);

/* Label the samples to come. */
void recorder_set_phase(struct recorder *recorder, enum steady_phase phase);
/* Return: how many samples there are, the empty ones included. */
size_t recorder_count(const struct recorder *recorder);
uint64_t recorder_overflow(const struct recorder *recorder);
bool recorder_makes_syscalls(const struct recorder *recorder);
/* Store sample @index and, unless @counts is NULL, its count for each event of the pass. */
void recorder_sample(const struct recorder *recorder, size_t index, struct steady_sample *sample,
		     uint64_t *counts);

#endif
