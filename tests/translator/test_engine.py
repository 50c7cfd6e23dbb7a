"""Properties of the translator's own build and manual."""

import re
import subprocess
import unittest

import harness
from harness import BUILD, TESTS


@unittest.skipUnless((TESTS.parent / "src").exists(), "the lab has neither the source nor nm")
class Engine(harness.TestCase):
    def test_it_calls_no_library_but_the_decoder(self):
        """The C library would disturb the program's errno, locks and vector registers."""
        launcher = BUILD / "libexec" / "steadycount" / "launcher"
        listing = subprocess.run(["nm", "-u", launcher], check=True, capture_output=True, text=True)
        needed = set(re.findall(r" U (?!Zydis)(\w+)", listing.stdout))
        before_the_program_starts = {"__libc_start_main", "fputs", "fwrite", "getauxval", "stderr",
                                     "dl_iterate_phdr", "abort"}
        self.assertIn("getauxval", needed)
        self.assertLessEqual(needed, before_the_program_starts)

    def test_every_cause_is_in_the_manual(self):
        source = (TESTS.parent / "src" / "translator" / "gaps.c").read_text()
        manual = (TESTS.parent / "docs" / "translator.md").read_text()
        causes = re.findall(r'\{\s*"([a-z-]+)",', source)
        self.assertIn("outlived", causes)
        self.assertEqual([cause for cause in causes if f"| `{cause}` |" not in manual], [])
