/*
 * Python keeps small objects in pools, one size to a pool, and pools in arenas. What an object
 * costs depends on how full its pool is, on what the pool held before, and on where the arena lies:
 * enough to move a loop's count by 2%. So a cost starts in a fresh, aligned arena. That is the last
 * thing to be arranged: one object freed after it would open a slot in an old pool again.
 */
#include "binding.h"

#include <dlfcn.h>
#include <sys/mman.h>

#define CAPSULE "steadycount.pools"
#define POOL 16384
#define POOL_HEADER 48
#define LARGEST_OBJECT 512
#define SIZE_STEP 16

/* PyObjectArenaAllocator. It is outside the stable ABI, so its functions are looked up by name. */
struct arena_allocator {
	void *context;
	void *(*allocate)(void *context, size_t size);
	void (*release)(void *context, void *arena, size_t size);
};

static size_t arenas_made;

/* There is always something to trim at each end, so this takes the same instructions every time. */
static void *allocate_aligned(void *context, size_t size)
{
	char *start =
		mmap(NULL, 3 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	size_t before = size - (uintptr_t)start % size;

	if (start == MAP_FAILED)
		return NULL;
	munmap(start, before);
	munmap(start + before + size, 2 * size - before);
	arenas_made++;
	return start + before;
}

/* Python's own allocator releases arenas with munmap(); an embedding program's is left alone. */
static bool align_arenas(void)
{
	void (*get)(struct arena_allocator *) = dlsym(RTLD_DEFAULT, "PyObject_GetArenaAllocator");
	void (*set)(struct arena_allocator *) = dlsym(RTLD_DEFAULT, "PyObject_SetArenaAllocator");
	struct arena_allocator allocator;
	Dl_info owner, python;

	if (!get || !set)
		return false;
	get(&allocator);
	if (allocator.context || !dladdr(allocator.release, &owner) || !dladdr(get, &python) ||
	    owner.dli_fbase != python.dli_fbase)
		return false;
	allocator.allocate = allocate_aligned;
	set(&allocator);
	return true;
}

/* Return: false if the slot is not where a pool would have it, as under another allocator. */
static bool hold(void **held, size_t size)
{
	void **slot = PyObject_Malloc(size);

	if (!slot)
		return false;
	*slot = *held;
	*held = slot;
	return ((uintptr_t)slot % POOL - POOL_HEADER) % size == 0;
}

static void release_one(void **held)
{
	void **slot = *held;

	*held = *slot;
	PyObject_Free(slot);
}

/* Pools in use are filled first, so none has room once a whole pool has come to us. */
static bool settle_size(void **held, size_t size)
{
	const size_t capacity = (POOL - POOL_HEADER) / size;
	size_t in_pool = 0;

	for (uintptr_t pool = 0; in_pool < capacity; pool = (uintptr_t)*held / POOL) {
		if (!hold(held, size))
			return false;
		in_pool = (uintptr_t)*held / POOL == pool ? in_pool + 1 : 1;
	}
	while (--in_pool)
		release_one(held);
	return true;
}

/* Take every free pool and slot, then leave one roomy pool for each size. */
void *pools_settle(void)
{
	static bool aligned;
	size_t size = LARGEST_OBJECT;
	void *held = NULL;

	aligned = aligned || align_arenas();
	for (size_t before = arenas_made; arenas_made == before;)
		if (!aligned || !hold(&held, size))
			return held;
	while (size && settle_size(&held, size))
		size -= SIZE_STEP;
	return held;
}

void pools_release(void *held)
{
	while (held)
		release_one(&held);
}

static void release(PyObject *capsule)
{
	pools_release(PyCapsule_GetContext(capsule));
}

PyObject *settle_pools(PyObject *module, PyObject *unused)
{
	PyObject *capsule = PyCapsule_New(&arenas_made, CAPSULE, release);

	/* The method cache holds names, and would free them into old pools as it evicts them. */
	PyType_ClearCache();
	if (capsule)
		PyCapsule_SetContext(capsule, pools_settle());
	return capsule;
}
