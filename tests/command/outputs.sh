#!/usr/bin/env bash
# A full disk or an interrupt leaves each output as it was, and nothing beside it or in $TMPDIR.
# No output replaces an input.
# usage: tests/command/outputs.sh CTAS NO_TMPFILE.so
no_tmpfile=$(realpath "$2")
# shellcheck source=tests/command/common.sh
. "$(dirname "$0")/common.sh"
examples=$root/docs/examples stored=$root/tests/stored

expect_untouched() { # FILE WHAT
    [[ $(<"$1") == good ]] || fail "$2 damaged $1"
    local left
    left=$(find . "$TMPDIR" -mindepth 1 ! -path "./$1")
    [[ -z $left ]] || fail "$2 left $left"
}

# The limit on a file's size, in KiB, stands for the disk. With room, the same line must succeed.
fills_disk() { # KIB FILE ARGUMENT...
    local status=0 message
    echo good >"$2"
    message=$(ulimit -f "$1" && ctas "${@:3}" 2>&1) || status=$?
    if ((status == 3)); then skip "$message" && rm "$2" && return; fi
    [[ $status == 1 && $message == *"cannot write"* ]] || fail "a full disk gave $status for ${*:3}: $message"
    expect_untouched "$2" "a full disk in ${*:3}"
    ctas "${@:3}" >"$scratch/out" 2>&1 || fail "with room, ${*:3} says: $(<"$scratch/out")"
    ! cmp -s "$2" <(echo good) || fail "${*:3} does not write $2"
    find . -mindepth 1 -delete
}

await() { # COMMAND...
    for _ in {1..1000}; do
        if "$@"; then return; fi
        sleep 0.02
    done
    fail "timed out: $*"
}

is_writing() { [[ -n $(find "/proc/$1/fd" -lname "$PWD/*" 2>/dev/null) ]]; }
has_scratch() { [[ -n $(ls "$TMPDIR") ]]; }
has_no_scratch() { ! has_scratch; }

# With job control, a job has a process group as in a terminal. SIGINT may have come ignored from above.
interrupts() { # SIGNAL WHEN FILE ARGUMENT...
    local status=0
    echo good >"$3"
    set -m
    env --default-signal ctas "${@:4}" >"$scratch/out" 2>&1 &
    set +m
    await "$2" $!
    kill "-$1" -- -$!
    wait $! 2>/dev/null || status=$?
    ((status == 128 + $(kill -l "$1"))) || fail "SIG$1 gave status $status: $(<"$scratch/out")"
    await has_no_scratch
    expect_untouched "$3" "SIG$1 in ${*:4}"
    rm "$3"
}

echo '{"kernels": [{"grid": 4000000000, "block": 32, "cta_us": 1}]}' >"$scratch/long.json"
for preload in "" "$no_tmpfile"; do
    export LD_PRELOAD=$preload
    fills_disk 4 out.csv run "$examples/pair.json" --ctas out.csv
    for signal in INT TERM KILL; do
        interrupts $signal is_writing out.csv run "$scratch/long.json" --ctas out.csv
    done
    echo good >out.csv
    chmod 640 out.csv
    ctas run "$examples/pair.json" --ctas out.csv >"$scratch/out"
    [[ $(stat -c %a out.csv) == 640 ]] || fail "a file lost its permissions"
    ctas compare "$examples/pair.json" out.csv >"$scratch/out" || fail "a table is not whole"
    rm out.csv
done
unset LD_PRELOAD

fills_disk 1 out.csv.gz run "$examples/pair.json" --ctas out.csv.gz
fills_disk 1 out.html run "$examples/pair.json" --html out.html
fills_disk 1 out.json run "$examples/pair.json" --trace out.json
fills_disk 1 out.html compare "$examples"/h100_streams.{json,csv.gz} --html out.html
fills_disk 1 out.json convert "$examples/resnet18.json.gz" -o out.json
fills_disk 0 out.csv sweep --merge "$stored/sweep.csv" -o out.csv
fills_disk 1 out.svg study gang --svg out.svg
fills_disk 0 out.svg compare "$examples"/h100_streams.{json,csv.gz} --plot out.svg
fills_disk 0 out.json calibrate "$stored/capture" -o out.json
fills_disk 0 out.xml verify --seeds 1 --size 3 --cycles 100 --junit out.xml
fills_disk 1 out.csv verify --seeds 1 --size 3 --cycles 100 --cover out.csv
fills_disk 1 out.fst replay "$stored/replay.txt" -o out
fills_disk 0 out.cu repack "$examples/axpy.cu" --kernel axpy --threads 2 -o out.cu
for flag in --html --trace; do
    interrupts INT is_writing out.json run "$scratch/long.json" $flag out.json
done

# A compiler that never ends holds a scratch folder open.
touch "$scratch/policy.c"
printf '#!/bin/sh\nexec sleep 600\n' >"$scratch/slow"
chmod +x "$scratch/slow"
for signal in INT TERM; do
    CC=$scratch/slow interrupts $signal has_scratch out.csv run "$examples/pair.json" \
        --policy "$scratch/policy.c" --ctas out.csv
done

spares() { # FILE ARGUMENT...
    local status=0
    cp "$1" "$scratch/before"
    ctas "${@:2}" >"$scratch/out" 2>&1 || status=$?
    cmp -s "$1" "$scratch/before" || fail "${*:2} replaced $1"
    if ((status != 2)) || ! grep -qE 'would be overwritten|two outputs' "$scratch/out"; then
        fail "${*:2} gave $status: $(<"$scratch/out")"
    fi
}

cp -r "$stored"/* "$examples"/{warps.traceg,small.json} .
echo warps.traceg >kernelslist.g
ln -s warps.traceg link
for flag in --ctas --html --trace; do spares warps.traceg run kernelslist.g $flag warps.traceg; done
spares warps.traceg run small.json --versus kernelslist.g --html page.html --ctas link
spares warps.traceg convert kernelslist.g -o link
spares warps.traceg sweep kernelslist.g --seeds 1 -o link
spares warps.traceg compare kernelslist.g table.csv --plot link
spares policy.c run small.json --versus policy=policy.c --html policy.c
spares gpu.json sweep small.json --axis gpu=h100,gpu.json -o gpu.json
spares gpu.json gpu run small.json --gpu gpu.json --ctas gpu.json
spares gpu.json gpu bench pairs --gpu gpu.json --details gpu.json
mkdir recordings
cp workload.json recordings/table.json
cp table.csv recordings
for input in recordings/table.{json,csv} table.csv; do
    spares "$input" compare recordings --gpu gpu.json --with . --plot "$input"
done
spares heldout/runs.csv compare heldout --gpu gpu.json --plot heldout/runs.csv
spares capture/device.json calibrate capture -o capture/device.json
spares table.csv verify --junit table.csv --cover table.csv
printf four >values
spares values tune "$examples/axpy.cu" --kernel axpy f32:1=@values -o values
spares values tune "$examples/axpy.cu" --kernel axpy --symbol s=f32:1=@values -o values

! ctas list gpus >/dev/full 2>"$scratch/out" || fail "a full standard output went unnoticed"
echo "outputs: passed"
