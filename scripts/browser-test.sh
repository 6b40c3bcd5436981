#!/usr/bin/env bash
# Opens the pages in a headless browser: their scripts must get to the end, and names must stay text.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/build.sh
need_packages chromium
dovetail=$PWD/build/dovetail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
export XDG_CACHE_HOME=$folder/cache

hostile='</script><img src=x>'
cat >hostile.yaml <<END
name: "$hostile"
params: {ops: 3}
machine: h100
ops: {for: {i: 1..ops}, do: {name: "$hostile \$i", time: 10us}}
END
echo '{workloads: hostile.yaml, schedulers: [serial, neh]}' >study.yaml
{
    "$dovetail" run hostile.yaml --backend cpu --report run.html
    "$dovetail" compare hostile.yaml --report compare.html
    "$dovetail" compare hostile.yaml --memory-limit 1GiB..4GiB --report sweep.html
    "$dovetail" simulate hostile.yaml --set ops=50000 -s three-streams --report large.html
    "$dovetail" study study.yaml -o study
} >/dev/null 2>&1

for page in run compare sweep large study/report; do
    timeout 60 chromium --headless --no-sandbox --enable-logging=stderr --user-data-dir=profile \
        --virtual-time-budget=2000 --dump-dom "file://$folder/$page.html" >dom 2>log
    if ! grep -q '<footer>Written by dovetail' dom || grep -E 'CONSOLE' log || grep -o '<img[^>]*>' dom; then
        echo "Failed: $page.html"
        exit 1
    fi
    echo "Passed: $page.html in a browser"
done
