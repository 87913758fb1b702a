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

// Where each element of the packed side lies in the plain one, if all tiles are known to be whole.
AffineMap plain_indices(ArrayRef<int64_t> dims, ArrayRef<int64_t> outer_dims_perm, MemRefType plain,
                        MemRefType packed)
{
    MLIRContext *const context = plain.getContext();
    const auto rank = static_cast<unsigned>(plain.getRank());
    SmallVector<AffineExpr> indices(rank);

    if (!plain.hasStaticShape() || !packed.hasStaticShape() || plain.getNumElements() == 0 ||
        plain.getNumElements() != packed.getNumElements())
        return {};
    for (unsigned k = 0; k < rank; k++)
        indices[outer_dims_perm.empty() ? k : static_cast<size_t>(outer_dims_perm[k])] =
            getAffineDimExpr(k, context);
    for (unsigned k = 0; k < dims.size(); k++) {
        AffineExpr &index = indices[static_cast<size_t>(dims[k])];
        index = index * packed.getDimSize(rank + k) + getAffineDimExpr(rank + k, context);
    }
    return AffineMap::get(static_cast<unsigned>(packed.getRank()), 0, indices, context);
}

// One op on the buffers themselves, which restride-route can fuse with its neighbours.
void copy_whole_tiles(ViewBuilder &builder, bool packs, Value src, Value dst, AffineMap plain)
{
    const AffineMap packed = builder.getMultiDimIdentityMap(plain.getNumDims());

    linalg::GenericOp::create(
        builder, builder.location, src, dst, {packs ? plain : packed, packs ? packed : plain},
        SmallVector<utils::IteratorType>(plain.getNumDims(), utils::IteratorType::parallel),
        [](OpBuilder &body, Location location, ValueRange elements) {
            linalg::YieldOp::create(body, location, elements[0]);
        });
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
        const Value plain = tiling.packs ? src : dst, packed = tiling.packs ? dst : src;
        const ArrayRef<int64_t> order = op.getOuterDimsPerm();

        if (const AffineMap map =
                plain_indices(tiling.dims, order, cast<MemRefType>(plain.getType()),
                              cast<MemRefType>(packed.getType())))
            copy_whole_tiles(builder, tiling.packs, src, dst, map);
        else
            copy_tiles(builder, tiling,
                       {builder.view_of(plain), in_plain_order(builder.view_of(packed), order)}, 0);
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
