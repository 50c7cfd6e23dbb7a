// A Google Benchmark suite whose benchmarks run known numbers of no-ops.
#include <benchmark/benchmark.h>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#define NOPS(count) asm volatile(".rept " #count "\nnop\n.endr")

static const bool is_slow = std::getenv("SLOW"), fails = std::getenv("FAIL");

extern "C" __attribute__((noinline)) void planted()
{
	NOPS(2000);
}

static void plain(benchmark::State &state)
{
	NOPS(5000);
	for (auto _ : state)
		NOPS(1000);
	NOPS(5000);
}
BENCHMARK(plain)->Args({ 2, 3 });
BENCHMARK(plain)->MinTime(1000);
BENCHMARK(plain)->Repetitions(3);
BENCHMARK(plain)->UseManualTime();
BENCHMARK(plain)->Name("set_up")->Setup([](const benchmark::State &) { planted(); });

static void changing(benchmark::State &state)
{
	while (state.KeepRunning()) {
		NOPS(200);
		if (is_slow)
			planted();
		if (fails)
			state.SkipWithError("wrong result");
	}
}
BENCHMARK(changing);
BENCHMARK(changing)->Name("namesake");
BENCHMARK(plain)->Name("namesake");

static void batches(benchmark::State &state)
{
	while (state.KeepRunningBatch(7))
		NOPS(700);
}
BENCHMARK(batches);

static void paused(benchmark::State &state)
{
	for (auto _ : state) {
		state.PauseTiming();
		NOPS(9000);
		state.ResumeTiming();
		NOPS(300);
	}
}
BENCHMARK(paused);

template <int> static void first_call_is_slow(benchmark::State &state)
{
	static bool is_warm;

	for (auto _ : state) {
		for (int i = 0; !is_warm && i < 1000; i++)
			planted();
		is_warm = true;
		NOPS(500);
	}
}
BENCHMARK(first_call_is_slow<0>);
BENCHMARK(first_call_is_slow<1>)->Iterations(3);

struct fixture : benchmark::Fixture {
	void SetUp(benchmark::State &) override
	{
		planted();
	}
};

BENCHMARK_F(fixture, test)(benchmark::State &state)
{
	for (auto _ : state)
		NOPS(600);
}

static void lengthy(benchmark::State &state)
{
	for (auto _ : state) {
		for (int i = 0; i < 500; i++)
			planted();
		std::puts("an iteration");
	}
}
BENCHMARK(lengthy);

// The set-up makes a buffer that is too large for the heap, so each pass has new pages.
static void fresh_buffer(benchmark::State &state)
{
	auto buffer = static_cast<volatile char *>(std::malloc(64 << 20));

	for (auto _ : state) {
		for (size_t page = 0; page < 500; page++) {
			buffer[page * 4096] = 1;
			planted();
		}
	}
	std::free(const_cast<char *>(buffer));
}
BENCHMARK(fresh_buffer);

static void reads_clock(benchmark::State &state)
{
	std::srand(std::time(nullptr));
	for (auto _ : state)
		NOPS(100);
}
BENCHMARK(reads_clock);

static void skipped(benchmark::State &state)
{
	state.SkipWithError("not on this machine");
	for (auto _ : state)
		NOPS(1);
}
BENCHMARK(skipped);

static void threaded(benchmark::State &state)
{
	for (auto _ : state)
		NOPS(4000);
}
BENCHMARK(threaded)->Threads(3);

// Leaves the heap with free chunks of many sizes, which would change what malloc() costs.
static void heap_litter(benchmark::State &state)
{
	std::vector<void *> chunks(2000);

	for (size_t i = 0; i < chunks.size(); i++)
		chunks[i] = std::malloc(i * 37 % 3000);
	for (size_t i = 0; i < chunks.size(); i += 2)
		std::free(chunks[i]);
	for (auto _ : state)
		NOPS(100);
}
BENCHMARK(heap_litter);

static void heap_use(benchmark::State &state)
{
	for (auto _ : state) {
		std::vector<std::string> texts;

		for (size_t i = 0; i < 200; i++)
			texts.emplace_back(i * 13 % 700, 'x');
		benchmark::DoNotOptimize(texts);
	}
}
BENCHMARK(heap_use);

// With one of these, the library makes a further pass over each benchmark.
struct memory_manager : benchmark::MemoryManager {
	void Start()
	{
	}
	void Stop(Result &)
	{
	}
	void Stop(Result *)
	{
	}
};

int main(int argc, char **argv)
{
	memory_manager manager;

	benchmark::Initialize(&argc, argv);
	benchmark::RegisterMemoryManager(&manager);
	benchmark::RunSpecifiedBenchmarks();
}
