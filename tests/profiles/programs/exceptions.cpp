#include "spin.h"

namespace shop
{
struct Guard {
	WHOLE ~Guard()
	{
		spin(20);
		STAY();
	}
};

WHOLE void fail(int code)
{
	spin(10);
	throw code;
}

WHOLE void pass_on(int code)
{
	Guard guard;

	fail(code);
}

WHOLE void attempt(int code)
{
	try {
		pass_on(code);
	} catch (int) {
		spin(30);
	}
	spin(40);
	STAY();
}
} // namespace shop

int main()
{
	for (int i = 0; i < 5; i++)
		shop::attempt(i);
	spin(50);
	return 0;
}
