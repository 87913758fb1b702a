// Who else can reach a buffer. Whatever is not understood here counts as reaching it.
#ifndef RSD_MLIR_PASSES_ALIASING_H
#define RSD_MLIR_PASSES_ALIASING_H

#include <mlir/Analysis/AliasAnalysis/LocalAliasAnalysis.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Interfaces/ValueBoundsOpInterface.h>

namespace restride
{

using namespace mlir;

// The buffer that this is a view of, at any remove.
inline Value root_of(Value buffer)
{
    if (auto view = buffer.getDefiningOp<ViewLikeOpInterface>())
        return root_of(view.getViewSource());
    auto transpose = buffer.getDefiningOp<memref::TransposeOp>();
    return transpose ? root_of(transpose.getIn()) : buffer;
}

inline bool have_one_root(Value a, Value b)
{
    auto global_a = root_of(a).getDefiningOp<memref::GetGlobalOp>(),
         global_b = root_of(b).getDefiningOp<memref::GetGlobalOp>();

    return root_of(a) == root_of(b) ||
           (global_a && global_b && global_a.getName() == global_b.getName());
}

inline bool is_constant(Value buffer)
{
    auto get = root_of(buffer).getDefiningOp<memref::GetGlobalOp>();
    auto global =
        get ? SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(get, get.getNameAttr())
            : nullptr;

    return global && global.getConstant();
}

inline bool are_in_other_allocations(Value a, Value b)
{
    return LocalAliasAnalysis().alias(root_of(a), root_of(b)).isNo();
}

inline bool are_disjoint_slices(Value a, Value b)
{
    auto x = a.getDefiningOp<memref::SubViewOp>(), y = b.getDefiningOp<memref::SubViewOp>();

    return x && y && x.getSource() == y.getSource() && x.hasUnitStride() && y.hasUnitStride() &&
           !ValueBoundsConstraintSet::areOverlappingSlices(a.getContext(), HyperrectangularSlice(x),
                                                           HyperrectangularSlice(y))
                .value_or(true);
}

// Whether the op may read all of `src` before it writes its output. Parallel loops promise that no
// step reads what another writes, and are believed unless the program shows one buffer.
inline bool may_read_first(linalg::LinalgOp op, Value src)
{
    const Value dst = op.getDpsInits()[0];

    return are_in_other_allocations(src, dst) || is_constant(src) ||
           are_disjoint_slices(src, dst) || (op.isAllParallelLoops() && !have_one_root(src, dst));
}

} // namespace restride

#endif
