// Strided views of buffers, whose numbers may be known only at run time.
#ifndef RSD_MLIR_PASSES_VIEWS_H
#define RSD_MLIR_PASSES_VIEWS_H

#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>

namespace restride
{

using namespace mlir;

using Number = OpFoldResult;
using Numbers = SmallVector<Number>;

// Element i lies at base[offset + sum(i[k] * strides[k])].
struct View {
    Value base;
    Number offset;
    Numbers sizes, strides;
};

inline bool is_strided(Value value)
{
    auto type = dyn_cast<MemRefType>(value.getType());
    return type && type.isStrided();
}

// Writes ops before one that they replace. Its arithmetic folds what is known.
class ViewBuilder : public OpBuilder
{
  public:
    const Location location;

    ViewBuilder(Operation *op, Listener *watcher) : OpBuilder(op, watcher), location(op->getLoc())
    {
    }

    Number number(int64_t value)
    {
        return getIndexAttr(value);
    }

    Number plus_product(Number a, Number b, Number c)
    {
        return apply(symbol(0) + symbol(1) * symbol(2), {a, b, c});
    }

    Number product(Number a, Number b)
    {
        return apply(symbol(0) * symbol(1), {a, b});
    }

    Number difference(Number a, Number b)
    {
        return apply(symbol(0) - symbol(1), {a, b});
    }

    Number quotient(Number a, Number b)
    {
        return apply(symbol(0).floorDiv(symbol(1)), {a, b});
    }

    Number remainder(Number a, Number b)
    {
        return apply(symbol(0) % symbol(1), {a, b});
    }

    View view_of(Value buffer)
    {
        auto parts = memref::ExtractStridedMetadataOp::create(*this, location, buffer);
        return {parts.getBaseBuffer(), parts.getConstifiedMixedOffset(),
                parts.getConstifiedMixedSizes(), parts.getConstifiedMixedStrides()};
    }

    void narrow(View &view, size_t dim, Number start, Number size)
    {
        view.offset = plus_product(view.offset, start, view.strides[dim]);
        view.sizes[dim] = size;
    }

    Value buffer_of(const View &view)
    {
        return memref::ReinterpretCastOp::create(*this, location, view.base, view.offset,
                                                 view.sizes, view.strides);
    }

    void fill(const View &view, Value value)
    {
        if (llvm::none_of(view.sizes, isZeroInteger))
            linalg::FillOp::create(*this, location, value, buffer_of(view));
    }

  private:
    AffineExpr symbol(unsigned position)
    {
        return getAffineSymbolExpr(position);
    }

    Number apply(AffineExpr expression, ArrayRef<Number> symbols)
    {
        return affine::makeComposedFoldedAffineApply(*this, location, expression, symbols);
    }
};

} // namespace restride

#endif
