"""A program sees the same of itself under stat as natively, however it was linked and started."""

import re
import shutil

import harness
from harness import PROGRAMS, run, stat

LINKED = ["facts", "facts_fixed", "facts_static", "facts_static_pie"]


class Case(harness.TestCase):
    def compare(self, *command, **settings):
        expected, result = run(*command, **settings), stat(*command, **settings)
        self.assert_ran(expected)
        self.assert_ran(result)
        self.assertEqual(result.output, expected.output, result)
        self.assertEqual(result.statuses, {"counted"})


class Topic(Case):
    def check(self, topic):
        for program in LINKED:
            self.compare(f"./{program}", topic, "", "two words", "-e")
        self.compare("/bin/sh", "-c", f"exec ./facts {topic} 7</dev/null")


class Start(Case):
    TOPICS = ["arguments", "name", "auxiliary", "executable"]

    def test_by_search_and_symbolic_link(self):
        directory = self.directory()
        (directory / "a-name-that-is-over-15-bytes").symlink_to(PROGRAMS / "facts")
        for topic in self.TOPICS:
            self.compare("a-name-that-is-over-15-bytes", topic, env={"PATH": str(directory)})

    def test_as_the_interpreter_of_a_script(self):
        script = self.directory() / "script"
        for topic in self.TOPICS:
            script.write_text(f"#!{PROGRAMS}/facts {topic}\n")
            script.chmod(0o700)
            self.compare(script, "argument")

    def test_through_the_dynamic_loader(self):
        loader = re.search(rb"/lib[\w/]*/ld-[\w.-]+", (PROGRAMS / "facts").read_bytes())[0].decode()
        self.compare(loader, "./facts", "arguments")
        self.compare(loader, "./facts", "executable")

    def test_with_no_environment(self):
        self.compare("./facts", "arguments", env={})

    def test_loader_variables_apply_to_the_program_alone(self):
        directory = self.directory()
        for library in ("libc.so.6", "libZydis.so.4.0"):
            (directory / library).write_text("not a library")
        variables = [f"LD_LIBRARY_PATH={directory}", "LD_PRELOAD=/absent.so", "LD_SHOW_AUXV=1"]
        self.compare(shutil.which("env"), *variables, "./facts_static", "arguments")

    def test_with_small_limits(self):
        for limit in ("-s 256", "-s unlimited", "-v 1000000", "-n 16", "-d 100000", "-f 8"):
            with self.subTest(limit):
                self.compare("/bin/sh", "-c", f"ulimit {limit} || exit 77; ./facts limits")

    def test_from_a_file_that_is_replaced(self):
        directory = self.directory()
        shutil.copy(PROGRAMS / "facts", directory)
        shutil.copy(PROGRAMS / "facts_fixed", directory)
        script = "for f in facts facts_fixed facts; do cp $f copy; ./copy auxiliary; done"
        self.compare("/bin/sh", "-c", script, cwd=directory)


for name in run("./facts").output.split():
    Topic.add(name, Topic.check, name)
