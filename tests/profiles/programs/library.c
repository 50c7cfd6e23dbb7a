#include "spin.h"

void library_spin(long turns)
{
	spin(turns);
	STAY();
}
