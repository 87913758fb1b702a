/* Random scales and zero points, and ONNX's formulas for one element. */
#ifndef RESTRIDE_TESTS_CONVERT_FACTORS_H
#define RESTRIDE_TESTS_CONVERT_FACTORS_H

#include "tests/convert/operands.h"

struct factors {
    bool quantises, has_zero_points, has_blocks;
    restride_type dst_type, src_type;
    int64_t blocks[RESTRIDE_MAX_RANK];
    struct operand scales, zero_points;
};

/* Sets the direction and the two types. */
void choose_quantising(struct factors *factors, uint64_t *seed, bool quantises);

/* Sets the rest, for data of these sizes. */
void make_factors(struct factors *factors, uint64_t *seed, const restride_tensor *shape);
void free_factors(struct factors *factors);

/* Positions count in row-major index order. */
double value_at(const struct operand *operand, int64_t flat);
int64_t block_of(const struct factors *factors, const restride_tensor *data, int64_t flat);

/* What `bits` become at position `flat` of `shape`, in row-major index order. */
uint64_t expect_with_factors(const struct factors *factors, const restride_tensor *shape,
                             int64_t flat, uint64_t bits);

#endif
