// restride-route: ops that only move data become views and a memref.copy.
#include <mlir/Pass/Pass.h>

#include "src/mlir/passes/moves.h"
#include "src/mlir/passes/passes.h"
#include "src/mlir/passes/views.h"

namespace restride
{
namespace
{

bool is_linear(AffineMap map)
{
    bool linear = map.getNumSymbols() == 0;

    map.walkExprs([&](AffineExpr part) {
        const AffineExprKind kind = part.getKind();
        linear &= part.isPureAffine() && kind != AffineExprKind::Mod &&
                  kind != AffineExprKind::FloorDiv && kind != AffineExprKind::CeilDiv;
    });
    return linear;
}

bool has_strides_in_loops(linalg::LinalgOp op, OpOperand *operand)
{
    const Value buffer = operand->get();

    return is_strided(buffer) && !cast<MemRefType>(buffer.getType()).getMemorySpace() &&
           is_linear(op.getMatchingIndexingMap(operand));
}

// The operand with one dimension for each loop of the op.
View view_in_loops(ViewBuilder &builder, linalg::LinalgOp op, OpOperand *operand,
                   const Numbers &sizes)
{
    const AffineMap map = op.getMatchingIndexingMap(operand);
    const View whole = builder.view_of(operand->get());
    const SmallVector<int64_t> origin(sizes.size(), 0);
    const auto first = map.compose(origin);
    View view = {whole.base, whole.offset, sizes, Numbers(sizes.size(), builder.number(0))};

    for (const auto [index, stride] : llvm::zip(first, whole.strides))
        view.offset = builder.plus_product(view.offset, builder.number(index), stride);
    for (const auto [loop, step] : llvm::enumerate(view.strides)) {
        SmallVector<int64_t> next = origin;
        next[loop] = 1;
        for (const auto [from, to, stride] : llvm::zip(first, map.compose(next), whole.strides))
            step = builder.plus_product(step, builder.number(to - from), stride);
    }
    return view;
}

// A copy between types that are both known to be dense would become memcpy, on one thread.
Value forget_strides(ViewBuilder &builder, Value buffer)
{
    const auto type = cast<MemRefType>(buffer.getType());
    const SmallVector<int64_t> unknown(type.getShape().size(), ShapedType::kDynamic);
    const MemRefType any = MemRefType::Builder(type).setLayout(
        StridedLayoutAttr::get(builder.getContext(), ShapedType::kDynamic, unknown));

    return builder.createOrFold<memref::CastOp>(builder.location, any, buffer);
}

void route_move(linalg::LinalgOp op, OpOperand *input)
{
    ViewBuilder builder(op, nullptr);
    Numbers sizes;

    for (const Range &loop : op.createLoopRanges(builder, builder.location))
        sizes.push_back(loop.size);

    const View src = view_in_loops(builder, op, input, sizes);
    const View dst = view_in_loops(builder, op, op.getDpsInitOperand(0), sizes);
    const Value from = forget_strides(builder, builder.buffer_of(src));
    memref::CopyOp::create(builder, builder.location, from, builder.buffer_of(dst));
    op->erase();
}

// The one value that the op gives to every element, or null.
Value filler_of(linalg::LinalgOp op)
{
    const Value value = only_yield(op);
    const auto argument = dyn_cast_or_null<BlockArgument>(value);

    if (!value || !op.getMatchingIndexingMap(op.getDpsInitOperand(0)).isPermutation())
        return nullptr;
    if (!argument || argument.getOwner() != op.getBlock())
        return value;
    OpOperand *const operand = op.getMatchingOpOperand(argument);
    return op.isScalar(operand) ? operand->get() : nullptr;
}

// A pad fills a new buffer, and then copies into a window of it. This finds that copy, if it is the
// first thing to see the fill.
memref::CopyOp copy_that_overwrites(linalg::LinalgOp fill)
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

void fill_only_the_border(linalg::LinalgOp fill, Value value, memref::CopyOp copy)
{
    auto window = copy.getTarget().getDefiningOp<memref::SubViewOp>();
    ViewBuilder builder(copy, nullptr);
    View rest = builder.view_of(window.getSource());

    for (const auto [dim, start, size] :
         llvm::enumerate(window.getMixedOffsets(), window.getMixedSizes())) {
        const Number end = builder.plus_product(start, size, builder.number(1));
        View before = rest, after = rest;

        before.sizes[dim] = start;
        builder.fill(before, value);
        builder.narrow(after, dim, end, builder.difference(rest.sizes[dim], end));
        builder.fill(after, value);
        builder.narrow(rest, dim, start, size);
    }
    fill->erase();
}

struct Route : PassWrapper<Route, OperationPass<>> {
    MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Route)

    Option<uint64_t> min_bytes{*this, "min-bytes", llvm::cl::init(1024),
                               llvm::cl::desc("Leave alone what is known to move fewer bytes")};

    Route() = default;
    Route(const Route &other) : PassWrapper(other)
    {
    }

    StringRef getArgument() const override
    {
        return "restride-route";
    }

    StringRef getDescription() const override
    {
        return "Turn linalg ops that only move data into copies that reach librestride-mlir";
    }

    void getDependentDialects(DialectRegistry &registry) const override
    {
        add_pack_bufferization(registry);
    }

    void runOnOperation() override
    {
        getOperation()->walk([&](linalg::LinalgOp op) {
            if (!only_yield(op) || !is_worth_routing(op))
                return;
            if (OpOperand *const input = moved_input(op)) {
                if (has_strides_in_loops(op, input))
                    route_move(op, input);
            } else if (const Value value = filler_of(op)) {
                if (const memref::CopyOp copy = copy_that_overwrites(op))
                    fill_only_the_border(op, value, copy);
            }
        });
    }

    bool is_worth_routing(linalg::LinalgOp op) const
    {
        OpOperand *const output = op.getDpsInitOperand(0);
        const Type type = output->get().getType();

        return has_strides_in_loops(op, output) && has_plain_elements(type) &&
               static_bytes(op, type, op.getStaticLoopRanges()).value_or(UINT64_MAX) >= min_bytes;
    }
};

} // namespace

void register_route()
{
    PassRegistration<Route>();
}

} // namespace restride
