/* Replacing a file whole. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/scratch.h"
#include "hardware/testing.h"

static void assert_holds(int fd, const char *wanted)
{
	char *text = NULL;

	assert_true(file_read_text(fd, &text) >= 0);
	assert_string_equal(text, wanted);
	free(text);
	close(fd);
}

static void test_a_reader_keeps_the_old_file_and_no_draft_is_left(void **state)
{
	for (enum file_durability kind = FILE_FLEETING; kind <= FILE_DURABLE; kind++) {
		char folder[] = "/tmp/steadycount-XXXXXX";
		struct stat status;
		int reader;

		assert_true(mkdtemp(folder) && chdir(folder) == 0 && symlink("file", "link") == 0);
		assert_int_equal(file_replace("link", "first", 5, kind, NULL), 0);
		chmod("file", 0640);
		reader = open("file", O_RDONLY);
		assert_int_equal(file_replace("link", "second", 6, kind, NULL), 0);
		assert_int_equal(file_replace("link", "third", 5, kind, NULL), 0);
		assert_holds(reader, "first");
		assert_holds(open("file", O_RDONLY), "third");
		assert_true(stat("file", &status) == 0 && (status.st_mode & ACCESSPERMS) == 0640);
		assert_true(file_replace(".", "", 0, kind, NULL) < 0);
		assert_false(unlink("file") || unlink("link") || chdir("/") || rmdir(folder));
	}
}

/* Return: whether a draft called @name, last written @age seconds ago, outlasts a save. */
static bool outlasts_a_save(const char *name, int age, bool locked)
{
	const struct timespec times[2] = { { .tv_sec = time(NULL) - age },
					   { .tv_sec = time(NULL) - age } };
	int fd = creat(name, 0600);

	assert_false(futimens(fd, times) || (locked && flock(fd, LOCK_EX)));
	assert_int_equal(file_replace("file", "text", 4, FILE_DURABLE, NULL), 0);
	assert_holds(open("file", O_RDONLY), "text");
	close(fd);
	return unlink(name) == 0;
}

static void test_only_abandoned_drafts_are_removed(void **state)
{
	/* No process has the ID 0x7fffffff, and one always has the ID 1. */
	char folder[] = "/tmp/steadycount-XXXXXX";

	assert_true(mkdtemp(folder) && chdir(folder) == 0);
	assert_false(outlasts_a_save(".steadycount-7fffffff-0.tmp", 0, false));
	assert_true(outlasts_a_save(".steadycount-7fffffff-0.tmp", 7200, true));
	assert_true(outlasts_a_save(".steadycount-1-0.tmp", 0, false));
	assert_true(outlasts_a_save(".steadycount-7fffffff-0@another-host.tmp", 0, false));
	assert_false(outlasts_a_save(".steadycount-7fffffff-0@another-host.tmp", 7200, false));
	assert_true(outlasts_a_save(".steadycount-notes", 7200, false));
	assert_false(unlink("file") || chdir("/") || rmdir(folder));
}

static void test_what_a_killed_writer_left_is_gone_after_the_next_update(void **state)
{
	char folder[] = "/tmp/steadycount-XXXXXX", draft[PATH_MAX];
	struct folder_lock lock;
	int status;

	assert_true(mkdtemp(folder) && chdir(folder) == 0);
	if (fork() == 0) {
		if (folder_lock(&lock, "file", NULL) == 0 && scratch_create("file", draft) >= 0)
			raise(SIGKILL);
		_exit(1);
	}
	assert_true(wait(&status) > 0 && WIFSIGNALED(status));
	assert_int_equal(folder_lock(&lock, "file", NULL), 0);
	assert_int_equal(file_replace("file", "text", 4, FILE_DURABLE, NULL), 0);
	folder_unlock(&lock);
	assert_false(unlink("file") || chdir("/") || rmdir(folder));
}

/* Add to the length of a file @times times, by replacing it. */
static bool lengthen(int times)
{
	static const char zeros[256];
	struct folder_lock lock;

	while (times--) {
		struct stat file = { 0 };

		if (folder_lock(&lock, "file", NULL) < 0)
			return false;
		stat("file", &file);
		if (file_replace("file", zeros, file.st_size + 1, FILE_FLEETING, NULL) < 0)
			return false;
		folder_unlock(&lock);
	}
	return true;
}

static void test_the_lock_loses_no_update_and_ignores_one_on_the_folder(void **state)
{
	char folder[] = "/tmp/steadycount-XXXXXX";
	struct stat file;
	int fd, status;

	assert_true(mkdtemp(folder) && chdir(folder) == 0);
	fd = open(".", O_RDONLY);
	assert_int_equal(flock(fd, LOCK_EX), 0);
	for (int i = 0; i < 4; i++)
		if (fork() == 0)
			_exit(!lengthen(50));
	while (wait(&status) > 0)
		assert_int_equal(status, 0);
	assert_true(stat("file", &file) == 0 && file.st_size == 200);
	assert_false(close(fd) || unlink("file") || chdir("/") || rmdir(folder));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_reader_keeps_the_old_file_and_no_draft_is_left),
		cmocka_unit_test(test_only_abandoned_drafts_are_removed),
		cmocka_unit_test(test_what_a_killed_writer_left_is_gone_after_the_next_update),
		cmocka_unit_test(test_the_lock_loses_no_update_and_ignores_one_on_the_folder),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
