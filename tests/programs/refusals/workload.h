#ifndef PROGRAMS_WORKLOAD_H
#define PROGRAMS_WORKLOAD_H

/* The kernel ignores an anonymous mapping's descriptor, so this one marks the workload's own. */
#define WORKLOAD_FD (-2)

#endif
