// steadycount for C++11 and later: a set that closes itself, and a guard that counts a scope.
#ifndef STEADYCOUNT_HPP
#define STEADYCOUNT_HPP

#include <memory>
#include <stdexcept>
#include <steadycount.h>
#include <string>

namespace steady
{

// A call failed, or a count is not full.
class Error : public std::runtime_error
{
public:
	Error(const char *cause, const std::string &message, const char *remedy)
	    : std::runtime_error(remedy && *remedy ? message + "; " + remedy : message),
	      cause_(cause)
	{
	}

	explicit Error(const steady_error &error) : Error(error.cause, error.message, error.remedy)
	{
	}

	// A stable word, such as "no-pmu".
	const std::string &cause() const noexcept
	{
		return cause_;
	}

	// Throw if a call of the C interface failed.
	static void check(int result)
	{
		if (result < 0) {
			steady_error error;

			steady_explain(result, &error);
			throw Error(error);
		}
	}

private:
	std::string cause_;
};

class Set
{
public:
	explicit Set(const char *events = "instructions", const steady_options *options = nullptr)
	    : set_(nullptr, steady_close)
	{
		steady_error error;

		set_.reset(steady_open(events, options, &error));
		if (!set_)
			throw Error(error);
	}

	// The whole reading, whatever its status.
	steady_reading read(const char *event = "instructions") const
	{
		steady_reading reading;

		Error::check(steady_read(get(), event, &reading));
		return reading;
	}

	// Throws unless the event was counted in full.
	uint64_t count(const char *event = "instructions") const
	{
		const steady_reading reading = read(event);

		if (reading.status != STEADY_COUNTED)
			throw Error(reading.cause,
				    std::string(event) + " is " +
					    steady_status_name(reading.status) + ": " +
					    reading.detail,
				    reading.remedy);
		return reading.value;
	}

	steady_set *get() const noexcept
	{
		return set_.get();
	}

private:
	std::unique_ptr<steady_set, void (*)(steady_set *)> set_;
};

// Counts from its construction to the end of its scope, however that is left.
class Scope
{
public:
	__attribute__((always_inline)) explicit Scope(steady_set *set) : set_(set)
	{
		const int result = steady_start(set);

		if (result < 0)
			Error::check(result);
	}

	__attribute__((always_inline)) explicit Scope(const Set &set) : Scope(set.get())
	{
	}

	__attribute__((always_inline)) ~Scope()
	{
		steady_stop(set_);
	}

	Scope(const Scope &) = delete;
	Scope &operator=(const Scope &) = delete;

private:
	steady_set *set_;
};

} // namespace steady

#endif
