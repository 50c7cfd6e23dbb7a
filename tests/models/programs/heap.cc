// Every form of new, for test_heap.py. Each case holds more than the one before.
#include "measure.h"

#include <new>

struct alignas(256) Aligned {
	char bytes[512];
};

template <typename T> static T *kept(T *block)
{
	KEEP(block);
	return block;
}

CASE forms()
{
	static long place;

	delete kept(new long);
	delete[] kept(new char[100]);
	delete kept(new (std::nothrow) int);
	delete[] kept(new (std::nothrow) char[30]);
	delete kept(new Aligned);
	delete[] kept(new (std::nothrow) Aligned[2]);
	kept(new (&place) long);
	delete[] kept(new char[1000]);
}

CASE after_the_throw()
{
	delete[] kept(new char[5000]);
}

CASE throwing()
{
	volatile size_t huge = size_t(1) << 60;

	try {
		kept(new char[huge]);
	} catch (const std::bad_alloc &) {
	}
	after_the_throw();
}

int main(int argc, char **)
{
	MEASURE(forms);
	if (argc > 1)
		MEASURE(throwing);
}
