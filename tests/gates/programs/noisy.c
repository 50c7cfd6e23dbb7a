/*
 * Usage: noisy MODE [SIZE]. A command with a known noise. Each run reads the clock, adds a byte to
 * the file "runs", prints a line, and copies its input to the file "inputs".
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "work.h"

#define MILLION 1000000

static off_t append(const char *path, const char *text, size_t size)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0644);

	if (write(fd, text, size) < 0)
		exit(2);
	return lseek(fd, 0, SEEK_CUR);
}

static long now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * MILLION + now.tv_nsec / 1000;
}

int main(int argc, char **argv)
{
	size_t size = argc > 2 ? strtoul(argv[2], NULL, 10) : MILLION;
	long earlier_runs = append("runs", ".", 1) - 1, start = now_us();
	unsigned char byte = 0;
	char input[64];

	append("inputs", input, read(STDIN_FILENO, input, sizeof(input)));
	puts("ran");
	if (strcmp(argv[1], "two-percent") == 0)
		size += earlier_runs % 3 * MILLION / 100;
	else if (strcmp(argv[1], "wild") == 0)
		size += earlier_runs % 3 * MILLION / 4;
	else if (strcmp(argv[1], "once") == 0 && access("done", F_OK) == 0)
		size = 1;
	else if (strcmp(argv[1], "once") == 0)
		append("done", "", 0);
	else if (strcmp(argv[1], "random") == 0 && getrandom(&byte, 1, 0) == 1)
		size += byte * (size_t)MILLION / 64;
	while (strcmp(argv[1], "timed") == 0 && now_us() - start < 5000)
		spin(10000);
	planted(size);
	return strcmp(argv[1], "fails-again") == 0 && earlier_runs;
}
