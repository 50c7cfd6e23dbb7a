/* mimalloc's own interface, most of which has malloc() inlined. test_heap.py adds it up. */
#include "measure.h"

#include <mimalloc.h>

CASE plain(void)
{
	void *block = mi_new_aligned_nothrow(100, 64);

	block = mi_rezalloc(block, 200);
	block = mi_recalloc_aligned_at(block, 30, 10, 32, 0);
	mi_free_size_aligned(block, 300, 32);
	mi_free(mi_new_n(5, 8));
	mi_cfree(mi_zalloc_small(7));
}

CASE in_a_heap(void)
{
	mi_heap_t *heap = mi_heap_new();
	void *block = mi_heap_malloc(heap, 1000);

	block = mi_heap_reallocn(heap, block, 20, 100);
	mi_free(mi_heap_calloc_aligned(heap, 3, 50, 128));
	mi_free(block);
	mi_heap_delete(heap);
}

/* The string is gone long before the log is full. */
CASE copies(void)
{
	char text[] = "eleven long";

	mi_free(mi_strdup(text));
	mi_free(mi_strndup(text, 6));
	text[3] = 0;
	mi_free(mi_heap_strndup(mi_heap_get_default(), text, 6));
	mi_free(mi_heap_strdup(mi_heap_get_default(), text));
	text[0] = 0;
	KEEP(text);
}

int main(int argc, char **argv)
{
	IF_NAMED(plain);
	IF_NAMED(in_a_heap);
	IF_NAMED(copies);
	if (!strcmp(argv[argc - 1], "realpath"))
		mi_free(mi_realpath("/", NULL));
	if (!strcmp(argv[argc - 1], "destroy"))
		mi_heap_destroy(mi_heap_new());
}
