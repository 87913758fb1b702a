// A pad fills a new buffer, and then copies into a window of it. Only the border needs the fill.
#ifndef RSD_MLIR_PASSES_BORDER_H
#define RSD_MLIR_PASSES_BORDER_H

#include "src/mlir/passes/moves.h"

namespace restride
{

// The one value that the op gives to every element, or null.
inline Value filler_of(linalg::LinalgOp op)
{
    const Value value = only_yield(op);

    if (!value || !does_nothing_else(op) ||
        !op.getMatchingIndexingMap(op.getDpsInitOperand(0)).isPermutation())
        return nullptr;
    if (OpOperand *const input = input_of(op, value))
        return op.isScalar(input) ? input->get() : nullptr;
    return is_from_outside(op, value) ? value : nullptr;
}

// The copy into the window, if it is the first thing to see the fill.
inline memref::CopyOp copy_that_overwrites(linalg::LinalgOp fill)
{
    Value buffer = fill.getDpsInits()[0];
    Operation *next = fill->getNextNode();

    while (next && isMemoryEffectFree(next))
        next = next->getNextNode();

    auto copy = dyn_cast_or_null<memref::CopyOp>(next);
    auto window = copy ? copy.getTarget().getDefiningOp<memref::SubViewOp>() : nullptr;
    if (!window || window.getSource() != buffer || !window.hasUnitStride() ||
        !buffer.getDefiningOp<memref::AllocOp>() || buffer.getParentBlock() != fill->getBlock())
        return nullptr;

    // With no other view of the buffer yet, the copy's source lies elsewhere.
    const bool is_private = llvm::all_of(buffer.getUsers(), [&](Operation *user) {
        Operation *const statement = copy->getBlock()->findAncestorOpInBlock(*user);
        return user == fill || user == window || isa<memref::DimOp>(user) ||
               (statement && copy->isBeforeInBlock(statement));
    });
    return is_private && copy.getSource() != buffer && window->hasOneUse() ? copy : nullptr;
}

inline void fill_only_the_border(linalg::LinalgOp fill, Value value, memref::CopyOp copy)
{
    auto window = copy.getTarget().getDefiningOp<memref::SubViewOp>();
    Draft builder(copy);
    View rest = builder.view_of(window.getSource());

    for (const auto [dim, start, size] :
         llvm::enumerate(window.getMixedOffsets(), window.getMixedSizes())) {
        const Number end = builder.sum(start, size);
        View before = rest, after = rest;

        before.sizes[dim] = start;
        builder.fill(before, value);
        builder.narrow(after, dim, end, builder.difference(rest.sizes[dim], end));
        builder.fill(after, value);
        builder.narrow(rest, dim, start, size);
    }
    fill->erase();
}

} // namespace restride

#endif
