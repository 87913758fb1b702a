/* cc transpose.c $(pkg-config --cflags --libs restride) */
#include <restride/restride.h>
#include <stdio.h>

int main(void)
{
    int from[2][3] = {{1, 2, 3}, {4, 5, 6}}, to[3][2] = {{0}};
    restride_tensor src, dst;

    if (restride_wrap(&src, from, sizeof(int), 2, (int64_t[]){2, 3}) ||
        restride_wrap(&dst, to, sizeof(int), 2, (int64_t[]){3, 2}) ||
        restride_permute(&src, &src, (int[]){1, 0}) || restride_copy(&dst, &src, NULL))
        return fprintf(stderr, "%s\n", restride_last_error()), 1;
    for (int row = 0; row < 3; row++)
        printf("%d %d\n", to[row][0], to[row][1]);
}
