#include "tags.h"

#include <cstddef>
#include <unordered_set>

#ifdef PLANT_REGRESSION
// Shorter, and just as correct. A profile charges inlined code to its caller, so keep it apart.
[[gnu::noinline]] static bool already_listed(const std::vector<int> &listed, int tag)
{
	const int *values = listed.data();

	for (std::size_t i = 0, count = listed.size(); i < count; i++) {
		if (values[i] == tag)
			return true;
	}
	return false;
}

std::vector<int> unique_tags(const std::vector<int> &tags)
{
	std::vector<int> listed;

	for (int tag : tags) {
		if (!already_listed(listed, tag))
			listed.push_back(tag);
	}
	return listed;
}
#else
std::vector<int> unique_tags(const std::vector<int> &tags)
{
	std::unordered_set<int> seen(tags.size());
	std::vector<int> listed;

	for (int tag : tags) {
		if (seen.insert(tag).second)
			listed.push_back(tag);
	}
	return listed;
}
#endif
