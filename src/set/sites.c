/* Handing on what the translator's instruments have counted, by address or by call stack. */
#include <stdlib.h>
#include <string.h>

#include "base/objects.h"
#include "set/set.h"

struct site_visit {
	void (*visit)(const struct steady_site *site, void *context);
	void *context;
};

struct stack_visit {
	const struct steady_set *set;
	void (*visit)(const struct steady_stack_node *node, void *context);
	void *context;
};

static int visit_nodes(struct steady_set *set, bool kept, translator_node_visitor *visit,
		       void *context)
{
	const struct translation *translation = &set->translation;
	const struct translator_profile *profile;

	if (set->state != SET_STOPPED)
		return -EINVAL;
	if (!kept || !set->passes[set->pass_count - 1].begun ||
	    (!translation->region && !translation->run))
		return -ENODATA;
	set_collect(set);
	profile = translation->result.profile;
	if (!profile)
		return -ENODATA;
	return translator_profile_visit(profile, visit, context) ? 0 : -ENOMEM;
}

/* Only leaves have an exact address. A stack has a generating process in its object's name. */
static void pass_site_on(const struct steady_stack_node *node, void *context)
{
	static const char generated[] = OBJECT_GENERATED, unattributed[] = OBJECT_UNKNOWN;
	const size_t prefix = strlen(OBJECT_GENERATED_PREFIX);
	const struct site_visit *user = context;
	struct steady_site site = { node->to.object, node->to.offset,
				    node->counts[TRANSLATOR_INSTRUCTIONS], 0 };

	if (node->kind != STEADY_NODE_CODE || strcmp(site.object, unattributed) == 0)
		site = (struct steady_site){ unattributed, 0, site.count, 0 };
	else if (strncmp(site.object, OBJECT_GENERATED_PREFIX, prefix) == 0)
		site = (struct steady_site){ generated, site.offset, site.count,
					     (int)strtol(site.object + prefix, NULL, 10) };
	if (site.count)
		user->visit(&site, user->context);
}

int steady_sites(struct steady_set *set,
		 void (*visit)(const struct steady_site *site, void *context), void *context)
{
	KEEP_ERRNO;

	return set ? visit_nodes(set, set->translation.request.profile, pass_site_on,
				 &(struct site_visit){ visit, context })
		   : -EINVAL;
}

static void pass_node_on(const struct steady_stack_node *node, void *context)
{
	const struct stack_visit *user = context;
	struct steady_stack_node copy = *node;
	uint64_t counts[user->set->size];

	for (int i = 0; i < user->set->size; i++) {
		const struct slot *slot = &user->set->slots[i];

		counts[i] = slot->source == STEADY_SOURCE_TRANSLATOR
				    ? event_from_flows(slot->event, node->counts)
				    : 0;
	}
	copy.counts = counts;
	user->visit(&copy, user->context);
}

int steady_stacks(struct steady_set *set,
		  void (*visit)(const struct steady_stack_node *node, void *context), void *context)
{
	KEEP_ERRNO;

	return set ? visit_nodes(set, set->translation.request.stacks, pass_node_on,
				 &(struct stack_visit){ set, visit, context })
		   : -EINVAL;
}
