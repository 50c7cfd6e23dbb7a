# shellcheck shell=sh
# Commits, a merge, a rebase, a hook, packing with threads, and a clone through pipes.
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@invalid GIT_AUTHOR_DATE='1700000000 +0000'
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@invalid GIT_COMMITTER_DATE='1700000000 +0000'

commit() {
	seq "$2" 7 20000 >"$1"
	git add "$1"
	git commit -m "$1 from $2"
}

git init -q -b main first
cd first || exit
printf '#!/bin/sh\necho hook\n' >.git/hooks/post-commit
chmod +x .git/hooks/post-commit
commit a 1
git checkout -b side
commit b 2
git checkout main
commit a 8
git rebase -q main side
git checkout main
git merge --no-ff -m merge side
git -c pack.threads=2 gc -q
git clone -q --no-local . ../second
git -C ../second fsck
git -C ../second log --graph --stat
