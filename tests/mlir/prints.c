/* What vector.print calls. MLIR's own runtime loads all of LLVM, which takes Valgrind seconds. */
#include <inttypes.h>
#include <stdio.h>

void printI64(int64_t value)
{
    printf("%" PRId64, value);
}

void printU64(uint64_t value)
{
    printf("%" PRIu64, value);
}

void printF32(float value)
{
    printf("%g", value);
}

void printComma(void)
{
    fputs(", ", stdout);
}

void printNewline(void)
{
    putchar('\n');
}
