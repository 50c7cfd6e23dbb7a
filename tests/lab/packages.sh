# shellcheck shell=bash disable=SC2034,SC2154 # shares its variables with run
# The kernel, the guest's root and the sysroot: Debian's arm64 packages, unpacked into a cache.
# They come from the host's own apt sources, and nothing is installed on the host.

cache=$(realpath -m "${XDG_CACHE_HOME:-$HOME/.cache}/steadycount-lab")
root_packages=(busybox-static libc6 libstdc++6 libpfm4 libdw1 libcmocka0 libjansson4)
sysroot_packages=(libc6-dev libstdc++6 libpfm4-dev libdw-dev libiberty-dev
	libcmocka-dev libjansson-dev)

# With private lists and nothing "installed", apt resolves whole sets of dependencies.
apt_options=(-oAPT::Architecture=arm64 -oAPT::Architectures=arm64
	-oDir::State::Lists="$cache/apt/lists" -oDir::State::status=/dev/null
	-oDir::State::extended_states=/dev/null -oDir::Cache="$cache/apt" -oDebug::NoLocking=1)
# The libraries must be of the release that the cross compiler is from.
release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)

digest() {
	printf '%s\n' "$release" "$@" | sort -u | sha256sum | cut -c1-12
}

# cached PATH MAKER ARGS...: unless PATH exists, have MAKER NEW_PATH ARGS... make it.
cached() {
	[[ ! -e $1 ]] || return 0
	mkdir -p "$cache/apt/lists/partial" "$cache/apt/archives/partial"
	exec 9>"$cache/lock"
	flock 9
	if [[ ! -e $1 ]]; then
		if [[ ! -e $work/updated ]]; then
			echo "tests/lab/run: fetching arm64 packages into $cache" >&2
			quietly apt-get "${apt_options[@]}" update
			touch "$work/updated"
		fi
		rm -rf "$1.new" "$work/debs"
		"$2" "$1.new" "${@:3}"
		mv "$1.new" "$1"
	fi
	exec 9>&-
}

download() {
	mkdir "$work/debs"
	quietly env -C "$work/debs" apt-get "${apt_options[@]}" download "$@"
}

# unpack DIRECTORY PACKAGE...: those packages and all that they depend on.
unpack() {
	local names deb
	quietly apt-get "${apt_options[@]}" --simulate --no-install-recommends install "${@:2}"
	mapfile -t names < <(awk '$1 == "Inst" { print $2 }' "$work/log")
	download "${names[@]}"
	# From Debian 13 on, packages take these links for granted.
	mkdir -p "$1"/usr/{bin,sbin,lib}
	ln -s usr/{bin,sbin,lib} "$1"
	for deb in "$work"/debs/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$1"
	done
	# An emulated CPU unpacks every byte at each boot.
	rm -rf "$1"/usr/share/{doc,man,info,locale,lintian} "$1"/usr/lib/*/gconv
}

# pack DIRECTORY OWNER: write an archive that the kernel can unpack.
pack() {
	(cd "$1" && find . -mindepth 1 -print0 | cpio --quiet --null -o -H newc -R "$2:$2")
}

# Only Debian 12 has both series of kernel. Ask the host's own mirrors for it.
use_debian_12() {
	[[ $release != bookworm ]] || return 0
	# shellcheck disable=SC2016 # these are apt's variables
	apt-get "${apt_options[@]}" indextargets --format '$(REPO_URI) $(CODENAME)' 'Origin: Debian' |
		sed -n "s/^\(.*\) $release\(-security\|\)\$/deb \1 bookworm\2 main/p" |
		sort -u >"$work/kernels.list"
	mkdir -p "$work/lists/partial"
	apt_options+=(-oDir::Etc::SourceList="$work/kernels.list" -oDir::Etc::SourceParts=/dev/null
		-oDir::State::Lists="$work/lists"
		-oDir::Etc::Trusted=/usr/share/keyrings/debian-archive-keyring.gpg)
	quietly apt-get "${apt_options[@]}" update
}

make_kernel() {
	local image apt_options=("${apt_options[@]}")
	use_debian_12
	if [[ $action == suite && $2 == "$kernel" ]] &&
		! apt-cache "${apt_options[@]}" show "$2" &>/dev/null; then
		echo "tests/lab/run: skipped, as the archive has no $2" >&2
		exit 77
	fi
	# A metapackage only depends on the package that has the kernel.
	image=$(apt-cache "${apt_options[@]}" depends "$2" 2>/dev/null |
		awk '$1 == "Depends:" && $2 ~ /^linux-image-/ { print $2 }') || :
	download "${image:-$2}"
	dpkg-deb --fsys-tarfile "$work"/debs/*.deb | tar -xO --wildcards './boot/vmlinuz-*' >"$1"
}

make_root() {
	local root=$work/root
	unpack "$root" "${@:2}"
	mkdir -p "$root"/{proc,sys,dev,etc,tmp}
	printf '%s\n' root:x:0:0::/:/bin/sh lab:x:1000:1000::/tmp:/bin/sh >"$root/etc/passwd"
	printf '%s\n' root:x:0: lab:x:1000: >"$root/etc/group"
	pack "$root" 0 >"$1"
}

make_sysroot() {
	local link
	unpack "$@"
	while IFS= read -r -d '' link; do
		ln -sfnr "$1$(readlink "$link")" "$link" # or it would lead to the host's library
	done < <(find "$1" -type l -lname '/*' -print0)
}

make_files() {
	local deb
	download "${@:2}"
	for deb in "$work"/debs/*.deb; do dpkg-deb --extract "$deb" "$1"; done
}

# Prints the folder.
fetch_files() {
	local folder
	folder=$cache/files-$(digest "$@")
	cached "$folder" make_files "$@"
	echo "$folder"
}

fetch_kernel() {
	local package=$kernel
	[[ $kernel != 6.1 ]] || package=linux-image-cloud-arm64
	[[ $kernel != 6.12 ]] || package=linux-image-6.12-cloud-arm64
	kernel_image=$cache/$package.Image
	cached "$kernel_image" make_kernel "$package"
}

fetch_root() {
	root_archive=$cache/root-$(digest "${root_packages[@]}" "${extra_packages[@]}").cpio
	cached "$root_archive" make_root "${root_packages[@]}" "${extra_packages[@]}"
}

fetch_sysroot() {
	sysroot=$cache/sysroot-$(digest "${sysroot_packages[@]}")
	cached "$sysroot" make_sysroot "${sysroot_packages[@]}"
}
