// A Google Benchmark suite of ordinary work, most of which depends on the state of the heap.
#include <algorithm>
#include <benchmark/benchmark.h>
#include <list>
#include <map>
#include <regex>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

static unsigned scrambled(unsigned number)
{
	return number * 2654435761U >> 8;
}

template <typename Map> static void fill_map(benchmark::State &state)
{
	for (auto _ : state) {
		Map map;
		for (int i = 0; i < state.range(0); i++)
			map[scrambled(i)] = i;
		benchmark::DoNotOptimize(map);
	}
}

template <typename Sequence> static void grow(benchmark::State &state)
{
	for (auto _ : state) {
		Sequence items;
		for (int i = 0; i < state.range(0); i++)
			items.push_back(std::string(scrambled(i) % 200, 'x'));
		benchmark::DoNotOptimize(items);
	}
}

static void sort(benchmark::State &state)
{
	std::vector<unsigned> items(state.range(0));

	for (auto _ : state) {
		state.PauseTiming();
		for (size_t i = 0; i < items.size(); i++)
			items[i] = scrambled(i);
		state.ResumeTiming();
		std::sort(items.begin(), items.end());
	}
}

static void format(benchmark::State &state)
{
	for (auto _ : state) {
		std::ostringstream out;
		for (int i = 0; i < state.range(0); i++)
			out << scrambled(i) / 7.0 << ' ';
		benchmark::DoNotOptimize(out);
	}
}

static void search(benchmark::State &state)
{
	std::string text(state.range(0), ' ');

	for (auto _ : state) {
		bool found = std::regex_search(text, std::regex("([a-z]+)@([a-z]+)\\.(org|net)"));
		benchmark::DoNotOptimize(found);
	}
}

static void sizes(benchmark::internal::Benchmark *family)
{
	family->RangeMultiplier(10)->Range(10, 10000);
#ifdef ITERATIONS
	family->Iterations(ITERATIONS);
#endif
}

BENCHMARK(fill_map<std::map<unsigned, int>>)->Name("map")->Apply(sizes);
BENCHMARK(fill_map<std::unordered_map<unsigned, int>>)->Name("hash")->Apply(sizes);
BENCHMARK(grow<std::vector<std::string>>)->Name("vector")->Apply(sizes);
BENCHMARK(grow<std::list<std::string>>)->Name("list")->Apply(sizes);
BENCHMARK(sort)->Apply(sizes);
BENCHMARK(format)->Apply(sizes);
BENCHMARK(search)->Apply(sizes);
BENCHMARK_MAIN();
