/* The children of some processes, with their children, and so on. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <steadycount/targets.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/units.h"
#include "host/host.h"
#include "host/tasks.h"

#define FEW_TASKS 64

struct listed_process {
	int pid;
	struct task_status status;
	enum {
		UNRELATED,
		LISTED,
		DESCENDANT
	} relation;
};

struct process_table {
	ARRAY(struct listed_process) rows; /* by PID */
	bool out_of_memory;
};

static int add_process(const char *name, void *context)
{
	struct process_table *table = context;
	int pid = isdigit((unsigned char)*name) ? (int)strtol(name, NULL, 10) : 0;
	struct task_status status;

	if (pid && pid != getpid() && host_task_status(pid, false, &status))
		table->out_of_memory |= !array_append(&table->rows, pid, status, UNRELATED);
	return 0;
}

static int by_pid(const void *a, const void *b)
{
	return COMPARE(((const struct listed_process *)a)->pid,
		       ((const struct listed_process *)b)->pid);
}

static struct listed_process *find(const struct process_table *table, int pid)
{
	return table->rows.count
		       ? bsearch(&(struct listed_process){ .pid = pid }, table->rows.items,
				 table->rows.count, sizeof(struct listed_process), by_pid)
		       : NULL;
}

static int add_children(const char *tid, void *context);

/* Add @pid and its descendants. Return: non-zero if reading every process is the better way. */
static int add_branch(struct process_table *table, const char *pid)
{
	size_t before = table->rows.count;
	char path[32];

	/* A child is listed twice if its parent thread ends meanwhile. */
	for (size_t i = 0; i < before; i++)
		if (table->rows.items[i].pid == strtol(pid, NULL, 10))
			return 0;
	add_process(pid, table);
	if (table->rows.count == before)
		return 0;
	snprintf(path, sizeof(path), "/proc/%d/task", table->rows.items[before].pid);
	return table->rows.items[before].status.threads > FEW_TASKS || before > FEW_TASKS ||
	       host_directory_visit(path, add_children, table);
}

static int add_children(const char *tid, void *table)
{
	char list[1024], *rest = list;
	ssize_t length = host_text(list, sizeof(list), "/proc/%s/task/%s/children", tid, tid);
	int result = length < 0 || (size_t)length + 2 >= sizeof(list);

	while (length > 0 && rest && !result)
		result = add_branch(table, strsep(&rest, " "));
	return result;
}

/*
 * A few descendants are found from each thread's list of children. Not every kernel has those, and
 * a large tree has too many to read; but each process names its parent.
 */
static void read_processes(struct process_table *table, const int *pids, size_t count)
{
	char pid[16];

	snprintf(pid, sizeof(pid), "%d", pids[0]);
	if (count == 1 && add_branch(table, pid) == 0)
		return;
	table->rows.count = 0;
	host_directory_visit("/proc", add_process, table);
}

static void mark_descendants(struct process_table *table)
{
	for (bool grew = true; grew;) {
		grew = false;
		for (size_t i = 0; i < table->rows.count; i++) {
			struct listed_process *process = &table->rows.items[i];
			const struct listed_process *parent = find(table, process->status.parent);

			if (process->relation == UNRELATED && parent &&
			    parent->relation != UNRELATED) {
				process->relation = DESCENDANT;
				grew = true;
			}
		}
	}
}

static struct steady_process describe(const struct listed_process *process)
{
	const struct task_status *status = &process->status;
	uint64_t tick_ns = NS_PER_SECOND / sysconf(_SC_CLK_TCK);

	return (struct steady_process){
		.pid = process->pid,
		.is_descendant = process->relation == DESCENDANT,
		/* A process also shows as a zombie when only its first thread has ended. */
		.has_ended = status->state == 'Z' && status->threads == 1,
		.cpu_ns = status->own_ticks * tick_ns,
		.reaped_ns = status->child_ticks * tick_ns,
	};
}

int steady_process_tree(const int *pids, size_t count,
			void (*visit)(const struct steady_process *process, void *context),
			void *context)
{
	struct process_table table = { 0 };

	if (count)
		read_processes(&table, pids, count);
	array_sort(&table.rows, by_pid);
	for (size_t i = 0; i < count; i++) {
		struct listed_process *listed = find(&table, pids[i]);

		if (listed)
			listed->relation = LISTED;
	}
	mark_descendants(&table);
	for (size_t i = 0; !table.out_of_memory && i < table.rows.count; i++) {
		struct steady_process process = describe(&table.rows.items[i]);

		if (table.rows.items[i].relation != UNRELATED)
			visit(&process, context);
	}
	free(table.rows.items);
	return table.out_of_memory ? -ENOMEM : 0;
}
