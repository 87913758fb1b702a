/* A program that needs memrefCopy and nothing else. static_link.sh links it. */
#include <stdio.h>

#include <restride/mlir.h>

int main(void)
{
    int32_t buffer[6] = {0, 1, 2, 3, 4, 5}, dense[4] = {0};
    RESTRIDE_MEMREF(2) from = {buffer, buffer, 0, {2, 2}, {3, 1}};
    RESTRIDE_MEMREF(2) to = {dense, dense, 0, {2, 2}, {2, 1}};
    const restride_unranked_memref src = {2, &from}, dst = {2, &to};

    memrefCopy(sizeof *buffer, &src, &dst);
    printf("%d,%d,%d,%d\n", dense[0], dense[1], dense[2], dense[3]);
    return 0;
}
