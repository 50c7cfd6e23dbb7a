// Call a function that starts a region, then leave the frame by an exception.
[[gnu::noinline]] static void call_then_throw(void (*function)(void *), void *argument)
{
	function(argument);
	throw 1;
}

extern "C" void call_and_throw(void (*function)(void *), void *argument)
{
	try {
		call_then_throw(function, argument);
	} catch (int) {
	}
}
