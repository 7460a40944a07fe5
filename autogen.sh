#!/bin/sh
# Makes ./configure from configure.ac. A release tarball has it already.
set -eu
cd "$(dirname "$0")"
exec autoreconf --install --warnings=all
