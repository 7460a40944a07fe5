#!/bin/sh
# bundle.sh WEB FOLDER HEADER: finds or makes the bundle of the page whose sources are in WEB, and says in HEADER
# where it is. A release has one in WEB/dist. Otherwise it is made in FOLDER, if `make designer-deps` has been run.
set -eu
web=$1 folder=$2 header=$3

hash=$(cd "$web" && find src build.js package-lock.json -type f | LC_ALL=C sort | xargs sha256sum | sha256sum | cut -c 1-64)
is_current() { [ "$(cat "$1/sources.sha256" 2>/dev/null)" = "$hash" ]; }

if is_current "$web/dist"; then
  folder=$web/dist
elif ! is_current "$folder" && [ -d "$web/node_modules/esbuild" ]; then
  node "$web/build.js" "$folder"
  echo "$hash" >"$folder/sources.sha256"
fi

if is_current "$folder"; then
  text="#define MR_BUNDLE \"$folder\" /* $hash */"
else
  text='/* There is no bundle. */'
fi
if [ "$(cat "$header" 2>/dev/null)" != "$text" ]; then
  is_current "$folder" || echo "The designer's page is left out. For it, run: make designer-deps && make" >&2
  echo "$text" >"$header"
fi
