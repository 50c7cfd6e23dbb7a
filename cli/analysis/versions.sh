#!/bin/bash
# Usage: versions.sh REVISION FOLDER. The command has this script built in: see versions.c.
#
# Copies the merge base of HEAD and REVISION to FOLDER/base, and the working tree to FOLDER/head.
# The user's repository is only read. Each copy is a repository of its own that borrows the user's
# objects, so `git describe` works in a build, and whatever has to be fetched goes there.
# FOLDER/facts receives the base's commit, the checkout's path, the working directory within it, and
# the files that differ, each ended by a NUL.
set -euo pipefail
revision=$1 folder=$2

# The first line that this prints is the message, and the second the remedy.
fail() {
	printf '%s\n' "${@:2}" >"$folder/error"
	exit "$1"
}

git() {
	command git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c core.splitIndex=false \
		-c gc.auto=0 -c maintenance.auto=false -c submodule.recurse=false "$@"
}

# Prints the absolute path of the file $2 in the git directory of $1, which may be a linked worktree.
git_path() {
	(cd "$1" && realpath -m -- "$(git rev-parse --git-path "$2")")
}

commit_in() {
	git -C "$1" rev-parse --quiet --verify "$2^{commit}" 2>/dev/null
}

# Gives the repository $2 the settings with which $1 reaches its remotes and checks files out.
copy_settings() {
	local setting key value
	local wanted='^(remote|http|url|credential|filter)\.|^lfs\.url|^core\.(sshcommand|autocrlf|eol)'
	while IFS= read -r -d '' setting; do
		key=${setting%%$'\n'*} value=true
		[[ $setting != *$'\n'* ]] || value=${setting#*$'\n'}
		[[ $key != remote.*.url || $value != .* ]] || value=$1/$value
		git -C "$2" config --add "$key" "$value"
	done < <(git -C "$1" config --local --includes -z --get-regexp "$wanted")
}

# Makes $2 a repository with the history, the refs and the HEAD of $1, and no files.
borrow() {
	local file path head
	git init --quiet --template= --object-format="$(git -C "$1" rev-parse --show-object-format)" "$2"
	mkdir -p "$2/.git/info"
	git_path "$1" objects >"$2/.git/objects/info/alternates"
	for file in shallow info/attributes; do
		path=$(git_path "$1" $file)
		[ ! -f "$path" ] || cp "$path" "$2/.git/$file"
	done
	copy_settings "$1" "$2"
	git -C "$1" for-each-ref --format='update %(refname) %(objectname)' refs/tags |
		git -C "$2" update-ref --stdin
	if head=$(commit_in "$1" HEAD); then
		git -C "$2" update-ref --no-deref HEAD "$head"
	fi
}

# Unpacking an object that the user has too would change the time of their copy, so keep packs.
fetch() {
	git -C "$1" -c fetch.unpackLimit=1 fetch --quiet --no-tags --no-recurse-submodules "${@:2}"
}

remotes_of() {
	git -C "$1" remote | awk '$0 == "origin" { print; next } { rest = rest $0 "\n" }
		END { printf "%s", rest }'
}

# Prints the commit that $1 names. A checkout made for CI often has only its own branch.
find_commit() {
	local remote depth=()
	commit_in "$top" "$1" && return
	for remote in $(remotes_of "$top"); do
		commit_in "$top" "refs/remotes/$remote/$1" && return
	done
	[ ! -f "$base/.git/shallow" ] || depth=(--depth=1)
	for remote in $(remotes_of "$top"); do
		fetch "$base" "${depth[@]}" -- "$remote" "${1#"$remote"/}" &&
			commit_in "$base" FETCH_HEAD && return
	done
	return 1
}

# Fetches $1 more commits behind each place where the history of a shallow clone ends.
deepen() {
	local remote ends
	[ -f "$base/.git/shallow" ] || return
	mapfile -t ends <"$base/.git/shallow"
	for remote in $(remotes_of "$top"); do
		fetch "$base" --depth="$1" -- "$remote" "${ends[@]}" && return
	done
	return 1
}

# Prints the merge base. In "main~2", it may be the name or the steps back that need a fetch.
find_base() {
	local name=${revision%%[~^]*} steps='' commit depth
	if ! commit=$(commit_in "$top" "$revision"); then
		steps=${revision#"$name"}
		commit=$(find_commit "$name") ||
			fail 2 "there is no revision \"$revision\", here or on a remote that answered" \
				"give --against a branch, a tag or a commit"
	fi
	for depth in 100 5000 2147483647 ''; do
		git -C "$base" merge-base HEAD "$commit$steps" 2>/dev/null && return
		if [ -z "$depth" ] || ! deepen "$depth"; then break; fi
	done
	[ ! -f "$base/.git/shallow" ] ||
		fail 125 "this clone is too shallow to hold the merge base with \"$revision\"" \
			"no remote gave more history; run git fetch --unshallow"
	commit_in "$base" "$commit$steps" >/dev/null ||
		fail 2 "there is no revision \"$revision\"" "give --against a branch, a tag or a commit"
	fail 125 "HEAD and \"$revision\" have no commit in common"
}

# Prints where the user has the repository of the submodule at $3, in the checkout $1 copied to $2.
# One that was since moved or removed is still kept in the git directory, under its name.
find_submodule() {
	local setting key
	[ ! -e "$1/$3/.git" ] || { echo "$1/$3" && return; }
	while IFS= read -r -d '' setting; do
		key=${setting%%.path$'\n'*}
		[ "${setting#*$'\n'}" != "$3" ] || git_path "$1" "modules/${key#submodule.}"
	done < <(git config -f "$2/.gitmodules" -z --get-regexp '^submodule\..*\.path$')
}

# Checks the commit $3 out in $2, which borrows from $1, with the submodules that the user has.
check_out() {
	local entry commit path source
	commit_in "$2" "$3" >/dev/null || fetch "$2" --depth=1 -- "$(remotes_of "$2" | sed -n 1p)" "$3"
	git -C "$2" checkout --quiet --force --detach "$3"
	while IFS= read -r -d '' entry; do
		read -r _ commit _ <<<"$entry"
		path=${entry#*$'\t'}
		source=$(find_submodule "$1" "$2" "$path")
		[ -d "$source" ] || continue
		# The git directory of a removed submodule still names the folder that is gone.
		if [ -e "$source/.git" ]; then
			borrow "$source" "$2/$path"
		else
			git clone --quiet --template= --shared --no-checkout "$source" "$2/$path"
		fi
		check_out "$source" "$2/$path" "$commit"
	done < <(git -C "$2" ls-files -z --stage | grep -z '^160000 ')
}

# Lists the files that git neither tracks nor ignores. Build folders are left out even so: they hold
# the checkout's path, and a build that used a copy of one would write there.
untracked_files() {
	local marker place skipped=()
	while IFS= read -r -d '' marker; do
		place=$(dirname -- "$marker")
		[ -z "$(git --literal-pathspecs ls-files -- "$place")" ] || place=$marker
		skipped+=(":(exclude,literal)$place")
	done < <(git ls-files -z --others -- ':(glob)**/'{CMakeCache.txt,build.ninja,CACHEDIR.TAG,pyvenv.cfg})
	git ls-files -z --others --exclude-standard -- . "${skipped[@]}"
}

# Copies the listed files that exist to $1, with further options for tar. A folder in the list is a
# repository of its own.
copy_files() {
	local path nested=()
	while IFS= read -r -d '' path; do
		if [ -e "$path/.git" ] && [ ! -L "$path" ]; then
			nested+=("$path")
		elif [ -e "$path" ] || [ -L "$path" ]; then
			printf '%s\0' "$path"
		fi
	done >"$folder/list"
	tar -c -f - --null --no-recursion -T "$folder/list" |
		tar -x -f - --no-same-owner -C "$1" "${@:2}"
	for path in "${nested[@]}"; do
		copy_tree "$PWD/$path" "$1/$path"
	done
}

# Tracked files get the present time and the others keep theirs, so that make takes no leftover of
# an earlier build for up to date.
copy_tree() (
	cd "$1"
	borrow "$1" "$2"
	git ls-files -z --stage | git -C "$2" update-index -z --index-info
	untracked_files | copy_files "$2"
	git ls-files -z | uniq -z | copy_files "$2" --touch
)

# Lists the files that both versions have, but differ in. Python opens a module's cache in its place.
changed_files() {
	local path name
	git -C "$base" --work-tree="$folder/head" diff --name-only -z --no-renames --diff-filter=M \
		--ignore-submodules | while IFS= read -r -d '' path; do
		path=$top/$path name=${path##*/}
		printf '%s\0' "$path"
		[[ $name != *.py ]] || printf '%s\0' "${path%/*}/__pycache__/${name%.py}".*.pyc
	done
}

type -P git >/dev/null || fail 125 "--against needs git, which is not installed"
top=$(git rev-parse --show-toplevel) ||
	fail 2 "--against needs a git checkout, and git found none here"
prefix=$(git rev-parse --show-prefix)
# In a hook, these name the user's repository.
# shellcheck disable=SC2046 # the names have no spaces
unset $(git rev-parse --local-env-vars | grep -v ^GIT_CONFIG) TAR_OPTIONS
export GIT_OPTIONAL_LOCKS=0
[[ $folder/ != "$top"/* ]] || fail 2 "the temporary folder is inside the checkout" \
	"set TMPDIR to a folder outside it"
commit_in "$top" HEAD >/dev/null || fail 2 "this repository has no commit yet"

base=$folder/base
borrow "$top" "$base"
commit=$(find_base)
check_out "$top" "$base" "$commit"
copy_tree "$top" "$folder/head"
mkdir -p "$base/$prefix" "$folder/head/$prefix"
{ printf '%s\0' "$commit" "$top" "$prefix" && changed_files; } >"$folder/facts"
