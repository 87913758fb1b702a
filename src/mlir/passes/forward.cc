// Removes a move into a temporary, by giving those who use the temporary a view of the source.
#include <mlir/Dialect/MemRef/Utils/MemRefUtils.h>

#include "src/mlir/passes/lifetimes.h"
#include "src/mlir/passes/moves.h"
#include "src/mlir/passes/passes.h"

namespace restride
{
namespace
{

// The buffer that the move fills completely, if it is made in the same block. Then each run of the
// block has its own.
memref::AllocOp temporary_of(const Move &move)
{
    auto alloc = move.to.buffer().getDefiningOp<memref::AllocOp>();

    if (!alloc || alloc->getBlock() != move.op->getBlock() ||
        !alloc.getType().getLayout().isIdentity() ||
        llvm::is_contained(alloc.getType().getShape(), 0))
        return nullptr;
    return overwrites(*move.to.operand) ? alloc : nullptr;
}

// Whether the temporary's users would see the same in the source, and would spoil nothing there.
bool can_share(const Move &move, const Lifetime &copy)
{
    Value src = root_of(move.from.buffer()), dst = move.to.buffer();
    Operation *const last = copy.last;

    if (!last || src == dst || !is_private(dst, last) || may_change(src, move.op, last) ||
        llvm::any_of(copy.uses, frees))
        return false;
    if (llvm::none_of(copy.uses, writes))
        return true;

    // They may write to a source whose contents nobody needs again.
    return src.getParentBlock() == move.op->getBlock() && is_private(src, last) &&
           lifetime_after(src, move.op).uses.empty();
}

bool has_one_move(const Lifetime &copy)
{
    const std::optional<Move> next = move_of(copy.last);

    return next && copy.uses.size() == 1 && copy.uses[0] == next->from.operand;
}

SmallVector<AffineExpr> without_unit_dims(const Access &access)
{
    SmallVector<AffineExpr> indices;

    for (const auto [index, size] :
         llvm::zip(access.indices, cast<MemRefType>(access.buffer().getType()).getShape()))
        if (size != 1)
            indices.push_back(index);
    return indices;
}

// Whether all of a dense source is read in order. This needs no size to be known.
bool only_changes_unit_dims(const Move &move)
{
    return !move.from.is_load() &&
           cast<MemRefType>(move.from.buffer().getType()).getLayout().isIdentity() &&
           without_unit_dims(move.from) == without_unit_dims(move.to);
}

Numbers row_major_strides(ViewBuilder &builder, const Numbers &sizes)
{
    Numbers strides(sizes.size(), builder.number(1));

    for (size_t dim = sizes.size(); dim > 1; dim--)
        strides[dim - 2] = builder.product(strides[dim - 1], sizes[dim - 1]);
    return strides;
}

// The source, with the shape of the temporary.
struct Substitute {
    Value buffer;
    Numbers loops;
    bool is_dense;
};

Substitute substitute_for(ViewBuilder &builder, const Move &move, memref::AllocOp temporary)
{
    const auto loop_of = [](AffineExpr index) { return cast<AffineDimExpr>(index).getPosition(); };
    const Numbers sizes = temporary.getMixedSizes(), dense = row_major_strides(builder, sizes);
    Numbers loops = sizes;

    for (const auto [index, size] : llvm::zip(move.to.indices, sizes))
        loops[loop_of(index)] = size;

    const View source = view_in_loops(builder, move.from, loops);
    View view = {source.base, source.offset, sizes, {}};
    bool is_dense = true;
    for (const auto [index, size, stride] : llvm::zip(move.to.indices, sizes, dense)) {
        view.strides.push_back(isOneInteger(size) ? stride : source.strides[loop_of(index)]);
        is_dense &= isEqualConstantIntOrValue(view.strides.back(), stride);
    }
    if (!is_dense && !only_changes_unit_dims(move))
        return {builder.buffer_of(view), loops, false};

    view.strides = dense;
    if (!isZeroInteger(view.offset))
        return {builder.buffer_of(view), loops, true};
    return {memref::ReinterpretCastOp::create(builder, builder.location, temporary.getType(),
                                              view.base, view.offset, sizes, dense),
            loops, true};
}

// The type that a view would have on a source with another layout, or null if there is none.
Type type_on(Operation *view, MemRefType source)
{
    const auto old = dyn_cast<MemRefType>(view->getResult(0).getType());

    if (source == view->getOperand(0).getType())
        return view->getResult(0).getType();
    if (auto op = dyn_cast<memref::SubViewOp>(view))
        return memref::SubViewOp::inferRankReducedResultType(
            old.getShape(), source, op.getStaticOffsets(), op.getStaticSizes(),
            op.getStaticStrides());
    if (auto op = dyn_cast<memref::ExpandShapeOp>(view))
        return memref::ExpandShapeOp::computeExpandedType(source, old.getShape(),
                                                          op.getReassociationIndices())
            .value_or(nullptr);
    if (auto op = dyn_cast<memref::CollapseShapeOp>(view)) {
        const auto groups = op.getReassociationIndices();
        return memref::CollapseShapeOp::isGuaranteedCollapsible(source, groups)
                   ? memref::CollapseShapeOp::computeCollapsedType(source, groups)
                   : nullptr;
    }
    if (!old || !isa<memref::CastOp, memref::TransposeOp>(view))
        return nullptr;

    auto [strides, offset] = source.getStridesAndOffset();
    if (auto op = dyn_cast<memref::TransposeOp>(view))
        strides = applyPermutationMap<int64_t>(op.getPermutation(), strides);
    return MemRefType::get(old.getShape(), old.getElementType(),
                           StridedLayoutAttr::get(old.getContext(), offset, strides));
}

// expand-strided-metadata fails on a view of a view whose numbers come from an affine loop.
bool can_lower_views_of(MemRefType type, Operation *move)
{
    const auto [strides, offset] = type.getStridesAndOffset();

    return (ShapedType::isStatic(offset) && ShapedType::isStaticShape(strides)) ||
           !(move->getParentOfType<affine::AffineForOp>() ||
             move->getParentOfType<affine::AffineParallelOp>());
}

// The same view of the substitute as `buffer` is of the temporary, or null.
Value repeat_view(ViewBuilder &builder, Value buffer, IRMapping &repeated, Operation *move)
{
    if (const Value known = repeated.lookupOrNull(buffer))
        return known;

    Operation *const view = buffer.getDefiningOp();
    const Value source = repeat_view(builder, view->getOperand(0), repeated, move);
    const auto ranked = source ? dyn_cast<MemRefType>(source.getType()) : nullptr;
    const Type type = ranked ? type_on(view, ranked) : nullptr;
    if (!type || !can_lower_views_of(ranked, move))
        return nullptr;

    const bool is_earlier = view->getBlock() == move->getBlock() && view->isBeforeInBlock(move);
    builder.setInsertionPoint(is_earlier ? move : view);
    Value result = builder.clone(*view, repeated)->getResult(0);
    result.setType(type);
    return result;
}

void erase_unused_views(Value buffer)
{
    SmallVector<Operation *> views;

    for (OpOperand &use : buffer.getUses())
        if (makes_view(use))
            views.push_back(use.getOwner());
    for (Operation *const view : views) {
        erase_unused_views(view->getResult(0));
        if (view->use_empty())
            view->erase();
    }
}

void erase_if_unused(memref::AllocOp temporary)
{
    erase_unused_views(temporary);
    if (!llvm::all_of(temporary->getUsers(), llvm::IsaPred<memref::DeallocOp>))
        return;
    for (Operation *const dealloc : llvm::make_early_inc_range(temporary->getUsers()))
        dealloc->erase();
    temporary->erase();
}

std::optional<Saving> redirect_users(const Move &move, memref::AllocOp temporary)
{
    const Lifetime copy = lifetime_after(temporary, move.op);

    if (!can_share(move, copy))
        return std::nullopt;

    // Anything but a move would pay for other strides, perhaps many times.
    Draft builder(move.op);
    const Substitute substitute = substitute_for(builder, move, temporary);
    if (!substitute.is_dense && !has_one_move(copy))
        return std::nullopt;

    IRMapping repeated;
    repeated.map(temporary, substitute.buffer);
    for (OpOperand *const use : copy.uses) {
        const Value view = repeat_view(builder, use->get(), repeated, move.op);
        // Not every layout that a transfer accepts can be lowered.
        if (!view || (isa<VectorTransferOpInterface>(use->getOwner()) &&
                      view.getType() != use->get().getType()))
            return std::nullopt;
    }
    for (OpOperand *const use : copy.uses)
        use->set(repeated.lookup(use->get()));

    builder.setInsertionPoint(move.op);
    check_bounds(builder, move.from, substitute.loops);
    return substitute.is_dense ? Saving::view : Saving::fusion;
}

} // namespace

void forward_moves(Operation *root, function_ref<void(Operation *, Saving)> on_removal)
{
    SmallVector<Operation *> ops;

    root->walk([&](Operation *op) {
        if (isa<linalg::LinalgOp, memref::CopyOp>(op) && runs_on_the_host(op))
            ops.push_back(op);
    });

    // In order, so that each move has the source that the earlier ones left it.
    for (Operation *const op : ops) {
        const std::optional<Move> move = move_of(op);
        const memref::AllocOp temporary = move ? temporary_of(*move) : nullptr;
        if (!move || !temporary)
            continue;
        if (const std::optional<Saving> saving = redirect_users(*move, temporary)) {
            on_removal(op, *saving);
            op->erase();
            erase_if_unused(temporary);
        }
    }
}

} // namespace restride
