# shellcheck shell=bash disable=SC2154 # shares its variables with run
# What one run adds to the guest: the project, the user's directories and the program.

stage=$work/stage

cross_build() {
	local targets=(all) generator=() stamp
	fetch_sysroot
	stamp="$project $sysroot"
	if [[ $(cat "$build/configured" 2>/dev/null) != "$stamp" ]]; then
		find "$build" -mindepth 1 -maxdepth 1 ! -name lock -exec rm -rf {} +
		! command -v ninja >/dev/null || generator=(-G Ninja)
		quietly env -u CFLAGS -u LDFLAGS cmake -S "$project" -B "$build" "${generator[@]}" \
			-DCMAKE_TOOLCHAIN_FILE="$lab/arm64.cmake" -DCMAKE_SYSROOT="$sysroot" \
			-DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE=-O2 -DSTEADYCOUNT_TESTS=ON
		echo "$stamp" >"$build/configured"
	fi
	((!tests)) || targets+=(lab-tests)
	((!programs)) || targets+=(test-programs)
	quietly env -u MAKEFLAGS cmake --build "$build" --parallel "$(nproc)" --target "${targets[@]}"
}

stage_directory() {
	mkdir -p "$stage$1"
	cp -RT --preserve=mode --remove-destination -- "$1/." "$stage$1"
}

stage_project() {
	local part
	for part in bin lib libexec; do
		[[ ! -d $build/$part ]] || stage_directory "$build/$part"
	done
	rm -f "$stage$build"/lib/*.a
	((!programs)) || stage_directory "$build/test-programs"
	if ((tests)); then
		stage_directory "$build/lab-bin"
		find "$lab" -maxdepth 1 -name 'test_*.sh' -exec install -t "$stage$build/lab-bin" {} +
	fi
	install -D -t "$stage/lab" "$lab"/guest/*
	mv "$stage/lab/init" "$stage/init"
	chmod -R a+rX "$stage"
}

# "#!", or the ELF magic with the machine EM_AARCH64 at offset 18.
runs_in_guest() {
	[[ $(od -An -v -tx1 -N20 -- "$1" | tr -d ' \n') =~ ^(2321|7f454c46.{28}b700) ]]
}

quote() {
	local word
	for word; do printf "'%s' " "${word//\'/\'\\\'\'}"; done
}

stage_program() {
	local here directory program libraries=$build/lib
	here=$(pwd -P)
	mkdir -p "$stage$here"
	for directory in "${directories[@]}"; do
		[[ :$libraries: != *:"$directory":* ]] || continue
		stage_directory "$directory"
		libraries=$directory:$libraries
	done
	# Any other path, such as /bin/sh on an x86 host, means the guest's own file.
	if [[ $1 == */* && ! $1 =~ ^(/usr)?/s?bin/ && -f $1 ]]; then
		runs_in_guest "$1" || die "not an arm64 program or a script: $1"
		program=$(realpath -- "$(dirname -- "$1")")/${1##*/}
		[[ -e $stage$program ]] || install -D -- "$1" "$stage$program"
		set -- "$program" "${@:2}"
	fi
	echo "paranoid=$paranoid user=$user user_access=$user_access" >"$stage/lab/settings"
	cat >"$stage/lab/program" <<-END
		export LAB_HYBRID=$hybrid LAB_KERNEL=$kernel
		export PATH=$(quote "$build/bin:$build/lab-bin:/lab:/usr/bin:/usr/sbin:/bin:/sbin")
		export LD_LIBRARY_PATH=$(quote "$libraries")
		cd $(quote "$here") && exec $(quote "$@")
	END
}
