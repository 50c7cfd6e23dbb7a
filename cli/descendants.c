#include "descendants.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "host/host.h"
#include "host/tasks.h"
#include "render/message.h"

#define FEW_TASKS 64

struct listed_process {
	int pid;
	struct task_status status;
	enum {
		UNRELATED,
		COUNTED,
		DESCENDANT
	} relation;
};

struct process_table {
	ARRAY(struct listed_process) rows; /* by PID */
};

static int add_process(const char *name, void *context)
{
	struct process_table *table = context;
	int pid = isdigit((unsigned char)*name) ? (int)strtol(name, NULL, 10) : 0;
	struct task_status status;

	if (pid && pid != getpid() && host_task_status(pid, false, &status))
		cli_append(&table->rows, pid, status, UNRELATED);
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
static void read_processes(struct process_table *table, const struct task_list *counted)
{
	char pid[16];

	snprintf(pid, sizeof(pid), "%d", counted->ids.items[0]);
	if (counted->ids.count == 1 && add_branch(table, pid) == 0)
		return;
	table->rows.count = 0;
	host_directory_visit("/proc", add_process, table);
}

static struct process_table read_descendants(const struct task_list *counted)
{
	struct process_table table = { 0 };
	struct listed_process *process;
	bool grew = true;

	read_processes(&table, counted);
	array_sort(&table.rows, by_pid);
	for (size_t i = 0; i < counted->ids.count; i++)
		if ((process = find(&table, counted->ids.items[i])))
			process->relation = COUNTED;
	while (grew) {
		grew = false;
		for (size_t i = 0; i < table.rows.count; i++) {
			process = &table.rows.items[i];

			const struct listed_process *parent = find(&table, process->status.parent);

			if (process->relation == UNRELATED && parent &&
			    parent->relation != UNRELATED) {
				process->relation = DESCENDANT;
				grew = true;
			}
		}
	}
	return table;
}

void descendants_add(struct task_list *processes)
{
	struct process_table table = read_descendants(processes);

	for (size_t i = 0; i < table.rows.count; i++) {
		const struct listed_process *process = &table.rows.items[i];
		bool is_zombie = process->status.state == 'Z' && process->status.threads == 1;

		if (process->relation == DESCENDANT && !is_zombie)
			cli_append(&processes->ids, process->pid);
	}
	free(table.rows.items);
}

struct uncounted_time descendants_time(const struct task_list *processes)
{
	struct process_table table = read_descendants(processes);
	struct uncounted_time time = { 0 };

	for (size_t i = 0; i < table.rows.count; i++) {
		const struct listed_process *process = &table.rows.items[i];

		time.counted += process->relation == COUNTED;
		time.living += process->relation == DESCENDANT ? process->status.own_ticks : 0;
		time.reaped += process->relation != UNRELATED ? process->status.child_ticks : 0;
	}
	free(table.rows.items);
	return time;
}

uint64_t descendants_busy_ms(const struct uncounted_time *before,
			     const struct uncounted_time *after)
{
	int64_t ticks = (int64_t)(after->living - before->living);

	/* A counted process that has ended is now in its parent's time for children. */
	if (after->counted == before->counted)
		ticks += (int64_t)(after->reaped - before->reaped);
	return ticks > 0 ? ticks * 1000 / sysconf(_SC_CLK_TCK) : 0;
}
