/* Handing on the translator's profile. */
#include "set/set.h"

struct site_visit {
	void (*visit)(const struct steady_site *site, void *context);
	void *context;
};

static void pass_site_on(const struct translator_site *site, void *context)
{
	const struct site_visit *user = context;

	user->visit(&(struct steady_site){ site->object, site->offset, site->count },
		    user->context);
}

int steady_sites(struct steady_set *set,
		 void (*visit)(const struct steady_site *site, void *context), void *context)
{
	KEEP_ERRNO;
	struct site_visit user = { visit, context };

	if (!set || set->state != SET_STOPPED)
		return -EINVAL;
	if (!set->translation.request.profile || !set->passes[set->pass_count - 1].begun)
		return -ENODATA;
	if (set->translation.region)
		translator_region_profile(set->translation.region, pass_site_on, &user);
	else if (set->translation.run)
		translator_run_profile(set->translation.run, pass_site_on, &user);
	else
		return -ENODATA;
	return 0;
}
