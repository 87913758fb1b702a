// Strided views of buffers, whose numbers may be known only at run time.
#ifndef RSD_MLIR_PASSES_VIEWS_H
#define RSD_MLIR_PASSES_VIEWS_H

#include <mlir/Dialect/Arith/Utils/Utils.h>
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

inline MemRefType with_any_strides(MemRefType type)
{
    const SmallVector<int64_t> unknown(type.getShape().size(), ShapedType::kDynamic);

    return MemRefType::Builder(type).setLayout(
        StridedLayoutAttr::get(type.getContext(), ShapedType::kDynamic, unknown));
}

// Writes ops before one that they replace. Its arithmetic folds what is known. It is not that of
// affine.apply, which may not take an offset that comes from an affine loop as a symbol.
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

    Value value_of(Number a)
    {
        return getValueOrCreateCastToIndexLike(*this, location, getIndexType(),
                                               getValueOrCreateConstantIndexOp(*this, location, a));
    }

    template <typename Op> Number apply(Number a, Number b)
    {
        return getAsOpFoldResult(createOrFold<Op>(location, value_of(a), value_of(b)));
    }

    Number sum(Number a, Number b)
    {
        return apply<arith::AddIOp>(a, b);
    }

    Number difference(Number a, Number b)
    {
        return apply<arith::SubIOp>(a, b);
    }

    Number product(Number a, Number b)
    {
        return apply<arith::MulIOp>(a, b);
    }

    View view_of(Value buffer)
    {
        auto parts = memref::ExtractStridedMetadataOp::create(*this, location, buffer);
        return {parts.getBaseBuffer(), parts.getConstifiedMixedOffset(),
                parts.getConstifiedMixedSizes(), parts.getConstifiedMixedStrides()};
    }

    void narrow(View &view, size_t dim, Number start, Number size)
    {
        view.offset = sum(view.offset, product(start, view.strides[dim]));
        view.sizes[dim] = size;
    }

    Value buffer_of(const View &view)
    {
        // The verifier refuses a static offset that is negative.
        const bool is_negative = getConstantIntValue(view.offset).value_or(0) < 0;

        return memref::ReinterpretCastOp::create(*this, location, view.base,
                                                 is_negative ? value_of(view.offset) : view.offset,
                                                 view.sizes, view.strides);
    }

    void fill(const View &view, Value value)
    {
        if (llvm::none_of(view.sizes, isZeroInteger))
            linalg::FillOp::create(*this, location, value, buffer_of(view));
    }
};

// A builder that ends by erasing what it wrote in vain, so that a view can be tried out.
class Draft : OpBuilder::Listener, public ViewBuilder
{
  public:
    explicit Draft(Operation *op) : ViewBuilder(op, this)
    {
    }

    ~Draft() override
    {
        for (Operation *op : llvm::reverse(written))
            if (isOpTriviallyDead(op))
                op->erase();
    }

  private:
    SmallVector<Operation *> written;

    void notifyOperationInserted(Operation *op, InsertPoint) override
    {
        written.push_back(op);
    }
};

} // namespace restride

#endif
