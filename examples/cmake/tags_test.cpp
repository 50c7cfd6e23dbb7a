#include <gtest/gtest.h>
#include <numeric>
#include <steadycount/test.h>

#include "tags.h"

static std::vector<int> distinct_tags(size_t count)
{
	std::vector<int> tags(count);

	std::iota(tags.begin(), tags.end(), 0);
	return tags;
}

TEST(UniqueTags, KeepsFirstAppearances)
{
	EXPECT_EQ(unique_tags({ 3, 1, 3, 2, 1 }), (std::vector<int>{ 3, 1, 2 }));
}

TEST(UniqueTags, IsLinear)
{
	STEADY_ASSERT_GROWTH(STEADY_O_N, n, (500, 1000, 2000, 4000), auto tags = distinct_tags(n),
			     unique_tags(tags));
}

TEST(UniqueTags, MatchesItsBaseline)
{
	auto tags = distinct_tags(2000);

	STEADY_ASSERT_BASELINE("unique_tags", unique_tags(tags));
}
