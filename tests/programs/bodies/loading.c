/*
 * dlopen, dynamic TLS and dlclose, then other code at the same addresses.
 *
 * dynamic = 1
 * shared_tolerance = 0.02
 */
#include <dlfcn.h>

static int value_of(const char *path)
{
	void *plugin = dlopen(path, RTLD_LAZY);

	if (!plugin)
		return -1;
	int value = ((int (*)(void))dlsym(plugin, "plugin_value"))();
	dlclose(plugin);
	return value;
}

int body(void)
{
	return value_of("./plugin_1.so") != 1 || value_of("./plugin_2.so") != 2;
}
