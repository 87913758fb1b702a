#!/bin/sh
# usage: embed.sh ARRAY DIRECTORY SUFFIX NAME...
#
# Prints a C array of struct builtin_file, with each DIRECTORY/NAME SUFFIX.
set -eu
array=$1 directory=$2 suffix=$3
shift 3

echo '#include "bench/builtin.h"'
echo "const struct builtin_file ${array}[] = {"
for name; do
    echo "{\"$name\", $(wc -c <"$directory/$name$suffix"), (const unsigned char[]){"
    od -An -v -tu1 "$directory/$name$suffix" | sed 's/[0-9][0-9]*/&,/g'
    echo '}},'
done
echo '{NULL, 0, NULL}};'
