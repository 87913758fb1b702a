#!/bin/bash
# usage: bochs.sh CPU [NAME=VALUE...] PROGRAM...
#
# Runs x86-64 programs on a CPU that Bochs emulates, such as corei7_icelake_u or corei7_skylake_x,
# in one boot of Debian's cloud kernel without a network or a window. Their shared libraries go
# along, and no other file. Prints their output, each followed by a verdict, and fails if one did.
#
# Needs: bochs bochs-term bochsbios vgabios isolinux syslinux-common xorriso cpio
#
#   GUEST_KERNEL   a bzImage. By default one is downloaded with apt-get, and kept in ~/.cache.
#   GUEST_SECONDS  the most processor time that Bochs may take; 600 by default.
set -euo pipefail

here=$(dirname "$0")
kernel=${GUEST_KERNEL:-${XDG_CACHE_HOME:-$HOME/.cache}/restride/vmlinuz}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/root

die() {
    echo "bochs.sh: $*" >&2
    exit 1
}

download_kernel() {
    local package partial
    package=$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends: linux-image/ {print $2}')
    (cd "$work" && apt-get download "$package" >apt.log 2>&1) ||
        die "cannot download a kernel: run apt-get update, or set GUEST_KERNEL"
    mkdir -p "$(dirname "$kernel")"
    partial=$(mktemp "$kernel.XXXXXX")
    dpkg-deb --fsys-tarfile "$work"/*.deb | tar -xO --wildcards './boot/vmlinuz-*' >"$partial"
    mv "$partial" "$kernel"
}

# add_program PATH
add_program() {
    local library
    [[ $(head -c 4 "$1") == $'\x7fELF' ]] || die "$1 is not an ELF program"
    install -D "$1" "$root/bin/$1"
    strip "$root/bin/$1"
    echo "/bin/$1" >>"$root/programs"
    { ldd "$1" 2>/dev/null || true; } | awk '$2 == "=>" {print $3}' | while read -r library; do
        [ "$library" != not ] || die "$1 lacks a shared library"
        cp -L "$library" "$root/lib/"
    done
}

# make_root [NAME=VALUE...] PROGRAM...
make_root() {
    local argument
    mkdir -p "$root"/{dev,lib,lib64,proc,sys,tmp}
    cp -L /lib64/ld-linux-x86-64.so.2 "$root/lib64/"
    cc -Os -s -static -o "$root/init" "$here/init.c"
    # Bochs 2.7's XSAVEC is unreliable, so lazy binding would zero the upper lanes of vectors.
    printf '%s\n' LD_LIBRARY_PATH=/lib LD_BIND_NOW=1 GLIBC_TUNABLES=glibc.cpu.hwcaps=-XSAVEC \
        >"$root/environment"
    for argument; do
        case $argument in
        *=*) echo "$argument" >>"$root/environment" ;;
        *) add_program "$argument" ;;
        esac
    done
    [ -f "$root/programs" ] || die "no program to run"
}

make_boot_disc() {
    local disc=$work/disc
    mkdir "$disc"
    (cd "$root" && find . | cpio -o -H newc -R 0:0 --quiet) >"$disc/initrd"
    cp "$kernel" "$disc/vmlinuz"
    cp /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 "$disc/"
    # Booting stalls without clearcpuid.
    echo default /vmlinuz initrd=/initrd console=ttyS0,115200 quiet panic=-1 reboot=t nokaslr \
        mitigations=off clearcpuid=xsaves,xsavec,pku,fsrm cryptomgr.notests >"$disc/isolinux.cfg"
    xorriso -no_rc -report_about SORRY -as mkisofs -o "$work/boot.iso" -b isolinux.bin \
        -c boot.cat -no-emul-boot -boot-load-size 4 -boot-info-table "$disc" \
        2>"$work/xorriso.log" || die "$(cat "$work/xorriso.log")"
}

# boot CPU
boot() (
    cp "$here/bochs.conf" "$work/"
    cd "$work"
    touch console output
    printf 'c\nquit\n' >debugger # Debian's build starts in its debugger
    ulimit -t "${GUEST_SECONDS:-600}"
    GUEST_CPU=$1 TERM=vt100 exec bochs -q -f bochs.conf -rc debugger </dev/null >screen 2>&1
)

[ $# -ge 2 ] || die "usage: bochs.sh CPU [NAME=VALUE...] PROGRAM..."
[ -n "${GUEST_KERNEL:-}" ] || [ -f "$kernel" ] || download_kernel
make_root "${@:2}"
make_boot_disc
boot "$1" || true # Bochs takes a shutdown for a panic

cat "$work/output"
verdicts=$(grep -E '(PASS|FAIL) /bin/.* \(exit status: [0-9]+\)$' "$work/output" || true)
if [ "$(grep -c . <<<"$verdicts")" -ne "$(wc -l <"$root/programs")" ]; then
    tail -n 15 "$work"/{console,bochs.log} >&2
    die "the guest stopped before its last program ended"
fi
[[ $verdicts != *FAIL* ]]
