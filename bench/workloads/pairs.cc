// Ordinary changes to C++ code that make it slower. See suites/model.py.
#include <algorithm>
#include <list>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#include "pair.h"

template <typename Map> static void count_keys()
{
	Map counts;

	for (int i = 0; i < 200000; i++)
		counts[next_random() % 20000]++;
	KEEP(counts.size());
}

PAIR(ordered_map)
{
	after ? count_keys<std::map<int, int>>() : count_keys<std::unordered_map<int, int>>();
}

template <typename Sequence> static void add_up()
{
	Sequence items;

	for (int i = 0; i < 50000; i++)
		items.push_back(i);
	for (int pass = 0; pass < 80; pass++)
		for (int item : items)
			KEEP(item);
}

PAIR(linked_list)
{
	after ? add_up<std::list<int>>() : add_up<std::vector<int>>();
}

struct Shape {
	virtual ~Shape() = default;
	virtual int area(int size) const = 0;
};

template <int Factor> struct Scaled : Shape {
	int area(int size) const override
	{
		return size * size * Factor;
	}
};

PAIR(mixed_types)
{
	const Shape *kinds[] = { new Scaled<1>, new Scaled<2>, new Scaled<3>, new Scaled<5> };
	std::vector<const Shape *> shapes;

	for (int i = 0; i < 60000; i++)
		shapes.push_back(kinds[after ? next_random() % 4 : i / 15000]);
	for (int pass = 0; pass < 25; pass++)
		for (const Shape *shape : shapes)
			KEEP(shape->area(pass));
}

PAIR(string_by_value)
{
	std::vector<std::string> names(100, "a name that is too long to be stored in place");

	for (int i = 0; i < 200000; i++) {
		std::string copy = after ? names[i % 100] : std::string();

		KEEP(std::hash<std::string>()(after ? copy : names[i % 100]));
	}
}

PAIR(shuffled_sort)
{
	std::vector<uint32_t> numbers;

	for (uint32_t i = 0; i < 150000; i++)
		numbers.push_back(after ? next_random() : i);
	std::sort(numbers.begin(), numbers.end());
	KEEP(numbers.data());
}

static __attribute__((noinline)) int parse(const std::string &text, bool throws)
{
	if (text[0] == '9' && throws)
		throw std::invalid_argument(text);
	return text[0] == '9' ? -1 : std::stoi(text);
}

PAIR(exceptions)
{
	for (int i = 0; i < 20000; i++) {
		try {
			KEEP(parse(std::to_string(next_random() % 100000), after));
		} catch (const std::invalid_argument &) {
		}
	}
}
