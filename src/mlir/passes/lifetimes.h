// When the contents of a buffer are used, and when they may change.
#ifndef RSD_MLIR_PASSES_LIFETIMES_H
#define RSD_MLIR_PASSES_LIFETIMES_H

#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Interfaces/VectorInterfaces.h>

#include "src/mlir/passes/aliasing.h"

namespace restride
{

// The op's first result shows elements of this operand, and assumes nothing of their address.
inline bool makes_view(OpOperand &use)
{
    return use.getOperandNumber() == 0 &&
           isa<memref::CastOp, memref::CollapseShapeOp, memref::ExpandShapeOp,
               memref::ExtractStridedMetadataOp, memref::ReinterpretCastOp, memref::ReshapeOp,
               memref::SubViewOp, memref::TransposeOp>(use.getOwner());
}

// It states all its effects, keeps no pointer, and assumes no alignment.
inline bool is_access(Operation *op)
{
    return isa<linalg::LinalgOp, memref::CopyOp, memref::DeallocOp, memref::LoadOp, memref::StoreOp,
               affine::AffineLoadOp, affine::AffineStoreOp, VectorTransferOpInterface>(op) &&
           !op->hasAttr("alignment");
}

// Its regions are done when it is, and it waits for no other thread.
inline bool is_structured(Operation *op)
{
    return llvm::is_contained({"affine", "linalg", "scf"}, op->getName().getDialectNamespace());
}

inline bool writes(OpOperand *use)
{
    return hasEffect<MemoryEffects::Write>(use->getOwner(), use->get());
}

inline bool frees(OpOperand *use)
{
    return isa<memref::DeallocOp>(use->getOwner());
}

// Whether the op sets every element of this operand, whatever it was.
inline bool overwrites(OpOperand &use)
{
    if (auto copy = dyn_cast<memref::CopyOp>(use.getOwner()))
        return &use == &copy.getTargetMutable();

    auto op = dyn_cast<linalg::LinalgOp>(use.getOwner());
    return op && op.isDpsInit(&use) && op.getMatchingIndexingMap(&use).isPermutation() &&
           !op.payloadUsesValueFromOperand(&use);
}

// The uses of a buffer and of its views, but for those that only make a view or ask for a size.
inline SmallVector<OpOperand *> uses_of(Value buffer)
{
    SmallVector<OpOperand *> uses;

    for (OpOperand &use : buffer.getUses()) {
        if (makes_view(use))
            uses.append(uses_of(use.getOwner()->getResult(0)));
        else if (!isa<memref::DimOp>(use.getOwner()))
            uses.push_back(&use);
    }
    return uses;
}

// Whether the use may make an alias that uses_of() does not follow, or outlast its place in `home`.
inline bool escapes(OpOperand *use, Region *home)
{
    Operation *op = use->getOwner();
    const bool is_stored =
        isa<memref::StoreOp, affine::AffineStoreOp>(op) && use->getOperandNumber() == 0;

    if (!is_access(op) || is_stored)
        return true;
    while (op->getParentRegion() != home && is_structured(op->getParentOp()))
        op = op->getParentOp();
    return op->getParentRegion() != home;
}

// Whether the buffer is a new one that is reached only by uses_of(), at least until `op` is done.
inline bool is_private(Value buffer, Operation *op)
{
    if (!isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(buffer.getDefiningOp()))
        return false;

    Block *const home = buffer.getParentBlock();
    Operation *const limit = home->findAncestorOpInBlock(*op);
    return llvm::none_of(uses_of(buffer), [&](OpOperand *use) {
        Operation *const statement = home->findAncestorOpInBlock(*use->getOwner());
        const bool is_later = limit && (!statement || limit->isBeforeInBlock(statement));
        return !is_later && escapes(use, home->getParent());
    });
}

// What becomes of the contents that a buffer has at some point of the block that made it.
struct Lifetime {
    SmallVector<OpOperand *> uses; // until they are all overwritten or freed
    Operation *last; // the last op of the block with one; null if another block has one
};

inline Lifetime lifetime_after(Value buffer, Operation *start)
{
    DenseMap<Operation *, SmallVector<OpOperand *>> uses;
    Lifetime lifetime = {{}, nullptr};

    for (OpOperand *const use : uses_of(buffer))
        uses[start->getBlock()->findAncestorOpInBlock(*use->getOwner())].push_back(use);
    for (Operation *op = start->getNextNode(); op; op = op->getNextNode()) {
        const SmallVector<OpOperand *> own = uses.lookup(op);
        if (own.size() == 1 && own[0]->getOwner() == op && own[0]->get() == buffer &&
            (overwrites(*own[0]) || frees(own[0])))
            return lifetime;
        lifetime.uses.append(own);
        lifetime.last = own.empty() ? lifetime.last : op;
    }
    lifetime.uses.append(uses.lookup(nullptr));
    lifetime.last = uses.contains(nullptr) ? nullptr : lifetime.last;
    return lifetime;
}

// Whether the op itself may write or free a buffer that is not private, or let others do so.
inline bool may_change_shared(Operation *op, Value buffer, Operation *last)
{
    // Once it is bufferized, an op on tensors may work in place.
    if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
        return true;
    if (is_access(op))
        return llvm::any_of(op->getOpOperands(), [&](OpOperand &use) {
            return (writes(&use) || frees(&use)) && !is_private(root_of(use.get()), last) &&
                   !are_in_other_allocations(use.get(), buffer);
        });
    if (op->getNumRegions() > 0)
        return !is_structured(op);
    return !isMemoryEffectFree(op) && !isa<memref::AllocOp, memref::AllocaOp, cf::AssertOp>(op);
}

// Whether anything after `start`, up to and including `last` in its block, may change a root.
inline bool may_change(Value root, Operation *start, Operation *last)
{
    if (is_constant(root))
        return false;

    const auto uses = is_private(root, last) ? std::optional(uses_of(root)) : std::nullopt;
    const auto changes = [&](Operation *op) {
        const auto by_op = [&](OpOperand *use) {
            return use->getOwner() == op && (writes(use) || frees(use));
        };
        return (uses ? llvm::any_of(*uses, by_op) : may_change_shared(op, root, last))
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
    };
    return std::any_of(std::next(start->getIterator()), std::next(last->getIterator()),
                       [&](Operation &op) { return op.walk(changes).wasInterrupted(); });
}

} // namespace restride

#endif
