/* Each thread loads a batch of files, then waits for that batch's turn to be visited. */
#include <pthread.h>
#include <sched.h>

#include "command.h"
#include "inputs.h"
#include "json_load.h"

#define BATCH_FILES 32
#define BATCH_BYTES 49152 /* so that a thread holds one large file at a time */
#define FILES_PER_THREAD 128
#define MAX_THREADS 8

struct job {
	pthread_mutex_t lock;
	pthread_cond_t turn_ended;
	const struct input *unclaimed, *unvisited;
	int status;
	inputs_visitor *visit;
	void *context;
};

struct batch {
	const struct input *first;
	size_t count, loaded;
	struct result_file files[BATCH_FILES];
	struct steady_error error; /* of the file after those loaded */
};

static bool claim(struct job *job, struct batch *batch)
{
	off_t bytes = 0;

	batch->first = job->unclaimed;
	batch->count = 0;
	while (!job->status && job->unclaimed && batch->count < BATCH_FILES &&
	       bytes < BATCH_BYTES) {
		bytes += job->unclaimed->size;
		job->unclaimed = job->unclaimed->next;
		batch->count++;
	}
	return batch->count;
}

static void load(struct batch *batch)
{
	const struct input *input = batch->first;

	for (batch->loaded = 0; batch->loaded < batch->count; batch->loaded++, input = input->next)
		if (result_file_load(&batch->files[batch->loaded], input->path, &batch->error))
			return;
}

static void take_turn(struct job *job, const struct batch *batch)
{
	while (job->unvisited != batch->first)
		pthread_cond_wait(&job->turn_ended, &job->lock);
	for (size_t i = 0; i < batch->count; i++, job->unvisited = job->unvisited->next) {
		if (job->status)
			continue;
		job->status = i < batch->loaded ? job->visit(job->unvisited->path, &batch->files[i],
							     job->context)
						: cli_report(CLI_USAGE, &batch->error);
	}
	pthread_cond_broadcast(&job->turn_ended);
}

static void *work(void *shared)
{
	struct job *job = shared;
	struct batch batch;

	pthread_mutex_lock(&job->lock);
	while (claim(job, &batch)) {
		pthread_mutex_unlock(&job->lock);
		load(&batch);
		pthread_mutex_lock(&job->lock);
		take_turn(job, &batch);
		pthread_mutex_unlock(&job->lock);
		while (batch.loaded)
			result_file_release(&batch.files[--batch.loaded]);
		pthread_mutex_lock(&job->lock);
	}
	pthread_mutex_unlock(&job->lock);
	json_load_finish();
	return NULL;
}

int inputs_load(const struct inputs *inputs, inputs_visitor *visit, void *context)
{
	struct job job = {
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.turn_ended = PTHREAD_COND_INITIALIZER,
		.unclaimed = inputs->first,
		.unvisited = inputs->first,
		.visit = visit,
		.context = context,
	};
	pthread_t helpers[MAX_THREADS - 1];
	size_t started = 0, cpus;
	cpu_set_t allowed;

	/* The call fails on a machine with more CPUs than the set holds. */
	cpus = sched_getaffinity(0, sizeof(allowed), &allowed) ? MAX_THREADS : CPU_COUNT(&allowed);
	while (started + 1 < MAX_THREADS && started + 1 < cpus &&
	       started < inputs->count / FILES_PER_THREAD &&
	       pthread_create(&helpers[started], NULL, work, &job) == 0)
		started++;
	work(&job);
	while (started)
		pthread_join(helpers[--started], NULL);
	return job.status;
}
