/* Any text through the type parser. What it accepts must print to text that reads back as the same
 * type, and must survive each op. */
#include <stdlib.h>
#include <string.h>

#include <restride/memref_type.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(int condition)
{
    if (!condition)
        abort();
}

static void check_round_trip(const restride_memref_type *type)
{
    restride_memref_type *parsed, *created;
    const char *const text = restride_memref_type_text(type);

    require(restride_memref_type_parse(&parsed, text) == RESTRIDE_OK);
    require(restride_memref_type_create(
                &created, restride_memref_type_rank(type), restride_memref_type_sizes(type),
                restride_memref_type_strides(type), restride_memref_type_offset(type),
                restride_memref_type_element(type),
                restride_memref_type_memory_space(type)) == RESTRIDE_OK);
    require(strcmp(restride_memref_type_text(parsed), text) == 0);
    require(strstr(text, "affine_map") || strcmp(restride_memref_type_text(created), text) == 0);
    restride_memref_type_destroy(parsed);
    restride_memref_type_destroy(created);
}

/* Returns the op's result on memrefs, which must verify, or NULL. */
static restride_memref_type *check_op(const restride_op *op, const restride_memref_type *src)
{
    restride_memref_type *result = NULL, *buffer_type = NULL;
    restride_buffer buffer;

    if (restride_op_infer(&result, op, src) == RESTRIDE_OK)
        require(restride_op_verify(op, src, result) == RESTRIDE_OK);
    if (restride_op_bufferize(&buffer_type, &buffer, op, src) == RESTRIDE_OK &&
        buffer == RESTRIDE_BUFFER_VIEW)
        require(result && strcmp(restride_memref_type_text(buffer_type),
                                 restride_memref_type_text(result)) == 0);
    restride_memref_type_destroy(buffer_type);
    return result;
}

/* Collapses into groups that the bits of `cuts` choose, expands back, and reshapes likewise. */
static void check_ops(const restride_memref_type *type, size_t cuts)
{
    int lengths[RESTRIDE_MAX_RANK] = {0};
    int64_t reversed[RESTRIDE_MAX_RANK];
    const int rank = restride_memref_type_rank(type);
    restride_op op = {RESTRIDE_OP_COLLAPSE, .group_lengths = lengths, .rank = rank,
                      .sizes = restride_memref_type_sizes(type)};

    for (int k = 0; k < rank; k++) {
        op.group_count += k == 0 || (cuts >> (k % 4) & 1);
        lengths[op.group_count - 1]++;
        reversed[k] = op.sizes[rank - 1 - k];
    }
    restride_memref_type *const collapsed = check_op(&op, type);
    op.kind = RESTRIDE_OP_EXPAND;
    restride_memref_type_destroy(check_op(&op, collapsed ? collapsed : type));
    restride_memref_type_destroy(collapsed);
    op.kind = RESTRIDE_OP_RESHAPE;
    op.sizes = reversed;
    restride_memref_type_destroy(check_op(&op, type));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    restride_memref_type *type;
    char *const text = calloc(size + 1, 1);

    if (!text)
        return 0;
    memcpy(text, data, size);
    if (restride_memref_type_parse(&type, text) == RESTRIDE_OK) {
        check_round_trip(type);
        check_ops(type, size);
        restride_memref_type_destroy(type);
    } else {
        require(strstr(restride_last_error(), "column ") != NULL);
    }
    free(text);
    return 0;
}
