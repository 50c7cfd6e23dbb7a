/* Ordinary changes to C code that make it slower. See suites/model.py. */
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "pair.h"

static uint8_t *random_bytes(size_t size)
{
	uint8_t *bytes = malloc(size);

	for (size_t i = 0; i < size; i++)
		bytes[i] = next_random();
	return bytes;
}

static double *some_numbers(size_t count)
{
	double *numbers = malloc(count * sizeof(*numbers));

	for (size_t i = 0; i < count; i++)
		numbers[i] = 1 + next_random() % 1000;
	return numbers;
}

PAIR(columns)
{
	enum {
		N = 1024
	};
	int *grid = memset(malloc(N * N * sizeof(int)), 1, N * N * sizeof(int));
	long outer = after ? 1 : N, inner = after ? N : 1, sum = 0;

	for (int pass = 0; pass < 4; pass++)
		for (long i = 0; i < N; i++)
			for (long j = 0; j < N; j++)
				sum += grid[i * outer + j * inner];
	KEEP(sum);
}

PAIR(scattered_list)
{
	enum {
		N = 1 << 17
	};
	struct link {
		struct link *next;
		long payload[7];
	} *links = malloc(N * sizeof(*links)), *at = links;

	for (uint32_t i = 0; i < N; i++)
		links[i].next = &links[(after ? i * 1664525 + 1013904223 : i + 1) % N];
	for (int i = 0; i < 6 * N; i++)
		at = at->next;
	KEEP(at);
}

PAIR(larger_table)
{
	uint32_t size = after ? 1 << 22 : 1 << 12, *counts = calloc(size, sizeof(*counts));

	for (int i = 0; i < 2000000; i++)
		counts[next_random() & (size - 1)]++;
	KEEP(counts);
}

PAIR(wider_records)
{
	long words = after ? 16 : 1, sum = 0;
	long *records = memset(malloc(words * 8 * 40000), 1, words * 8 * 40000);

	for (int pass = 0; pass < 80; pass++)
		for (long i = 0; i < 40000; i++)
			sum += records[i * words];
	KEEP(sum);
}

PAIR(matrix_product)
{
	enum {
		N = 128
	};
	double *a = some_numbers(N * N), *b = some_numbers(N * N), *c = some_numbers(N * N);

	for (int i = 0; i < 2 * N; i++)
		for (int j = 0; j < N; j++)
			if (after)
				for (int k = 0; k < N; k++)
					c[i % N * N + j] += a[i % N * N + k] * b[k * N + j];
			else
				for (int k = 0; k < N; k++)
					c[i % N * N + k] += a[i % N * N + j] * b[j * N + k];
	KEEP(c);
}

PAIR(no_tiles)
{
	enum {
		N = 512
	};
	double *from = some_numbers(N * N), *to = malloc(N * N * sizeof(*to));
	int tile = after ? N : 8;

	for (int pass = 0; pass < 10; pass++)
		for (int corner = 0; corner < N / tile * (N / tile); corner++) {
			int top = corner / (N / tile) * tile, left = corner % (N / tile) * tile;

			for (int i = top; i < top + tile; i++)
				for (int j = left; j < left + tile; j++)
					to[j * N + i] = from[i * N + j];
			KEEP(to);
		}
}

static int by_value(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

PAIR(unordered_queries)
{
	enum {
		N = 1 << 17
	};
	int *keys = malloc(N * sizeof(*keys));

	for (int i = 0; i < N; i++)
		keys[i] = i;
	for (int i = 0; i < N; i++) {
		int key = after ? (int)(next_random() % N) : i;

		KEEP(bsearch(&key, keys, N, sizeof(*keys), by_value));
	}
}

PAIR(unsorted_input)
{
	enum {
		N = 200000
	};
	static volatile int large;
	uint8_t *bytes = random_bytes(N);

	for (int i = 0; !after && i < N; i++)
		bytes[i] = i * 256 / N;
	for (int pass = 0; pass < 15; pass++)
		for (int i = 0; i < N; i++)
			if (bytes[i] >= 128)
				large++;
}

PAIR(branching_filter)
{
	enum {
		N = 150000
	};
	uint8_t *from = random_bytes(N), *to = malloc(N);

	for (int pass = 0; pass < 20; pass++) {
		int kept = 0;

		for (int i = 0; !after && i < N; i++) {
			to[kept] = from[i];
			kept += from[i] < 90;
		}
		for (int i = 0; after && i < N; i++)
			if (from[i] < 90)
				to[kept++] = from[i];
		KEEP(to + kept);
	}
}

PAIR(irregular_bytecode)
{
	uint8_t *code = random_bytes(1 << 17);
	uint32_t mask = after ? (1 << 17) - 1 : 31, a = 1, b = 2;

	for (uint32_t pc = 0; pc < 1500000; pc++) {
		/* clang-format off */
		switch (code[pc & mask] % 8) {
		case 0: a += b; break;
		case 1: b -= a; break;
		case 2: a ^= pc; break;
		case 3: b <<= 1; break;
		case 4: a >>= 1; break;
		case 5: b |= 5; break;
		case 6: a *= 3; break;
		case 7: b = ~a; break;
		}
		/* clang-format on */
	}
	KEEP(a + b);
}

PAIR(variable_base)
{
	uint32_t base = 10, sum = 0;

	HIDE(base);
	for (uint32_t i = 0; i < 400000; i++)
		if (after)
			for (uint32_t rest = i * 9973; rest; rest /= base)
				sum += rest % base;
		else
			for (uint32_t rest = i * 9973; rest; rest /= 10)
				sum += rest % 10;
	KEEP(sum);
}

PAIR(prime_buckets)
{
	static uint32_t counts[4096];
	uint64_t prime = 4093;

	HIDE(prime);
	for (uint64_t i = 0; !after && i < 4000000; i++)
		counts[i * 0x9e3779b97f4a7c15 >> 52]++;
	for (uint64_t i = 0; after && i < 4000000; i++)
		counts[i * 0x9e3779b97f4a7c15 % prime]++;
	KEEP(counts);
}

PAIR(float_division)
{
	double *from = some_numbers(1000), *to = some_numbers(1000);

	for (int pass = 1; pass < 5000; pass++) {
		double scale = pass, inverse = 1 / scale;

		for (int i = 0; !after && i < 999; i++)
			to[i] = from[i] * inverse;
		for (int i = 0; after && i < 999; i++)
			to[i] = from[i] / scale;
		KEEP(to);
	}
}

PAIR(square_roots)
{
	double *x = some_numbers(1000), *y = some_numbers(1000);
	long near = 0;

	for (int pass = 0; pass < 3000; pass++) {
		double radius = pass % 1000;

		for (int i = 0; !after && i < 999; i++)
			near += x[i] * x[i] + y[i] * y[i] < radius * radius;
		for (int i = 0; after && i < 999; i++)
			near += sqrt(x[i] * x[i] + y[i] * y[i]) < radius;
	}
	KEEP(near);
}

PAIR(one_accumulator)
{
	double *x = some_numbers(2000), a = 0, b = 0, c = 0, d = 0;

	for (int pass = 0; pass < 6000; pass++) {
		for (int i = 0; !after && i < 2000; i += 4)
			a += x[i], b += x[i + 1], c += x[i + 2], d += x[i + 3];
		for (int i = 0; after && i < 2000; i += 4)
			a = a + x[i] + x[i + 1] + x[i + 2] + x[i + 3];
	}
	KEEP((long)(a + b + c + d));
}

PAIR(atomic_counter)
{
	static long counts[16];
	uint8_t *bytes = random_bytes(4096);

	for (int i = 0; !after && i < 4000000; i++)
		counts[bytes[i % 4096] % 16]++;
	for (int i = 0; after && i < 4000000; i++)
		__atomic_fetch_add(&counts[bytes[i % 4096] % 16], 1, __ATOMIC_SEQ_CST);
	KEEP(counts);
}

PAIR(lock_each_item)
{
	static pthread_spinlock_t lock;
	int batch = after ? 1 : 100;

	pthread_spin_init(&lock, 0);
	for (int done = 0; done < 2000000; done += batch) {
		pthread_spin_lock(&lock);
		for (int i = 0; i < batch; i++)
			KEEP(next_random());
		pthread_spin_unlock(&lock);
	}
}

PAIR(serial_hash)
{
	uint8_t *text = random_bytes(4096);
	uint64_t a = 1, b = 2, c = 3, d = 4, prime = 0x100000001b3;

	for (int pass = 0; pass < 2000; pass++) {
		for (int i = 0; !after && i < 4096; i += 4) {
			a = (a ^ text[i]) * prime, b = (b ^ text[i + 1]) * prime;
			c = (c ^ text[i + 2]) * prime, d = (d ^ text[i + 3]) * prime;
		}
		for (int i = 0; after && i < 4096; i++)
			a = (a ^ text[i]) * prime;
	}
	KEEP(a + b + c + d);
}

PAIR(horner)
{
	double *x = some_numbers(1000), sum = 0;

	for (int pass = 0; pass < 4000; pass++) {
		for (int i = 0; !after && i < 1000; i += 2)
			sum = sum * 0.25 + (x[i] * 0.5 + x[i + 1]);
		for (int i = 0; after && i < 1000; i++)
			sum = sum * 0.5 + x[i];
	}
	KEEP((long)sum);
}

PAIR(fresh_buffer)
{
	char *buffer = NULL;

	for (int job = 0; job < 30; job++) {
		if (after || !buffer) {
			free(buffer);
			buffer = malloc(40 << 20);
		}
		for (int i = 0; i < 1 << 20; i += 16)
			buffer[i] = (char)job;
		KEEP(buffer);
	}
}

PAIR(copy_by_value)
{
	uint8_t *settings = random_bytes(16384), *copy = malloc(16384);
	size_t size = 16384;

	HIDE(size);
	for (int call = 0; call < 20000; call++) {
		const uint8_t *used = after ? memcpy(copy, settings, size) : settings;

		for (int i = 0; i < 100; i++)
			KEEP(used[i * 7]);
	}
}

PAIR(flush_each_row)
{
	FILE *file = tmpfile();

	for (int row = 0; row < 15000; row++) {
		fprintf(file, "%d,%d\n", row, row * row);
		if (after)
			fflush(file);
	}
	fclose(file);
}

PAIR(clock_in_loop)
{
	struct timespec now;

	for (int step = 0; step < 100000; step++) {
		if (after || step % 1000 == 0)
			clock_gettime(CLOCK_MONOTONIC, &now);
		for (int i = 0; i < 10; i++)
			KEEP(next_random());
	}
}

PAIR(reopen_each_time)
{
	int fd = open("/bin/sh", O_RDONLY);
	char record[2048];

	for (int i = 0; i < 6000; i++) {
		if (after) {
			close(fd);
			fd = open("/bin/sh", O_RDONLY);
		}
		REQUIRE(pread(fd, record, sizeof(record), i % 20 * sizeof(record)) > 0);
	}
}

PAIR(length_in_loop)
{
	static char text[1001];

	memset(text, 'a', 1000);
	for (int pass = 0; pass < 200; pass++) {
		size_t length = strlen(text);

		for (size_t i = 0; i < (after ? strlen(text) : length); i++) {
			text[i] ^= 32;
			KEEP(text);
		}
	}
}

static void *small_task(void *unused)
{
	for (int i = 0; i < 8000; i++)
		KEEP(next_random());
	return unused;
}

PAIR(thread_each_task)
{
	pthread_t thread;

	for (int task = 0; task < 300; task++)
		if (after)
			REQUIRE(!pthread_create(&thread, NULL, small_task, NULL) &&
				!pthread_join(thread, NULL));
		else
			small_task(NULL);
}

PAIR(library_power)
{
	double *x = some_numbers(1000), sum = 0;
	volatile double three = 3;

	for (int i = 0; i < 300000; i++) {
		double value = x[i % 1000];

		sum += after ? pow(value, three) : value * value * value;
	}
	KEEP((long)sum);
}
