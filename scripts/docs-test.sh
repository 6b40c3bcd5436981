#!/usr/bin/env bash
# Runs the manual: a block marked file=NAME becomes that file, and each line of a block marked sh must succeed.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
ln -s "$root/examples" .
export PATH=$root/build:$PATH XDG_CACHE_HOME=$folder/cache

awk '/^```/ { to = $0 == "```sh" ? "commands" : $2 ~ /^file=/ ? substr($2, 6) : ""; next } to { print > to }' \
    "$root/README.md" "$root"/docs/*.md "$root"/docs/tutorials/*.md
while read -r command; do
    bash -c "$command" </dev/null >output 2>&1 || { cat output; echo "Failed: $command"; exit 1; }
done <commands
echo "Passed: $(wc -l <commands) commands of the manual"
