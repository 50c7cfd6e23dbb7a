#include <gtest/gtest.h>
#include <steadycount.hpp>
#include <steadycount/test.h>
#include <thread>

#define CASE(name) TEST(Case, name)
#include "cases.h"

static steady::Set translated(const char *events)
{
	steady_options options = {};

	options.size = sizeof(options);
	options.source = STEADY_SOURCE_TRANSLATOR;
	return steady::Set(events, &options);
}

static uint64_t guarded(const steady::Set &set, size_t size)
{
	{
		steady::Scope scope(set);

		spin(size);
	}
	return set.count();
}

TEST(Guard, CountsItsScope)
{
	const steady::Set set = translated("instructions");

	guarded(set, 1);
	EXPECT_EQ(guarded(set, 1100) - guarded(set, 100), 2000U);
}

TEST(Guard, StopsWhenAnExceptionLeaves)
{
	const steady::Set set = translated("instructions");

	try {
		steady::Scope scope(set);

		throw 1;
	} catch (int) {
		const uint64_t count = set.count();

		spin(1000);
		EXPECT_EQ(set.count(), count);
	}
}

TEST(Guard, ThrowsRatherThanGiveAFalseNumber)
{
	const steady::Set set = translated("instructions,task-clock");

	EXPECT_THROW(set.count(), steady::Error);
	guarded(set, 1);
	EXPECT_EQ(set.read("task-clock").status, STEADY_INFLATED);
	EXPECT_THROW(set.count("task-clock"), steady::Error);
	EXPECT_THROW(steady::Set("no-such-event"), steady::Error);
}

TEST(Threads, ThoseThatABlockStartsAreCounted)
{
	steady_cost *cost;

	STEADY_MEASURE(cost, std::thread(spin, 1000000).join());
	EXPECT_EQ(steady_cost_error(cost), nullptr);
	EXPECT_GT(steady_cost_instructions(cost), 2000000U);
	steady_cost_free(cost);
}

static void throw_from_a_block()
{
	STEADY_ASSERT_AT_MOST(1, throw 1);
}

TEST(Guard, AnExceptionMayLeaveAnAssertion)
{
	EXPECT_THROW(throw_from_a_block(), int);
	STEADY_ASSERT_AT_MOST(2020, spin(1000));
}
