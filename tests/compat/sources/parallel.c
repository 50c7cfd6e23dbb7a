/* OpenMP loops, reductions and tasks. */
#include <stdio.h>

static long fibonacci(int n)
{
	long left, right;

	if (n < 2)
		return n;
#pragma omp task shared(left) if (n > 12)
	left = fibonacci(n - 1);
	right = fibonacci(n - 2);
#pragma omp taskwait
	return left + right;
}

int main(void)
{
	long primes = 0;

#pragma omp parallel for num_threads(4) schedule(dynamic, 100) reduction(+ : primes)
	for (int candidate = 2; candidate < 200000; candidate++) {
		int divisor = 2;

		while (divisor * divisor <= candidate && candidate % divisor)
			divisor++;
		primes += divisor * divisor > candidate;
	}
#pragma omp parallel num_threads(4)
#pragma omp single
	printf("%ld primes, and %ld\n", primes, fibonacci(24));
	return 0;
}
