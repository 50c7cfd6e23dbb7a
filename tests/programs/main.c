/* Makes a whole program of a body that needs the C library. */
int body(void);

int main(void)
{
	return body();
}
