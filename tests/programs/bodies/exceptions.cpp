/*
 * An exception that passes destructors and is thrown again, and a C++20 coroutine.
 *
 * shared_tolerance = 0.02
 */
#include <coroutine>

namespace
{
int destroyed;

struct Guard {
	~Guard()
	{
		destroyed++;
	}
};

[[gnu::noinline]] void descend(int depth)
{
	Guard guard;
	if (depth == 0)
		throw 7;
	descend(depth - 1);
}

struct Task {
	struct promise_type : std::suspend_always {
		Task get_return_object()
		{
			return { std::coroutine_handle<promise_type>::from_promise(*this) };
		}
		std::suspend_always initial_suspend()
		{
			return {};
		}
		std::suspend_always final_suspend() noexcept
		{
			return {};
		}
		void return_void()
		{
		}
		void unhandled_exception()
		{
			throw;
		}
	};
	std::coroutine_handle<> handle;
};

Task count_then_throw(int &turns)
{
	for (turns = 0; turns < 5; turns++)
		co_await std::suspend_always{};
	descend(1);
}
} // namespace

extern "C" int body()
{
	int turns = 0, caught = 0;
	Task task = count_then_throw(turns);

	try {
		while (!task.handle.done())
			task.handle.resume();
	} catch (int value) {
		caught = value;
	}
	task.handle.destroy();
	return turns != 5 || caught != 7 || destroyed != 2;
}
