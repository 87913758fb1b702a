#!/bin/sh
# usage: embed.sh PEERS_DIRECTORY WORKLOAD_FILE...: prints them as C.
set -eu

echo '#include "bench/workloads.h"'
echo "const char peers_directory[] = \"$1\";"
shift
echo 'const struct builtin_list builtin_lists[] = {'
for file; do
    echo "{\"$(basename "$file" .tsv)\", $(wc -c <"$file"), (const unsigned char[]){"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '}},'
done
echo '{NULL, 0, NULL}};'
