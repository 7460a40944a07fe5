#!/bin/sh
# list-files.sh SOURCE FOLDER...: the project's files in those folders. In a checkout, that leaves out what git ignores,
# such as the output of an example that has been run.
set -eu
cd "$1"
shift
if [ -e .git ] && files=$(git ls-files --cached --others --exclude-standard -- "$@" 2>/dev/null); then
  # A file that has been deleted is still listed.
  for file in $files; do [ ! -e "$file" ] || echo "$file"; done
else
  find "$@" -name __pycache__ -prune -o -type f -print 2>/dev/null | LC_ALL=C sort
fi
