/* Baseline files, through the C interface. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>
#include <steadycount/test.h>

#define PATH "baseline.json"
#define OWNED __attribute__((cleanup(steady_cost_cleanup)))
#define ABSENT UINT64_MAX

static char folder[] = "/tmp/steadycount-baselines-XXXXXX";
static struct steady_error error;

static int enter_folder(void **state)
{
	return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *place)
{
	return remove(path);
}

static int remove_folder(void **state)
{
	return nftw(folder, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

static int start_afresh(void **state)
{
	unlink(PATH);
	return 0;
}

static const char *contents(void)
{
	static char text[1 << 16];
	int fd = open(PATH, O_RDONLY);
	ssize_t size = read(fd, text, sizeof(text) - 1);

	close(fd);
	text[size > 0 ? size : 0] = '\0';
	return text;
}

static void write_file(const char *text, size_t size)
{
	int fd;

	unlink(PATH);
	fd = creat(PATH, 0644);
	assert_int_equal(write(fd, text, size), size);
	close(fd);
}

static int record_cost(const char *path, const char *name, struct steady_cost *cost)
{
	struct steady_baselines *file = steady_baselines_open(path, &error);
	int ret = file ? steady_baselines_put(file, name, cost, &error) : -error.code;

	ret = ret ?: steady_baselines_save(file, &error);
	steady_baselines_close(file);
	return ret;
}

static struct steady_cost *cost_on(const char *cpu, uint64_t instructions)
{
	struct steady_cost *cost = steady_cost_new(instructions, 0);

	steady_cost_set(cost, STEADY_CPU_PROFILE, cpu);
	return cost;
}

static int record(const char *name, const char *cpu, uint64_t instructions)
{
	OWNED struct steady_cost *cost = cost_on(cpu, instructions);

	return record_cost(PATH, name, cost);
}

static uint64_t stored(const char *name, const char *cpu)
{
	struct steady_baselines *file = steady_baselines_open(PATH, &error);
	OWNED struct steady_cost *like = cost_on(cpu, 0);
	OWNED struct steady_cost *found =
		file ? steady_baselines_find(file, name, like, &error) : NULL;

	steady_baselines_close(file);
	return found ? steady_cost_instructions(found) : ABSENT;
}

static void test_entries_are_keyed_by_name_and_cpu(void **state)
{
	assert_int_equal(stored("a", "v3"), ABSENT);
	assert_non_null(strstr(error.message, "does not exist"));
	record("a", "v3", 1);
	record("a", "v2", 2);
	record("a", "v3", 3);
	assert_int_equal(stored("a", "v2"), 2);
	assert_int_equal(stored("a", "v3"), 3);
	assert_int_equal(stored("a", "v1"), ABSENT);
	assert_int_equal(error.code, ENOENT);
	assert_non_null(strstr(error.message, "v2"));
	assert_int_equal(stored(" A", "v3"), ABSENT);
	assert_non_null(strstr(error.message, "but has \"a\""));
}

static void test_the_file_is_the_same_whatever_the_order(void **state)
{
	static const char *const names[] = { "a", "a b", "b\"\\\n", "\xc3\xa9", "z[{,", "Z" };
	char *first = NULL;

	for (int step = 1; step <= 5; step += 4) {
		unlink(PATH);
		for (int i = 0; i < 12; i++)
			assert_int_equal(
				record(names[i * step % 6], i * step % 12 < 6 ? "x" : "y", 7), 0);
		first = first ?: strdup(contents());
		assert_string_equal(contents(), first);
	}
	for (int i = 0; i < 6; i++)
		assert_int_equal(stored(names[i], "y"), 7);
	assert_int_equal(record("\xff", "x", 1), -EINVAL);
	assert_int_equal(record("", "x", 1), -EINVAL);
	free(first);
}

static void test_the_fifty_costliest_are_kept_and_bound_the_rest(void **state)
{
	struct steady_profile_row rows[60];
	char names[60][8];
	OWNED struct steady_cost *before = cost_on("x", 60 * 61 / 2), *after = cost_on("x", 2329);
	struct steady_verdict verdict;
	struct steady_baselines *file;

	for (int i = 0; i < 60; i++) {
		sprintf(names[i], "f%d", i + 1);
		rows[i] = (struct steady_profile_row){ names[i], "/lib/x.so", NULL, 0, i + 1 };
	}
	steady_cost_set_functions(before, rows, 60);
	record_cost(PATH, "a", before);
	assert_non_null(strstr(contents(), "\"f11\": 11"));
	assert_null(strstr(contents(), "\"f10\""));
	rows[0].instructions = 500;
	steady_cost_set_functions(after, rows, 60);
	file = steady_baselines_open(PATH, NULL);
	assert_false(steady_expect_baseline(&verdict, file, "a", after, 1, NULL));
	assert_non_null(strstr(verdict.message, "grew:\n  +489  f1  (x.so)\ncostliest"));
	steady_baselines_close(file);
}

static void test_parallel_writers_lose_nothing(void **state)
{
	enum {
		WRITERS = 8,
		EACH = 5
	};
	char name[16];
	int status;

	for (int writer = 0; writer < WRITERS; writer++) {
		if (fork() != 0)
			continue;
		for (int i = writer * EACH; i < (writer + 1) * EACH; i++) {
			sprintf(name, "t%d", i);
			record(name, "x", i);
		}
		_exit(0);
	}
	while (wait(&status) > 0)
		assert_int_equal(status, 0);
	for (int i = 0; i < WRITERS * EACH; i++) {
		sprintf(name, "t%d", i);
		assert_int_equal(stored(name, "x"), i);
	}
}

static void test_a_kill_in_mid_write_loses_nothing(void **state)
{
	int status;

	record("old", "x", 1);
	if (fork() == 0) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
		setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 100, 100 });
		signal(SIGXFSZ, SIG_DFL);
		_exit(record("new", "x", 2));
	}
	wait(&status);
	assert_true(WIFSIGNALED(status));
	assert_int_equal(stored("old", "x"), 1);
	assert_int_equal(record("new", "x", 2), 0);
}

static void assert_refused(const char *text, size_t size, const char *cause)
{
	write_file(text, size);
	assert_int_equal(record("a", "x", 9), -EINVAL);
	assert_string_equal(error.cause, cause);
	assert_int_equal(strlen(contents()), size);
	assert_memory_equal(contents(), text, size);
}

static void test_a_file_cut_anywhere_is_called_truncated(void **state)
{
	char *whole;

	record("a\n", "x", 1234);
	whole = strdup(contents());
	for (size_t size = 0; size < strlen(whole) - 1; size++)
		assert_refused(whole, size, "truncated");
	free(whole);
}

static void test_other_damage_is_named_and_left_alone(void **state)
{
	static const char *const cases[][2] = {
		{ "{\n<<<<<<< HEAD\n\"format\": 1,\n=======\n>>>>>>> x\n}", "merge-conflict" },
		{ "{\"format\": 2, \"entries\": []}", "newer-format" },
		{ "{\"format\": 10, \"entries\": {}}", "newer-format" },
		{ "{\"format\": 1, \"readings\": []}", "malformed" },
		{ "{\"format\": 1, \"entries\": [{}]}", "malformed" },
		{ "{\"format\": 1, \"entries\": [],}", "malformed" },
		{ "[]", "malformed" },
		{ "hello", "malformed" },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++)
		assert_refused(cases[i][0], strlen(cases[i][0]), cases[i][1]);
}

static void test_an_edited_file_is_read_and_keeps_what_was_added(void **state)
{
	static const char text[] =
		"\xef\xbb\xbf{\"entries\":[{\"name\":\"z\",\"why\":\"kept\"},\r\n\r\n"
		"{\"name\":\"\\u0061\"}],\r\n\t\"format\" : 1, \"team\":\"ours\"}";

	write_file(text, strlen(text));
	assert_int_equal(record("m", "x", 4), 0);
	assert_int_equal(stored("m", "x"), 4);
	assert_non_null(strstr(contents(), "\"team\": \"ours\""));
	assert_true(strstr(contents(), "\"a\"") < strstr(contents(), "\"m\""));
	assert_true(strstr(contents(), "\"m\"") < strstr(contents(), "kept"));
}

static void test_an_entry_that_a_merge_doubled_is_refused_until_recorded(void **state)
{
	char *text;

	record("a", "x", 1);
	record("b", "x", 2);
	text = strdup(contents());
	strstr(text, "\"b\"")[1] = 'a';
	write_file(text, strlen(text));
	free(text);
	assert_int_equal(stored("a", "x"), ABSENT);
	assert_non_null(strstr(error.message, "twice"));
	record("a", "x", 3);
	assert_int_equal(stored("a", "x"), 3);
}

static void test_a_line_that_a_merge_doubled_is_refused(void **state)
{
	char *doubled;
	const char *text, *line;

	record("a", "x", 1);
	text = contents();
	line = strstr(text, "\"instructions\"");
	assert_true(asprintf(&doubled, "%.*s\"instructions\": 2,\n%s", (int)(line - text), text,
			     line) > 0);
	write_file(doubled, strlen(doubled));
	free(doubled);
	assert_int_equal(stored("a", "x"), ABSENT);
	assert_non_null(strstr(error.message, "duplicate object key"));
	assert_non_null(strstr(error.message, "line 10"));
	assert_int_equal(record("a", "x", 3), -EINVAL);
}

static void test_a_link_is_followed(void **state)
{
	OWNED struct steady_cost *cost = cost_on("x", 5);

	assert_int_equal(symlink(PATH, "link.json"), 0);
	assert_int_equal(record_cost("link.json", "a", cost), 0);
	assert_int_equal(stored("a", "x"), 5);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup(name, start_afresh)
	const struct CMUnitTest tests[] = {
		TEST(test_entries_are_keyed_by_name_and_cpu),
		TEST(test_the_file_is_the_same_whatever_the_order),
		TEST(test_the_fifty_costliest_are_kept_and_bound_the_rest),
		TEST(test_parallel_writers_lose_nothing),
		TEST(test_a_kill_in_mid_write_loses_nothing),
		TEST(test_a_file_cut_anywhere_is_called_truncated),
		TEST(test_other_damage_is_named_and_left_alone),
		TEST(test_a_line_that_a_merge_doubled_is_refused),
		TEST(test_an_edited_file_is_read_and_keeps_what_was_added),
		TEST(test_an_entry_that_a_merge_doubled_is_refused_until_recorded),
		TEST(test_a_link_is_followed),
	};

	return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
