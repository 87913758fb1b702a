#!/bin/sh
# A container's CPU quota and memory limit, from mock control groups.
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

if [ "${cross_compiling:?}" = yes ]; then
    skip quota "the probe is for another machine"
    finish
fi
root=$(mktemp -d) || exit 99
trap 'rm -rf "$root"' EXIT
unset OMP_NUM_THREADS OMP_THREAD_LIMIT
none=2147483647

# member_of LINE...: starts afresh.
member_of() {
    rm -rf "${root:?}/sys" && mkdir -p "$root/proc/self" &&
        printf '%s\n' "$@" >"$root/proc/self/cgroup"
}

# put FILE TEXT
put() {
    mkdir -p "$(dirname "$root/sys/fs/cgroup/$1")" && echo "$2" >"$root/sys/fs/cgroup/$1"
}

# says WORD [COUNT]
says() {
    "${builddir:?}/tests/host/quota_probe" "$root" ${2:+"$2"} | grep -w "$1"
}

environment_goes_first() (
    export OMP_NUM_THREADS=2
    says threads=2
)

check "no control groups" says quota=$none
member_of 0::/pod/box
put pod/box/cpu.max "max 100000"
check "version 2 without a limit" says quota=$none
put pod/box/cpu.max "250000 100000"
check "a fraction is rounded up" says quota=3
put pod/cpu.max "100000 50000"
check "a parent's limit binds" says quota=2

member_of 5:cpuset:/other 4:cpuacct,cpu:/docker/box 0::/ garbage
put cpu/other/cpu.cfs_quota_us 100000
put cpu/other/cpu.cfs_period_us 100000
put cpu/cpu.cfs_quota_us -1
put cpu/cpu.cfs_period_us 100000
check "version 1 without a limit" says quota=$none
put cpu/cpu.cfs_quota_us 400000
check "the container's group is mounted as the top" says quota=4

member_of 0::/pod/box
put pod/box/memory.max max
put pod/box/memory.high max
check "version 2 without a memory limit" says memory=9223372036854775807
put pod/memory.max 8589934592
check "a parent's memory limit binds" says memory=8589934592
put pod/box/memory.high 536870912
check "so does the limit that only slows a group down" says memory=536870912

member_of 4:memory:/docker/box 3:cpu:/other 0::/
put memory/other/memory.limit_in_bytes 4096
put memory/memory.limit_in_bytes 9223372036854771712
put memory/docker/box/memory.limit_in_bytes 268435456
check "a memory limit of version 1" says memory=268435456

member_of 0::/
if says threads=1; then
    skip "threads follow the quota" "it needs OpenMP and two CPUs"
else
    put cpu.max "50000 100000"
    check "threads follow the quota" says threads=1
    check "OMP_NUM_THREADS goes first" environment_goes_first
    check "omp_set_num_threads goes first" says threads=997 997
fi
finish
