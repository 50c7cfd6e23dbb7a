/* Built twice, with the same layout and a different VALUE. */
static __thread int calls;

int plugin_value(void)
{
	return VALUE + calls++;
}
