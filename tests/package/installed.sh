#!/bin/sh
# `make installcheck`: programs outside the source tree build against the installed prefix, with
# nothing but what pkg-config or the CMake package says.
# shellcheck disable=SC2046,SC2086 # compilers and flags hold several words
set -u
: "${version:?}" "${bindir:?}" "${libdir:?}" "${includedir:?}" "${mandir:?}" "${docdir:?}"
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

scratch=$(mktemp -d) || exit 99
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 99
cp "$srcdir"/tests/package/consumer/* "$srcdir/tests/mlir/copy_only.c" .
cp program.c program.cc
export PKG_CONFIG_PATH="${pkgconfigdir:?}${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"

# prints TEXT COMMAND...
prints() {
    expected=$1
    shift
    [ "$("$@")" = "$expected" ]
}

loads_restride() {
    readelf -d program | grep -q 'NEEDED.*librestride'
}

archive_flags() {
    $PKG_CONFIG --static --cflags --libs "$1" | sed 's/-l\(restride[a-z-]*\)/-l:lib\1.a/g'
}

# The ways to link take PACKAGE OUTPUT COMPILER_ARGUMENT...
shared() {
    package=$1 output=$2
    shift 2
    "$@" -o program $($PKG_CONFIG --cflags --libs "$package") -Wl,-rpath,"$libdir" &&
        loads_restride && prints "$output" ./program
}

static() {
    package=$1 output=$2
    shift 2
    "$@" -o program $(archive_flags "$package") && ! loads_restride && prints "$output" ./program
}

fully_static() {
    package=$1 output=$2
    shift 2
    "$@" -static -o program -DCOPY_ONLY \
        $($PKG_CONFIG --static --define-variable=sleef_libs= --cflags --libs "$package") &&
        prints "$output" ./program
}

# Its idle threads spin, so they crash at once if their code is unloaded.
plugin_can_be_closed() {
    $CC $CFLAGS $LDFLAGS -shared -fPIC -Dmain=run_plugin -o plugin.so program.c \
        $(archive_flags restride) &&
        $CC $CFLAGS $LDFLAGS -o host plugin_host.c -ldl &&
        prints "$version closed" sh -c 'OMP_NUM_THREADS=2 OMP_WAIT_POLICY=active ./host | xargs'
}

# with_cmake LIBRARY_PATTERN: from a copy of the installed files, in which those libraries are.
with_cmake() {
    rm -rf moved cmake && mkdir -p "moved$libdir/cmake" "moved$includedir" &&
        cp -R "$includedir/restride" "moved$includedir" &&
        cp -R "$libdir/cmake/restride" "moved$libdir/cmake" &&
        cp -P "$libdir"/$1 "moved$libdir" &&
        cmake -S . -B cmake -DCMAKE_PREFIX_PATH="$PWD/moved$libdir/cmake" >/dev/null &&
        cmake --build cmake --verbose >cmake.log && ! grep -e " $libdir" -e " $includedir" cmake.log &&
        prints "$version" cmake/program && prints 0,1,3,4 cmake/copy_only
}

# cmake_finds REQUEST [CMAKE_OPTION...]: REQUEST follows the name in find_package().
cmake_finds() {
    rm -rf request && mkdir request &&
        printf '%s\n' 'cmake_minimum_required(VERSION 3.19)' 'project(request NONE)' \
            "find_package(restride $1 CONFIG REQUIRED)" >request/CMakeLists.txt && shift &&
        cmake -S request -B request/build -Drestride_DIR="$libdir/cmake/restride" \
            -DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=NO -DCMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH=NO \
            -DCMAKE_MAKE_PROGRAM="$(command -v make)" "$@" >request.log 2>&1
}

# cmake_refuses MESSAGE REQUEST [CMAKE_OPTION...]
cmake_refuses() {
    message=$1
    shift
    ! cmake_finds "$@" && tr -s '\n ' ' ' <request.log | grep -qF "$message"
}

check_cmake_requests() {
    for request in 1.0 "$version EXACT" "1.0...$version" "$version...<99" "COMPONENTS restride mlir" \
        "OPTIONAL_COMPONENTS gpu"; do
        check "CMake finds $request" cmake_finds "$request"
    done
    for request in 99 "1.0 EXACT" 1.0...1.1 "1.0...<$version" 98...99; do
        check "CMake refuses $request" cmake_refuses "version: $version" "$request"
    done
    check "CMake refuses an unknown component" cmake_refuses "no component gpu" "COMPONENTS mlir gpu"
    check "CMake refuses another size of pointer" \
        cmake_refuses "for pointers of" 1.0 -DCMAKE_SIZEOF_VOID_P=2
}

passes_load() {
    echo 'module {}' | "$MLIR_BINDIR/mlir-opt" --load-pass-plugin="$1" \
        --pass-pipeline='builtin.module(restride-route)' >/dev/null
}

each_command_has_a_man_page() {
    for command in "$bindir"/restride*; do
        test -s "$mandir/man1/${command##*/}.1" || return
    done
}

commands_run() {
    "$bindir/restride" info | grep -qF "$version" &&
        { [ ! -e "$bindir/restride-bench" ] || "$bindir/restride-bench" --help >/dev/null; }
}

# can_link COMPILER_ARGUMENT...
can_link() {
    echo 'int main(void) { return 0; }' | "$@" -o program - 2>/dev/null
}

ways=
[ ! -e "$libdir/librestride.so" ] || ways=shared
if [ -e "$libdir/librestride.a" ]; then
    ways="$ways static"
    if can_link $CC -static $OPENMP_CFLAGS -x c; then
        ways="$ways fully_static"
    else
        skip fully_static "this compiler has no static C library or OpenMP runtime"
    fi
fi

for way in $ways; do
    check "C, $way" $way restride "$version" $CC $CFLAGS $LDFLAGS program.c
    check "MLIR runtime, $way" $way restride-mlir 0,1,3,4 $CC $CFLAGS $LDFLAGS copy_only.c
    if can_link $CXX -x c++; then
        check "C++, $way" $way restride "$version" $CXX $LDFLAGS program.cc
    else
        skip "C++, $way" "there is no C++ compiler"
    fi
done

if [ -e "$libdir/librestride.so" ] && [ -e "$libdir/librestride.a" ]; then
    check "a plugin with the archive in it can be closed" plugin_can_be_closed
else
    skip "a plugin with the archive in it" "it needs a position-independent archive"
fi
for suffix in so a; do
    if [ -e "$libdir/librestride.$suffix" ] && command -v cmake >/dev/null; then
        check "CMake, with librestride.$suffix" with_cmake "librestride*.$suffix*"
    else
        skip "CMake, with librestride.$suffix" "it needs cmake and that library"
    fi
done
echo 'cmake_minimum_required(VERSION 3.19)' >has_ranges.cmake
if cmake -P has_ranges.cmake 2>/dev/null; then
    check_cmake_requests
else
    skip "CMake's versions and components" "they need CMake 3.19"
fi
passes=$($PKG_CONFIG --variable=plugin restride-mlir)
if [ -n "$passes" ] && [ -n "$MLIR_BINDIR" ]; then
    check "mlir-opt loads the passes" passes_load "$passes"
else
    skip "mlir-opt loads the passes" "they were not built"
fi
for name in restride restride-mlir; do
    check "the version of $name.pc" prints "$version" $PKG_CONFIG --modversion $name
done
check "MLIR's declarations are where the .pc file says" \
    test -f "$($PKG_CONFIG --variable=declarations restride-mlir)"
check "the commands run" commands_run
check "each command has a man page" each_command_has_a_man_page
check "the manual is installed" test -s "$docdir/docs/api.md"
finish
