/* A user's program, in what C and C++ have in common. It prints the library's version. */
#include <stdio.h>
#include <string.h>

#include <restride/restride.h>

#ifdef COPY_ONLY
#define transfer(dst, src) restride_copy(dst, src, NULL)
typedef int32_t result;
#else
#define transfer(dst, src) restride_convert(dst, RESTRIDE_F32, src, RESTRIDE_I32, NULL, NULL)
typedef float result;
#endif

/* Large enough for threads. */
enum { ROWS = 1000, COLUMNS = 1200 };
static int32_t from[ROWS][COLUMNS];
static result to[COLUMNS][ROWS];

static int transposes(void)
{
    const int64_t from_sizes[] = {ROWS, COLUMNS}, to_sizes[] = {COLUMNS, ROWS};
    const int order[] = {1, 0};
    restride_tensor src, dst;
    int wrong = 0;

    for (int i = 0; i < ROWS * COLUMNS; i++)
        from[i / COLUMNS][i % COLUMNS] = i;
    if (restride_wrap(&src, from, sizeof(int32_t), 2, from_sizes) ||
        restride_wrap(&dst, to, sizeof(result), 2, to_sizes) ||
        restride_permute(&src, &src, order) || transfer(&dst, &src)) {
        fprintf(stderr, "%s\n", restride_last_error());
        return 0;
    }
    for (int i = 0; i < ROWS * COLUMNS; i++)
        wrong += to[i % COLUMNS][i / COLUMNS] != (result)i;
    return wrong == 0;
}

static int versions_agree(void)
{
    char numbers[40];

    snprintf(numbers, sizeof numbers, "%d.%d.%d", RESTRIDE_VERSION_MAJOR, RESTRIDE_VERSION_MINOR,
             RESTRIDE_VERSION_PATCH);
    return !strcmp(numbers, RESTRIDE_VERSION) && !strcmp(numbers, restride_version());
}

int main(void)
{
    if (!transposes() || !versions_agree())
        return 1;
    puts(restride_version());
    return 0;
}
