// Bufferizes linalg.pack and linalg.unpack, in one pass over the data.
#include <mlir/Dialect/Bufferization/IR/DstBufferizableOpInterfaceImpl.h>

#include "src/mlir/passes/passes.h"
#include "src/mlir/passes/views.h"

namespace restride
{
namespace
{

using namespace mlir::bufferization;

// Both sides with the same dimensions: the plain ones, in which a tiled one counts tiles, and then
// one for each tile. Until a dimension is cut, `plain` lacks its tile.
struct Sides {
    View plain, packed;
};

struct Tiling {
    ArrayRef<int64_t> dims;
    bool packs, may_be_ragged;
    Value padding;
};

// Cuts the dimensions from `next` on into whole tiles and a ragged one, and copies each part.
void copy_tiles(ViewBuilder &builder, const Tiling &tiling, const Sides &sides, size_t next)
{
    if (llvm::any_of(sides.plain.sizes, isZeroInteger))
        return;
    if (next == tiling.dims.size()) {
        const Value plain = builder.buffer_of(sides.plain),
                    packed = builder.buffer_of(sides.packed);
        linalg::CopyOp::create(builder, builder.location, tiling.packs ? plain : packed,
                               tiling.packs ? packed : plain);
        return;
    }

    const size_t outer = static_cast<size_t>(tiling.dims[next]), inner = sides.plain.sizes.size();
    const Number size = sides.plain.sizes[outer], stride = sides.plain.strides[outer];
    const Number tile = sides.packed.sizes[inner],
                 whole = builder.apply<arith::DivUIOp>(size, tile);
    const auto copy = [&](Number first, Number count, Number extent) {
        Sides part = sides;
        part.plain.strides[outer] = builder.product(stride, tile);
        part.plain.strides.push_back(stride);
        part.plain.sizes.push_back(extent);
        part.packed.sizes[inner] = extent;
        builder.narrow(part.plain, outer, first, count);
        builder.narrow(part.packed, outer, first, count);
        copy_tiles(builder, tiling, part, next + 1);
    };

    copy(builder.number(0), whole, tile);
    if (!tiling.may_be_ragged)
        return;

    // Whatever follows the whole tiles is padding, but for the start of the first of them.
    const Number rest = builder.apply<arith::RemUIOp>(size, tile);
    if (tiling.padding) {
        View ragged = sides.packed;
        builder.narrow(ragged, outer, whole, builder.difference(ragged.sizes[outer], whole));
        builder.fill(ragged, tiling.padding);
    }
    copy(whole, builder.number(1), rest);
}

View in_plain_order(const View &packed, ArrayRef<int64_t> outer_dims_perm)
{
    View view = packed;

    for (const auto [position, dim] : llvm::enumerate(outer_dims_perm)) {
        view.sizes[static_cast<size_t>(dim)] = packed.sizes[position];
        view.strides[static_cast<size_t>(dim)] = packed.strides[position];
    }
    return view;
}

Tiling tiling_of(linalg::PackOp op)
{
    return {op.getInnerDimsPos(), true, op.getPaddingValue() != nullptr, op.getPaddingValue()};
}

Tiling tiling_of(linalg::UnPackOp op)
{
    return {op.getInnerDimsPos(), false, true, nullptr};
}

template <typename Op> struct Model : DstBufferizableOpInterfaceExternalModel<Model<Op>, Op> {
    bool bufferizesToMemoryRead(Operation *op, OpOperand &operand, const AnalysisState &) const
    {
        return !cast<Op>(op).isDpsInit(&operand);
    }

    LogicalResult bufferize(Operation *operation, RewriterBase &rewriter,
                            const BufferizationOptions &options, BufferizationState &state) const
    {
        auto op = cast<Op>(operation);
        const Value src = getBuffer(rewriter, op.getSource(), options, state).value_or(nullptr);
        const Value dst = getBuffer(rewriter, op.getDest(), options, state).value_or(nullptr);

        if (!src || !dst || !is_strided(src) || !is_strided(dst))
            return op.emitOpError("needs buffers with a strided layout");

        ViewBuilder builder(op, rewriter.getListener());
        const Tiling tiling = tiling_of(op);
        const View plain = builder.view_of(tiling.packs ? src : dst);
        const View packed = builder.view_of(tiling.packs ? dst : src);

        copy_tiles(builder, tiling, {plain, in_plain_order(packed, op.getOuterDimsPerm())}, 0);
        replaceOpWithBufferizedValues(rewriter, op, dst);
        return success();
    }
};

} // namespace

void add_pack_bufferization(DialectRegistry &registry)
{
    registry.insert<arith::ArithDialect, linalg::LinalgDialect, memref::MemRefDialect>();
    registry.addExtension(+[](MLIRContext *context, linalg::LinalgDialect *) {
        linalg::PackOp::attachInterface<Model<linalg::PackOp>>(*context);
        linalg::UnPackOp::attachInterface<Model<linalg::UnPackOp>>(*context);
    });
}

} // namespace restride
