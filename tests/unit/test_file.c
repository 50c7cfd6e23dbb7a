/* Replacing a file whole. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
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

static void test_a_draft_of_another_writer_is_left_alone(void **state)
{
	char folder[] = "/tmp/steadycount-XXXXXX", draft[64];

	snprintf(draft, sizeof(draft), ".steadycount-%x-0.tmp", (unsigned)getpid());
	assert_true(mkdtemp(folder) && chdir(folder) == 0);
	close(creat(draft, 0600));
	assert_int_equal(file_replace("file", "text", 4, FILE_FLEETING, NULL), 0);
	assert_holds(open(draft, O_RDONLY), "");
	assert_holds(open("file", O_RDONLY), "text");
	assert_false(unlink("file") || unlink(draft) || chdir("/") || rmdir(folder));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_reader_keeps_the_old_file_and_no_draft_is_left),
		cmocka_unit_test(test_a_draft_of_another_writer_is_left_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
