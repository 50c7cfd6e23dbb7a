/* A flame graph as a page: the frames as lines of text, and flamegraph.html to draw them. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/html.h"
#include "base/options.h"
#include "tools/profile/profile.h"

static const char viewer[] = {
#include "flamegraph.html.inc"
	0
};

static const char page_start[] =
	"<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
	"<style>:root{color-scheme:light dark}body{margin:16px}</style>\n<title>";

/* The earlier profile's costs by name alone, as the program's file may have been renamed. */
struct earlier_costs {
	struct steady_profile *profile;
	struct call_tree *tree; /* with inclusive costs if @profile has stacks, else self costs */
	size_t known_nodes;
	uint32_t *path; /* the node at each depth of the current stack */
	bool pruned;
};

/* Frames must be given depth first. */
static uint32_t earlier_node(struct earlier_costs *earlier, const struct steady_frame *frame)
{
	size_t depth = earlier->profile->has_stacks ? frame->depth : 0;
	uint32_t name = call_tree_name(earlier->tree, frame->function->name, "");

	return earlier->path[depth + 1] =
		       call_tree_child(earlier->tree, earlier->path[depth], TREE_CALLED, name, 0);
}

static bool read_earlier(struct earlier_costs *earlier, size_t later_frames)
{
	const struct call_graph *graph = profile_graph(earlier->profile);

	if (!graph)
		return false;
	earlier->tree = call_tree_new(graph->event_count);
	earlier->path = calloc(graph->frame_count + later_frames + 2, sizeof(*earlier->path));
	if (!earlier->tree || !earlier->path)
		return false;
	for (size_t i = 0; i < graph->frame_count; i++) {
		uint32_t node = earlier_node(earlier, &graph->frames[i]);

		counts_add(call_tree_counts(earlier->tree, node), graph->frames[i].inclusive,
			   graph->event_count);
	}
	earlier->known_nodes = earlier->tree->nodes.count;
	return !earlier->tree->failed;
}

/* Write the earlier count of each event of @profile, or "?" where it is unknown. */
static void write_earlier(FILE *stream, const struct steady_profile *profile,
			  const struct earlier_costs *earlier, const uint64_t *counts)
{
	for (size_t i = 0; i < profile->events.count; i++) {
		ssize_t event =
			steady_profile_find_event(earlier->profile, profile->events.items[i]);

		if (event < 0 || !counts)
			fputs(" ?", stream);
		else
			fprintf(stream, " %" PRIu64, counts[event]);
	}
}

static const uint64_t *earlier_counts(struct earlier_costs *earlier,
				      const struct steady_frame *frame)
{
	uint32_t node = earlier_node(earlier, frame);

	/* A function with no symbol is named by its address, which moves between builds. */
	if (node >= earlier->known_nodes && (earlier->pruned || frame->function->unnamed))
		return NULL;
	return call_tree_counts(earlier->tree, node);
}

/* A line is "DEPTH FUNCTION INLINED CALLS SELF... [EARLIER...]". The first is the whole profile. */
static void write_frames(FILE *stream, const struct steady_profile *profile,
			 struct earlier_costs *earlier)
{
	const struct call_graph *graph = profile->graph;

	fputs("<pre hidden class=\"frames\">0 0 0 0", stream);
	for (size_t i = 0; i < graph->event_count; i++)
		fputs(" 0", stream);
	if (earlier->profile)
		write_earlier(stream, profile, earlier, earlier->profile->totals);
	for (const struct steady_frame *frame = graph->frames;
	     frame < graph->frames + graph->frame_count; frame++) {
		fprintf(stream, "\n%zu %zu %d %" PRIu64, frame->depth + 1,
			frame->function->index + 1, frame->inlined, frame->calls);
		for (size_t i = 0; i < graph->event_count; i++)
			fprintf(stream, " %" PRIu64, frame->self[i]);
		if (earlier->profile)
			write_earlier(stream, profile, earlier, earlier_counts(earlier, frame));
	}
	fputs("</pre>\n", stream);
}

static void write_functions(FILE *stream, const struct call_graph *graph)
{
	fputs("<pre hidden class=\"functions\">all\t", stream);
	for (size_t i = 0; i < graph->function_count; i++) {
		fputc('\n', stream);
		html_write_text(stream, graph->functions[i].name);
		fputc('\t', stream);
		html_write_text(stream, basename(graph->functions[i].object));
	}
	fputs("</pre>\n", stream);
}

static void write_element(FILE *stream, const struct steady_profile *profile,
			  const struct steady_flamegraph_options *options,
			  struct earlier_costs *earlier)
{
	ssize_t first = steady_profile_find_event(profile, options->event);

	fprintf(stream,
		"<section class=\"flamegraph\" data-event=\"%zd\" data-growth=\"%s\">\n<h2>",
		first < 0 ? 0 : first,
		!earlier->profile	       ? ""
		: earlier->profile->has_stacks ? "stack"
					       : "function");
	html_write_text(stream, options->title);
	fputs("</h2>\n<pre hidden class=\"events\">", stream);
	for (size_t i = 0; i < profile->events.count; i++) {
		fputs(i ? "\t" : "", stream);
		html_write_text(stream, profile->events.items[i]);
	}
	fputs("</pre>\n", stream);
	write_functions(stream, profile->graph);
	write_frames(stream, profile, earlier);
	fprintf(stream, "%s</section>\n", viewer);
}

static void write_page(FILE *stream, const struct steady_profile *profile,
		       const struct steady_flamegraph_options *options,
		       struct earlier_costs *earlier)
{
	fputs(page_start, stream);
	html_write_text(stream, options->title);
	fputs("</title></head><body>\n", stream);
	write_element(stream, profile, options, earlier);
	fputs("</body></html>\n", stream);
}

int steady_profile_write_flamegraph(struct steady_profile *profile,
				    const struct steady_flamegraph_options *given, FILE *stream)
{
	struct steady_flamegraph_options options = { 0 };
	struct earlier_costs earlier = { 0 };
	ssize_t count = steady_profile_frame_count(profile);
	bool fine;

	if (count < 0)
		return (int)count;
	if (options_copy(&options, sizeof(options), given, "steady_flamegraph_options", NULL) < 0)
		return -EINVAL;
	options.title = options.title ?: "Flame graph";
	earlier.profile = options.before;
	earlier.pruned = options.before_is_pruned;
	fine = !earlier.profile || read_earlier(&earlier, count);
	if (fine)
		(options.fragment ? write_element : write_page)(stream, profile, &options,
								&earlier);
	fine = fine && !(earlier.tree && earlier.tree->failed);
	call_tree_free(earlier.tree);
	free(earlier.path);
	return !fine ? -ENOMEM : fflush(stream) || ferror(stream) ? -EIO : 0;
}
