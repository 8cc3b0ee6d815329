#!/usr/bin/env bash
# The files in tests/stored are as the first release wrote or read them, and must open for ever.
# Never change one: a new version of a format gets a new file. plan_test.cpp opens choices.json.
# usage: tests/command/stored.sh CTAS
# shellcheck source=tests/command/common.sh
. "$(dirname "$0")/common.sh"
cp -r "$root"/tests/stored/* .
sha256sum --quiet --check SHA256SUMS || fail "a stored file was changed"

# Without white space, what the command prints matches each PATTERN.
opens() { # ARGUMENTS PATTERN...
    local words output pattern status=0
    read -ra words <<<"$1"
    output=$(ctas "${words[@]}" 2>"$scratch/err" | tr -d ' \n') || status=$?
    if ((status == 3)); then skip "$1: $(<"$scratch/err")" && return; fi
    ((status == 0)) || fail "status $status from $1: $(<"$scratch/err")"
    for pattern in "${@:2}"; do
        grep -qE -- "$pattern" <<<"$output" || fail "$1 does not give $pattern"
    done
}

mapfile -t keys < <(sed '/"gpcs"/,$d' gpu.json | grep -oE '"[a-z0-9_]+": [0-9.]+' |
    sed '/"version"/d; s/"\(.*\)": \(.*\)/"gpu.\1":"\2"/')
((${#keys[@]} == 37)) || fail "gpu.json shows ${#keys[@]} keys"
opens "run workload.json --gpu gpu.json --json" "${keys[@]}" '"ctas":20,' '"streams":3' \
    '"name":"a"[^}]*"ctas":6,[^}]*"ctas_per_sm":6,"limited_by":"registers"' \
    '"name":"b"[^}]*"ctas":4,' '"name":"c"[^}]*"limited_by":"persistent"' \
    '"name":"triad"[^}]*"ctas":2,' '"to_device","bytes":65536' '"to_host","bytes":4096'
opens "run workload-converted.json --json" '"ctas":645,' '"name":"NVIDIAA30","sms":56' '120\.5' \
    '"name":"gemm"[^}]*"ctas":12,' '"on_device","bytes":1049000'
opens "list profiles --gpu gpu.json" 'stored204802563248'
opens "compare workload.json table.csv --with table.csv --gpu gpu.json" \
    'a10.010.0' 'triad24.124.1' 'obeyseveryrule'
opens "compare heldout --gpu gpu.json --json" '"alone":."runs":6' \
    '"triad:2.stored:2"[^}]*"measured_us":41'
opens "calibrate capture -o /dev/stdout" '"refill_ns":224' '"dram_latency_ns":350' \
    '"host_gbps":50' '"service":.82,82,121,121' '"name":"copy","grid":64'
opens "warp mix.json --json" '"name":"stored","ctas":3,' '"instructions":204,'
opens "sweep --merge sweep.csv" 'off,2.774747.*on,2.774747'
opens "sweep --merge sweep-2.json sweep-1.json" '"credits":"off","makespan_us":2.774747.*"credits":"on"'
opens "replay replay.txt" '10cycleswith4inputs:passed'
opens "replay replay-every-port.txt" '60cycleswith41inputs:passed'
opens "run workload.json --gpu gpu.json --policy policy.c --set policy.parameter=7 --set seed=9" \
    'gpu7,9,4,32,64,1024,1,1;' 'kernel1,0,1,0,4,1,16,4,3,3,0;sm1,3,12,7,13;' 'retired3,1;' 'sampled;'
echo "stored files: passed"
