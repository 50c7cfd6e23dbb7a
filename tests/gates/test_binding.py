"""steady_bind_now() must bind calls just as the loader would have."""

from pathlib import Path

import pytest
from conftest import BUILD, ROOT, run

MAIN = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <steadycount/stable.h>

int shared(void) { return 1; }

int main(int argc, char **argv)
{
    int (*volatile address)(const char *) = atoi;
    void *root = dlopen("./libroot.so", RTLD_LAZY | (argv[1][0] == 'd' ? RTLD_DEEPBIND : 0));
    int (*ask)(void) = dlsym(root, "ask");

    if (argc > 2)
        steady_bind_now();
    fputs("bound\n", stderr);
    printf("%d %d %ld\n", ask(), atoi("5") + address("1"), random());
}
"""
LEAF = """
int shared(void) { return 2; }
int overridden(void) { return 10; }
int own(void) { return 100; }
int absent(void);
int never(void) { return absent(); }
int ask(void) { return shared() + overridden() + own(); }
"""


def compile_c(text, output, *flags):
    Path("source.c").write_text(text)
    run("cc", "-O0", f"-I{ROOT}/include", "source.c", "-o", output, "-Wl,-z,lazy", *flags)


@pytest.mark.parametrize("flags", [["-fPIE", "-pie"], ["-fno-PIE", "-no-pie"]])
def test_calls_reach_the_same_functions(flags):
    library = "-shared", "-fPIC", "-Wl,--no-as-needed"
    compile_c(LEAF, "libleaf.so", *library)
    compile_c("int overridden(void) { return 20; }", "libroot.so", *library, "./libleaf.so")
    preload = '#include <stdio.h>\nlong random(void) { return puts("") * 0 + 7; }'
    compile_c(preload, "preload.so", *library)
    lib = BUILD / "lib"
    compile_c(MAIN, "main", *flags, "-rdynamic", f"-L{lib}", f"-Wl,-rpath,{lib}",
              "-lsteadycount-test")
    variables = {"LD_PRELOAD": "./preload.so", "LD_DEBUG": "bindings"}
    for mode, answer in ("plain", "121 6 7"), ("deep", "122 6 7"):
        lazy, bound = (run("./main", mode, *more, env=variables) for more in ([], ["bind"]))
        assert lazy.stdout.strip() == bound.stdout.strip() == answer
        for symbol in "`own'", "`printf'", *(["`atoi'"] if "-no-pie" in flags else []):
            assert symbol in lazy.stderr.split("bound\n")[1]
            assert symbol not in bound.stderr.split("bound\n")[1]
