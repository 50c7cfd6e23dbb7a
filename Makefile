# A thin layer over CMake. Each target but clean first installs the Debian packages that it lacks.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
# Further arguments for cmake, ctest, and the bench and compat drivers.
CMAKE_ARGS ?=
ARGS ?=
RELEASES ?= bookworm trixie

PYTHON ?= /usr/bin/python3
DEBIAN_ARGS = -DSTEADYCOUNT_DEBIAN=ON -DCMAKE_INSTALL_PREFIX=/usr -DCMAKE_SKIP_INSTALL_RPATH=ON
export CMAKE_GENERATOR ?= $(if $(shell command -v ninja || command -v apt-get),Ninja,Unix Makefiles)

# $(call build,DIRECTORY,CMAKE ARGUMENTS,TARGET)
define build
	@cmake -S . -B "$(1)" --log-level=WARNING $(2) $(CMAKE_ARGS)
	@cmake --build "$(1)" -j $(JOBS) --target $(3)
endef

.PHONY: all demo test sanitize lint bench compat package fresh-debian install clean
.NOTPARALLEL:

all:
	@tools/install-packages build
	$(call build,$(BUILD),-DSTEADYCOUNT_TESTS=OFF,all)

demo: all
	@examples/demo "$(BUILD)"

test:
	@tools/install-packages build test
	$(call build,$(BUILD),-DSTEADYCOUNT_TESTS=ON,all)
	cd "$(BUILD)" && ctest -j $(JOBS) --output-on-failure --no-tests=error $(ARGS)

sanitize:
	@tools/install-packages build test
	$(call build,$(BUILD)-sanitize,-DSTEADYCOUNT_TESTS=ON -DSTEADYCOUNT_SANITIZE=ON,unit-tests)
	cd "$(BUILD)-sanitize" && ctest -j $(JOBS) --output-on-failure --no-tests=error -L unit $(ARGS)

lint:
	@tools/install-packages build test lint
	@cmake -S . -B "$(BUILD)" --log-level=WARNING -DSTEADYCOUNT_TESTS=ON $(CMAKE_ARGS)
	tools/lint "$(BUILD)" $(ARGS)

bench: all
	@tools/install-packages bench
	$(PYTHON) bench/run.py --build "$(BUILD)" $(ARGS)

compat: all
	@tools/install-packages test compat
	$(PYTHON) tests/compat/run.py --build "$(BUILD)" $(ARGS)

package:
	@tools/install-packages build package chroot
	$(call build,$(BUILD)-package,$(DEBIAN_ARGS),package)
	@mkdir -p dist
	mv "$(BUILD)-package"/*.deb dist
	CMAKE_ARGS="$(CMAKE_ARGS)" tools/portable "$(BUILD)-portable" dist

fresh-debian:
	@tools/install-packages chroot
	tools/fresh-debian $(RELEASES)

install:
	@tools/install-packages build
	$(call build,$(BUILD),-DCMAKE_INSTALL_PREFIX="$(PREFIX)",all)
	cmake --install "$(BUILD)"

clean:
	rm -rf "$(BUILD)" "$(BUILD)-sanitize" "$(BUILD)-package" "$(BUILD)-portable" build-lab dist
