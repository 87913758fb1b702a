#!/bin/sh
# usage: sysroot.sh ARCHITECTURE DIRECTORY PACKAGE...
#
# Unpacks Debian packages of another architecture, such as arm64, into a directory, for a cross
# build. It needs no root, and leaves the system's own package lists alone.
set -eu
architecture=$1
mkdir -p "$2/lists/partial"
cd "$2"
shift 2

foreign_apt() {
    apt-get -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
        -o Dir::Cache="$PWD" -o Dir::State::Lists="$PWD/lists" -o Dir::State::status=/dev/null "$@"
}

foreign_apt update || true # another source may lack the architecture
foreign_apt download "$@"
for package in ./*.deb; do
    dpkg-deb -x "$package" .
done
