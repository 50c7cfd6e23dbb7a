/* Arrays that grow as they are filled. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>

/* Starts zeroed. Release @items with free(). */
#define ARRAY(type)                     \
	struct {                        \
		type *items;            \
		size_t count, capacity; \
	}

/* Return: @items with room for one more. If @capacity has not risen past @count, there is none. */
static inline void *array_grown(void *items, size_t count, size_t *capacity, size_t item_size)
{
	size_t wanted = count ? 2 * count : 16;
	void *grown;

	if (count < *capacity)
		return items;
	grown = reallocarray(items, wanted, item_size);
	if (!grown)
		return items;
	*capacity = wanted;
	return grown;
}

#define array_item_size(array) sizeof(__typeof__(*(array)->items))

/* Append a value, given as to an initialiser. Return: false for lack of memory. */
#define array_append(array, ...)                                                                   \
	((array)->items = array_grown((array)->items, (array)->count, &(array)->capacity,          \
				      array_item_size(array)),                                     \
	 (array)->count < (array)->capacity &&                                                     \
		 ((array)->items[(array)->count++] = (__typeof__(*(array)->items)){ __VA_ARGS__ }, \
		  true))

#define array_sort(array, compare)                                                               \
	((array)->count ? qsort((array)->items, (array)->count, array_item_size(array), compare) \
			: (void)0)

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
