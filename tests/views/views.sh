#!/bin/sh
# Compiles and runs the programs of docs/interop.md that need another library, if it is installed.
# The variables of flags hold several words.
# shellcheck disable=SC2086
set -u
# shellcheck source=tests/support/cases.sh
. "${srcdir:?}/tests/support/cases.sh"

scratch=$(mktemp -d) || exit 99
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 99
FC=${FC:-gfortran}

# block SECTION LANGUAGE
block() {
    awk -v heading="## $1" -v fence="\`\`\`$2" '
        /^```/ { inside = 0 }
        inside
        /^## / { section = $0 }
        section == heading && $0 == fence { inside = 1 }' "$srcdir/docs/interop.md"
}

ask() {
    $PKG_CONFIG --silence-errors "$@"
}

# The warnings of another library's headers are not ours to mend.
headers_of() {
    ask --cflags-only-I "$1" | sed 's/^-I/-isystem /; s/ -I/ -isystem /g'
}

library_path_of() {
    directory=$(ask --variable=libdir "$1") && echo "-L$directory -R$directory"
}

# has_header NAME COMPILER...
has_header() {
    header=$1
    shift
    echo "#include <$header>" | "$@" -E - >/dev/null 2>&1
}

# compile SECTION LANGUAGE COMPILER...
compile() {
    block "$1" "$2" >"view.$2" && [ -s "view.$2" ] && source=view.$2 && shift 2 &&
        "$@" -Wall -Wextra -Werror -I"$srcdir/include" -c -o view.o "$source"
}

# With the library's own compiler and flags, which may name a sanitizer.
link_and_run() {
    "${builddir:?}/libtool" --quiet --tag=CC --mode=link $CC $CFLAGS $LDFLAGS -no-install \
        -o view view.o "$builddir/librestride.la" "$@" -lm && ./view
}

# Debian has opencv4.pc only with all of OpenCV.
opencv_flags="$(headers_of opencv4) -isystem /usr/include/opencv4"
opencv_runs() {
    opencv_path=$(library_path_of opencv4)
    compile OpenCV cpp $CXX $opencv_flags && link_and_run $opencv_path -lopencv_core -lstdc++
}

eigen_flags=$(headers_of eigen3)
eigen_runs() {
    compile Eigen cpp $CXX $eigen_flags && link_and_run -lstdc++
}

# llama.cpp installs a ggml without ggml.pc.
ggml_package=$(ask --exists ggml && echo ggml || echo llama)
ggml_flags=$(headers_of "$ggml_package")
ggml_runs() {
    ggml_path=$(library_path_of "$ggml_package")
    compile ggml c $CC $ggml_flags && link_and_run $ggml_path -lggml-base
}

# The header of the descriptors is the Fortran compiler's own, so that compiles the C too.
fortran_runs() {
    block Fortran fortran >main.f90 && $FC -std=f2018 -Wall -Werror -c main.f90 &&
        compile Fortran c $FC && link_and_run main.o "$($FC -print-file-name=libgfortran.so)"
}

# try NAME FUNCTION WHAT_IT_NEEDS HEADER COMPILER...
try() {
    name=$1 runs=$2 needs=$3
    shift 3
    if [ "${cross_compiling:-no}" = yes ]; then
        skip "$name" "the program is for another machine"
    elif has_header "$@"; then
        check "$name" "$runs"
    else
        skip "$name" "it needs $needs"
    fi
}

try OpenCV opencv_runs "libopencv-core-dev and a C++ compiler" opencv2/core/version.hpp \
    $CXX $opencv_flags -x c++
try Eigen eigen_runs "libeigen3-dev and a C++ compiler" Eigen/Core $CXX $eigen_flags -x c++
try ggml ggml_runs "ggml, or llama.cpp's copy of it" ggml.h $CC $ggml_flags -x c
try Fortran fortran_runs gfortran ISO_Fortran_binding.h $FC -x c
finish
