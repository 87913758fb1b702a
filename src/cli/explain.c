#include "src/cli/explain.h"

#include <stdio.h>

#include "src/types/op.h"
#include "src/types/outlook.h"
#include "src/types/scanner.h"

static void print_type(const char *before, const restride_memref_type *type, const char *after)
{
    char chars[RSD_MAX_TEXT];

    rsd_append_type(&RSD_TEXT_IN(chars), type);
    printf("%s%s%s\n", before, chars, after);
}

static void explain_reshape(const restride_memref_type *src)
{
    if (src->rank == RESTRIDE_UNRANKED)
        puts("  an unranked source is never copied\n"
             "  its offset and strides are discarded: the result is wrong unless they are 0 and "
             "row-major");
    else if (rsd_type_is_identity(src))
        puts("  the source has the identity layout");
    else
        puts("  tensor.reshape copies every source whose layout is not the identity");
}

static void explain_needless_copy(const restride_memref_type *src,
                                  const restride_memref_type *result)
{
    restride_memref_type view;

    if (rsd_exact_view(&view, src, result))
        print_type("  a view exists: ", &view, "");
    else if (rsd_type_is_empty(src) || rsd_type_is_empty(result))
        puts("  a view exists: there are no elements");
    else
        puts("  a view exists, whatever the values at run time");
}

static void explain_copy(const struct rsd_bufferized *answer, const restride_op *op,
                         const restride_memref_type *src)
{
    restride_memref_type *unchecked;

    if (answer->test.verdict != RSD_MERGE_GUARANTEED)
        printf("  %s\n", rsd_merge_test_text(&answer->test, src).text);

    if (answer->buffer == RESTRIDE_BUFFER_COPY_VIEW_EXISTS)
        explain_needless_copy(src, &answer->type);
    else if (answer->buffer == RESTRIDE_BUFFER_COPY_VIEW_MAY_EXIST)
        puts("  a view may exist at run time, where restride_reshape() would find it");
    else if (!*src->map && !rsd_all_static(src->rank, src->sizes))
        puts("  a view may exist at run time, but only if a dynamic size is 0 or 1");

    if (op->kind == RESTRIDE_OP_COLLAPSE && restride_op_infer(&unchecked, op, src) == RESTRIDE_OK) {
        print_type("  memref.collapse_shape gives ", unchecked, ", with no check at run time");
        restride_memref_type_destroy(unchecked);
    }
}

restride_status rsd_explain(const restride_op *op, const restride_memref_type *src)
{
    struct rsd_bufferized answer;

    RSD_TRY(rsd_bufferize(&answer, op, src));
    print_type(answer.buffer == RESTRIDE_BUFFER_VIEW ? "view " : "copy ", &answer.type, "");
    if (src->is_tensor)
        print_type("  the tensor is taken as a function argument, whose buffer is ", src, "");
    if (op->kind == RESTRIDE_OP_RESHAPE)
        explain_reshape(src);
    if (answer.buffer != RESTRIDE_BUFFER_VIEW)
        explain_copy(&answer, op, src);
    if (answer.buffer != RESTRIDE_BUFFER_VIEW && src->is_tensor)
        puts("  a buffer with the identity layout, as a new allocation has, would give a view");
    return RESTRIDE_OK;
}
