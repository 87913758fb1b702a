// Which element of a buffer each step of a nest of loops reaches, and the view that this makes.
#ifndef RSD_MLIR_PASSES_INDEXING_H
#define RSD_MLIR_PASSES_INDEXING_H

#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>

#include "src/mlir/passes/views.h"

namespace restride
{

struct Access {
    OpOperand *operand;
    SmallVector<AffineExpr> indices; // in the loops and `symbols`; null where one is anything else
    SmallVector<Value> symbols;

    Value buffer() const
    {
        return operand->get();
    }

    // The loops of an op cover its operands, but may reach any part of what its body loads from.
    bool is_load() const
    {
        return isa<memref::LoadOp>(operand->getOwner());
    }
};

inline bool is_linear(AffineExpr index)
{
    const auto binary = dyn_cast_or_null<AffineBinaryOpExpr>(index);

    if (!binary)
        return static_cast<bool>(index);

    const AffineExpr a = binary.getLHS(), b = binary.getRHS();
    const bool is_scaled = index.getKind() == AffineExprKind::Mul &&
                           (a.isSymbolicOrConstant() || b.isSymbolicOrConstant());
    return (index.getKind() == AffineExprKind::Add || is_scaled) && is_linear(a) && is_linear(b);
}

inline bool is_from_outside(Operation *op, Value value)
{
    return !op->isAncestor(value.getParentRegion()->getParentOp());
}

// A value of the op's body as an expression in its loops, or null. Narrow integers would wrap.
inline AffineExpr expression_of(linalg::LinalgOp op, Value value, SmallVector<Value> &symbols)
{
    MLIRContext *const context = op->getContext();
    Operation *const step = value.getDefiningOp();

    if (!value.getType().isIndex() && !value.getType().isSignlessInteger(64))
        return {};
    if (const std::optional<int64_t> constant = getConstantIntValue(value))
        return getAffineConstantExpr(*constant, context);
    if (is_from_outside(op, value)) {
        symbols.push_back(value);
        return getAffineSymbolExpr(static_cast<unsigned>(symbols.size() - 1), context);
    }
    if (auto index = dyn_cast_or_null<linalg::IndexOp>(step))
        return getAffineDimExpr(static_cast<unsigned>(index.getDim()), context);
    if (!isa_and_nonnull<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::IndexCastOp,
                         affine::AffineApplyOp>(step))
        return {};

    SmallVector<AffineExpr> parts;
    for (const Value operand : step->getOperands())
        if (!parts.emplace_back(expression_of(op, operand, symbols)))
            return {};
    if (auto apply = dyn_cast<affine::AffineApplyOp>(step)) {
        const AffineMap map = apply.getAffineMap();
        return map.getResult(0).replaceDimsAndSymbols(ArrayRef(parts).take_front(map.getNumDims()),
                                                      ArrayRef(parts).drop_front(map.getNumDims()));
    }
    return isa<arith::AddIOp>(step)   ? parts[0] + parts[1]
           : isa<arith::SubIOp>(step) ? parts[0] - parts[1]
           : isa<arith::MulIOp>(step) ? parts[0] * parts[1]
                                      : parts[0];
}

inline Access access_of(linalg::LinalgOp op, memref::LoadOp load)
{
    Access access = {&load.getMemrefMutable(), {}, {}};

    for (const Value index : load.getIndices())
        access.indices.push_back(expression_of(op, index, access.symbols));
    return access;
}

inline Access access_of(linalg::LinalgOp op, OpOperand *operand)
{
    return {operand, llvm::to_vector(op.getMatchingIndexingMap(operand).getResults()), {}};
}

// A side of a memref.copy.
inline Access access_of(OpOperand &operand)
{
    Access access = {&operand, {}, {}};

    if (const auto type = dyn_cast<MemRefType>(operand.get().getType()))
        for (unsigned dim = 0; dim < type.getRank(); dim++)
            access.indices.push_back(getAffineDimExpr(dim, type.getContext()));
    return access;
}

inline Numbers loop_sizes(ViewBuilder &builder, linalg::LinalgOp op)
{
    return llvm::map_to_vector(op.createLoopRanges(builder, builder.location),
                               [](const Range &loop) { return loop.size; });
}

// first + sum(loop[k] * steps[k])
struct LinearIndex {
    Number first;
    Numbers steps;
};

inline Number evaluate(ViewBuilder &builder, AffineExpr index, ArrayRef<int64_t> loops,
                       ArrayRef<Value> symbols)
{
    if (const auto constant = dyn_cast<AffineConstantExpr>(index))
        return builder.number(constant.getValue());
    if (const auto loop = dyn_cast<AffineDimExpr>(index))
        return builder.number(loops[loop.getPosition()]);
    if (const auto symbol = dyn_cast<AffineSymbolExpr>(index))
        return symbols[symbol.getPosition()];

    const auto binary = cast<AffineBinaryOpExpr>(index);
    const Number a = evaluate(builder, binary.getLHS(), loops, symbols);
    const Number b = evaluate(builder, binary.getRHS(), loops, symbols);
    return index.getKind() == AffineExprKind::Add ? builder.sum(a, b) : builder.product(a, b);
}

inline LinearIndex linear_index(ViewBuilder &builder, AffineExpr index, size_t loop_count,
                                ArrayRef<Value> symbols)
{
    SmallVector<int64_t> loops(loop_count, 0);
    LinearIndex linear = {evaluate(builder, index, loops, symbols), {}};

    for (int64_t &loop : loops) {
        loop = 1;
        linear.steps.push_back(
            builder.difference(evaluate(builder, index, loops, symbols), linear.first));
        loop = 0;
    }
    return linear;
}

// The buffer with one dimension for each loop. An index that is not linear counts as 0.
inline View view_in_loops(ViewBuilder &builder, const Access &access, const Numbers &sizes)
{
    const View whole = builder.view_of(access.buffer());
    View view = {whole.base, whole.offset, sizes, Numbers(sizes.size(), builder.number(0))};

    for (const auto [index, stride] : llvm::zip(access.indices, whole.strides)) {
        if (!is_linear(index))
            continue;
        const LinearIndex linear = linear_index(builder, index, sizes.size(), access.symbols);
        view.offset = builder.sum(view.offset, builder.product(linear.first, stride));
        for (const auto [total, step] : llvm::zip(view.strides, linear.steps))
            total = builder.sum(total, builder.product(step, stride));
    }
    return view;
}

// Asserts that the linear indices of a load stay within its buffer, unless that is known already.
inline void check_bounds(ViewBuilder &builder, const Access &access, const Numbers &sizes)
{
    const Number zero = builder.number(0), one = builder.number(1);
    Number margin = zero, count = one;

    if (!access.is_load())
        return;
    for (const auto [index, size] :
         llvm::zip(access.indices, builder.view_of(access.buffer()).sizes)) {
        if (!is_linear(index))
            continue;
        const LinearIndex linear = linear_index(builder, index, sizes.size(), access.symbols);
        Number below = linear.first, above = builder.difference(size, builder.sum(below, one));
        for (const auto [step, steps] : llvm::zip(linear.steps, sizes)) {
            const Number reach = builder.product(step, builder.difference(steps, one));
            below = builder.sum(below, builder.apply<arith::MinSIOp>(reach, zero));
            above = builder.difference(above, builder.apply<arith::MaxSIOp>(reach, zero));
        }
        margin = builder.apply<arith::MinSIOp>(margin, builder.apply<arith::MinSIOp>(below, above));
    }
    for (const Number steps : sizes)
        count = builder.apply<arith::MinSIOp>(count, steps);

    const Number excess = builder.product(margin, count);
    if (!isZeroInteger(excess))
        cf::AssertOp::create(
            builder, builder.location,
            arith::CmpIOp::create(builder, builder.location, arith::CmpIPredicate::eq,
                                  builder.value_of(excess), builder.value_of(zero)),
            "restride: a slice reaches outside its buffer");
}

} // namespace restride

#endif
