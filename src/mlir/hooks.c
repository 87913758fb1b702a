/*
 * The allocation hooks. Small blocks are malloc()'s own, with no header, and large ones are tensors
 * that a table remembers. So the free hook takes heap pointers too, and a buffer from malloc() is
 * right for a program whichever way it was lowered.
 */
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include <restride/mlir.h>

/* A program may rely on free() taking what is smaller. */
enum { LARGE_BYTES = 1 << 20 };

/* A pointer can be in one bucket only, which every free reads: half a cache line, and no lock that
 * a fork could leave held. When its bucket is full, a large block comes from the heap instead. */
enum { BUCKET_BITS = 8, BUCKET_SLOTS = 4 };
typedef _Atomic(void *) slot;
static _Alignas(64) slot large_blocks[1 << BUCKET_BITS][BUCKET_SLOTS];

/* Finds `old` in the bucket of `pointer`, and puts `new` there. */
static inline bool replace_in_table(const void *pointer, void *old, void *new)
{
    slot *const bucket =
        large_blocks[(uint64_t)(uintptr_t)pointer * 0x9e3779b97f4a7c15U >> (64 - BUCKET_BITS)];

    for (int k = 0; k < BUCKET_SLOTS; k++) {
        void *expected = old;
        if (atomic_load_explicit(&bucket[k], memory_order_relaxed) == old &&
            atomic_compare_exchange_strong(&bucket[k], &expected, new))
            return true;
    }
    return false;
}

/* The tensor that owns a large block lies just before it. */
static restride_tensor *owner_of(void *pointer)
{
    return (restride_tensor *)pointer - 1;
}

__attribute__((noinline)) static void *allocate_large(size_t alignment, size_t size)
{
    restride_tensor owner;
    size_t bytes;

    alignment = alignment < 64 ? 64 : alignment;
    if (__builtin_add_overflow(size, sizeof owner + alignment, &bytes) ||
        restride_allocate(&owner, bytes, 0, NULL, NULL) != RESTRIDE_OK)
        return NULL;

    char *pointer = (char *)owner.data + sizeof owner;
    pointer += -(uintptr_t)pointer & (alignment - 1);
    *owner_of(pointer) = owner;
    if (replace_in_table(pointer, NULL, pointer))
        return pointer;
    restride_release(&owner);
    return NULL;
}

__attribute__((noinline)) static void free_large(void *pointer)
{
    restride_tensor owner = *owner_of(pointer);
    restride_release(&owner);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): MLIR fixes these names. */

void *_mlir_memref_to_llvm_alloc(size_t size)
{
    void *const pointer = size >= LARGE_BYTES ? allocate_large(1, size) : NULL;
    return pointer ? pointer : malloc(size);
}

void *_mlir_memref_to_llvm_aligned_alloc(size_t alignment, size_t size)
{
    if (alignment == 0 || (alignment & (alignment - 1)) != 0) {
        errno = EINVAL;
        return NULL;
    }
    void *pointer = size >= LARGE_BYTES ? allocate_large(alignment, size) : NULL;
    if (!pointer &&
        posix_memalign(&pointer, alignment < sizeof pointer ? sizeof pointer : alignment, size))
        return NULL;
    return pointer;
}

void _mlir_memref_to_llvm_free(void *pointer)
{
    if (pointer && replace_in_table(pointer, pointer, NULL))
        free_large(pointer);
    else
        free(pointer);
}

/* NOLINTEND(bugprone-reserved-identifier) */
