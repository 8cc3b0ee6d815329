#!/usr/bin/env bash
# Runs a bench that holds a planted fault. Succeeds only if the bench fails and says why.
# usage: must_fail.sh PATTERN COMMAND...
set -uo pipefail
ulimit -c 0 # $fatal aborts

pattern=$1
shift
if output=$("$@" 2>&1); then
    echo "a planted fault went unnoticed: $*" >&2
    exit 1
fi
grep -Eq -- "$pattern" <<<"$output" && exit 0
printf '%s\n' "$* should have failed with \"$pattern\", but said:" "$output" >&2
exit 1
