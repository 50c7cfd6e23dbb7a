// Stands in for Google Benchmark where that is linked statically, which Debian's cannot be. It has
// the same symbols and calls them directly, in the way of releases 1.5 and 1.6.
#include <string>

#define NOT_INLINED __attribute__((noinline, optimize("O0")))

namespace benchmark
{
struct Timer {
	double other[3], real_used, cpu_used, manual_used;
};

struct BenchmarkName {
	const char *text;
	NOT_INLINED std::string str() const
	{
		return text;
	}
};

struct State {
	long left = 0, leftover = 0, iterations;
	NOT_INLINED State(long count, void *, int, int, Timer *) : iterations(count)
	{
	}
	NOT_INLINED void StartKeepRunning()
	{
		asm volatile(".rept 90\nnop\n.endr");
	}
	NOT_INLINED void FinishKeepRunning()
	{
		asm volatile(".rept 90\nnop\n.endr");
	}
};
} // namespace benchmark

template <int nops> static void run(const benchmark::BenchmarkName &name)
{
	for (long iterations = 1;; iterations *= 10) {
		benchmark::Timer timer = {};

		name.str();
		benchmark::State state(iterations, nullptr, 0, 1, &timer);
		state.StartKeepRunning();
		for (long left = state.iterations; left; left--)
			asm volatile(".rept %c0\nnop\n.endr" : : "i"(nops));
		state.FinishKeepRunning();
		if (timer.cpu_used >= 0)
			return;
	}
}

int main()
{
	static const benchmark::BenchmarkName names[] = {
		{ "short" }, { "a name too long to be held in place" }
	};

	run<100>(names[0]);
	run<3000>(names[1]);
}
