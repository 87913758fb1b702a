// restride-route: ops that only move data become views, or calls of the runtime.
#include <mlir/Pass/Pass.h>

#include "src/mlir/passes/aliasing.h"
#include "src/mlir/passes/border.h"
#include "src/mlir/passes/passes.h"
#include "src/mlir/passes/take.h"

namespace restride
{
namespace
{

void route_move(linalg::LinalgOp op, const Move &move)
{
    Draft builder(op);
    const Numbers sizes = loop_sizes(builder, op);
    check_bounds(builder, move.from, sizes);
    const Value src = builder.buffer_of(view_in_loops(builder, move.from, sizes));
    const Value dst = builder.buffer_of(view_in_loops(builder, move.to, sizes));

    // A copy between types that are both known to be dense would become memcpy, on one thread.
    const Value from = builder.createOrFold<memref::CastOp>(
        builder.location, with_any_strides(cast<MemRefType>(src.getType())), src);
    memref::CopyOp::create(builder, builder.location, from, dst);
    op->erase();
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
        return "Turn ops that only move data into views, or into calls of librestride-mlir";
    }

    void getDependentDialects(DialectRegistry &registry) const override
    {
        registry.insert<cf::ControlFlowDialect, func::FuncDialect>();
        add_pack_bufferization(registry);
    }

    void runOnOperation() override
    {
        hoist_invariants(getOperation());
        forward_moves(getOperation(), [](Operation *, Saving) {});
        getOperation()->walk([&](linalg::LinalgOp op) {
            if (only_yield(op) && runs_on_the_host(op))
                route(op);
        });
    }

    void route(linalg::LinalgOp op)
    {
        if (const std::optional<Move> move = move_of(op)) {
            if (is_worth_routing(op) && may_read_first(op, move->from.buffer()))
                route_move(op, *move);
        } else if (const std::optional<Take> take = take_of(op)) {
            if (is_worth_routing(op) && may_declare_for(op))
                route_take(*take);
        } else if (const Value value = filler_of(op)) {
            if (const memref::CopyOp copy = copy_that_overwrites(op); copy && is_worth_routing(op))
                fill_only_the_border(op, value, copy);
        }
    }

    // A pass on one function must not change the module around it.
    bool may_declare_for(Operation *op)
    {
        return getOperation()->isAncestor(SymbolTable::getNearestSymbolTable(op));
    }

    bool is_worth_routing(linalg::LinalgOp op) const
    {
        const Value output = op.getDpsInits()[0];

        return suits_the_runtime(output) &&
               static_bytes(op, output.getType(), loop_bounds(op)).value_or(UINT64_MAX) >=
                   min_bytes;
    }
};

} // namespace

void register_route()
{
    PassRegistration<Route>();
}

} // namespace restride
