// A lookup of rows, by indices that lie in a buffer, becomes a call of the runtime.
#ifndef RSD_MLIR_PASSES_TAKE_H
#define RSD_MLIR_PASSES_TAKE_H

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include "src/mlir/passes/aliasing.h"
#include "src/mlir/passes/moves.h"
#include "src/mlir/take.h"

namespace restride
{

// An index that is an element of a buffer.
struct StoredIndex {
    Value element;
    bool wraps; // a negative one counts from the end
};

// `to = from`, with a stored index in one dimension. Some loops choose it, and the others walk a
// row.
struct Take {
    linalg::LinalgOp op;
    Access from, to, indices;
    unsigned dim;
    StoredIndex index;
    llvm::SmallBitVector chooses;
    SetVector<Operation *> checks; // the body's assertions, after all that they need
};

inline Value before_widening(Value value)
{
    Operation *const op = value.getDefiningOp();
    const bool widens = isa_and_nonnull<arith::ExtSIOp>(op) ||
                        (isa_and_nonnull<arith::IndexCastOp>(op) &&
                         (value.getType().isIndex() || value.getType().isSignlessInteger(64)));

    return widens ? before_widening(op->getOperand(0)) : value;
}

inline bool is_size_of(Value size, Value buffer, unsigned dim)
{
    size = before_widening(size);
    if (const std::optional<int64_t> constant = getConstantIntValue(size))
        return *constant >= 0 && *constant == cast<MemRefType>(buffer.getType()).getDimSize(dim);
    return size.getType().isIndex() &&
           ValueBoundsConstraintSet::areEqual(size, {buffer, dim}).value_or(false);
}

// Looks through casts, and through `x < 0 ? x + size : x`.
inline StoredIndex stored_index(memref::LoadOp load, unsigned dim)
{
    const Value index = before_widening(load.getIndices()[dim]);
    auto select = index.getDefiningOp<arith::SelectOp>();
    auto test = select ? select.getCondition().getDefiningOp<arith::CmpIOp>() : nullptr;
    auto sum = select ? select.getTrueValue().getDefiningOp<arith::AddIOp>() : nullptr;

    if (!test || !sum)
        return {index, false};

    const Value x = before_widening(select.getFalseValue());
    const bool wraps = test.getPredicate() == arith::CmpIPredicate::slt &&
                       before_widening(test.getLhs()) == x && isZeroInteger(test.getRhs()) &&
                       before_widening(sum.getLhs()) == x &&
                       is_size_of(sum.getRhs(), load.getMemRef(), dim);
    return {wraps ? x : index, wraps};
}

// The runtime's function for such buffers, or an empty name.
inline std::string take_function(const Take &take)
{
    static const StringRef elements[] = {
#define ELEMENT(name, size) #name,
#include "src/mlir/elements.def"
#undef ELEMENT
    };
    const Type element = getElementTypeOrSelf(take.to.buffer()),
               index = take.index.element.getType();
    const auto complex = dyn_cast<ComplexType>(element);
    std::string name = complex ? "complex_" : "";
    llvm::raw_string_ostream out(name);

    out << (complex ? complex.getElementType() : element);
    if (!llvm::is_contained(elements, name) ||
        !(index.isIndex() || index.isSignlessInteger(32) || index.isSignlessInteger(64)))
        return "";
    out << '_' << index;
    return "restride_take_" + name;
}

// Fails unless the step depends on nothing in the body but the stored index.
inline bool add_check(Take &take, Operation *step)
{
    if (take.checks.contains(step))
        return true;
    if (!step || step->getNumRegions() > 0 || isa<linalg::IndexOp>(step) ||
        !(isMemoryEffectFree(step) || isa<cf::AssertOp>(step)))
        return false;
    for (const Value value : step->getOperands())
        if (value != take.index.element && !is_from_outside(take.op, value) &&
            !add_check(take, value.getDefiningOp()))
            return false;
    return take.checks.insert(step);
}

inline llvm::SmallBitVector loops_of(const Access &access, unsigned loop_count)
{
    llvm::SmallBitVector loops(loop_count);

    for (unsigned loop = 0; loop < loop_count; loop++)
        loops[loop] = llvm::any_of(access.indices, [&](AffineExpr index) {
            return is_linear(index) && index.isFunctionOfDim(loop);
        });
    return loops;
}

inline bool has_rows(Take take)
{
    const unsigned loop_count = take.op.getNumLoops();

    return !take.chooses.anyCommon(loops_of(take.from, loop_count)) &&
           take.chooses.count() <= RSD_INDEX_RANK &&
           loop_count - take.chooses.count() <= RSD_ROW_RANK;
}

inline std::optional<Take> take_of(linalg::LinalgOp op)
{
    const std::optional<Access> from = source_of(op, only_yield(op));

    if (!from || !from->is_load() || !suits_the_runtime(from->buffer()) ||
        !may_read_first(op, from->buffer()) ||
        llvm::count_if(from->indices, std::not_fn(is_linear)) != 1)
        return std::nullopt;

    const auto dim =
        static_cast<unsigned>(llvm::find_if_not(from->indices, is_linear) - from->indices.begin());
    const StoredIndex index = stored_index(only_load(op), dim);
    const std::optional<Access> indices = source_of(op, index.element);
    const Access to = access_of(op, op.getDpsInitOperand(0));
    if (!indices || !has_strides_in_loops(*indices) || !may_read_first(op, indices->buffer()) ||
        !suits_the_runtime(to.buffer()) || !op.getMatchingIndexingMap(to.operand).isPermutation())
        return std::nullopt;

    Take take = {op, *from, to, *indices, dim, index, loops_of(*indices, op.getNumLoops()), {}};
    for (Operation &step : op.getBlock()->without_terminator())
        if (!wouldOpBeTriviallyDead(&step) && !add_check(take, &step))
            return std::nullopt;
    return has_rows(take) && !take_function(take).empty() ? std::optional(take) : std::nullopt;
}

// Runs the body's assertions once for each row that is not empty.
inline void keep_checks(ViewBuilder &builder, Take take, View indices)
{
    if (take.checks.empty())
        return;
    for (const auto [loop, size] : llvm::enumerate(indices.sizes))
        if (!take.chooses.test(static_cast<unsigned>(loop)))
            size = builder.apply<arith::MinSIOp>(size, builder.number(1));

    linalg::GenericOp::create(builder, builder.location, builder.buffer_of(indices), ValueRange(),
                              builder.getMultiDimIdentityMap(take.op.getNumLoops()),
                              take.op.getIteratorTypesArray(),
                              [&](OpBuilder &body, Location location, ValueRange elements) {
                                  IRMapping mapping;
                                  mapping.map(take.index.element, elements[0]);
                                  for (Operation *const step : take.checks)
                                      body.clone(*step, mapping);
                                  linalg::YieldOp::create(body, location);
                              });
}

// Gives `view` those dimensions of `from` that are in `loops`, and ones of size 1 up to `count`.
inline void append_dims(ViewBuilder &builder, View &view, const View &from,
                        const llvm::SmallBitVector &loops, size_t count)
{
    const size_t rank = view.sizes.size() + count;

    for (const unsigned loop : loops.set_bits()) {
        view.sizes.push_back(from.sizes[loop]);
        view.strides.push_back(from.strides[loop]);
    }
    view.sizes.resize(rank, builder.number(1));
    view.strides.resize(rank, builder.number(1));
}

// Declares the function in the op's module. It is null if something else there has its name.
inline func::FuncOp declare_take(const Take &take)
{
    Operation *const module = SymbolTable::getNearestSymbolTable(take.op);
    auto builder = OpBuilder::atBlockBegin(&module->getRegion(0).front());
    const auto any = [](size_t rank, const Access &access) {
        return with_any_strides(MemRefType::get(SmallVector<int64_t>(rank, ShapedType::kDynamic),
                                                getElementTypeOrSelf(access.buffer())));
    };
    const FunctionType type = builder.getFunctionType(
        {any(RSD_INDEX_RANK + RSD_ROW_RANK, take.to), any(1 + RSD_ROW_RANK, take.from),
         any(RSD_INDEX_RANK, take.indices), builder.getI32Type()},
        {});
    const std::string name = take_function(take);
    const StringRef c_interface = "llvm.emit_c_interface";

    if (Operation *const symbol = SymbolTable::lookupSymbolIn(module, name)) {
        auto old = dyn_cast<func::FuncOp>(symbol);
        return old && old.isExternal() && old.getFunctionType() == type && old->hasAttr(c_interface)
                   ? old
                   : nullptr;
    }
    auto function = func::FuncOp::create(builder, module->getLoc(), name, type);
    function.setPrivate();
    function->setAttr(c_interface, builder.getUnitAttr());
    return function;
}

inline void route_take(Take take)
{
    func::FuncOp function = declare_take(take);

    if (!function)
        return;

    Draft builder(take.op);
    const Numbers sizes = loop_sizes(builder, take.op);
    const View table = builder.view_of(take.from.buffer()),
               to = view_in_loops(builder, take.to, sizes),
               from = view_in_loops(builder, take.from, sizes),
               stored = view_in_loops(builder, take.indices, sizes);
    check_bounds(builder, take.indices, sizes);
    keep_checks(builder, take, stored);
    check_bounds(builder, take.from, sizes);

    View dst = {to.base, to.offset, {}, {}}, indices = {stored.base, stored.offset, {}, {}};
    View src = {from.base, from.offset, {table.sizes[take.dim]}, {table.strides[take.dim]}};
    append_dims(builder, dst, to, take.chooses, RSD_INDEX_RANK);
    append_dims(builder, dst, to, ~take.chooses, RSD_ROW_RANK);
    append_dims(builder, src, from, ~take.chooses, RSD_ROW_RANK);
    append_dims(builder, indices, stored, take.chooses, RSD_INDEX_RANK);

    SmallVector<Value> operands;
    for (const auto [view, type] :
         llvm::zip(std::array{dst, src, indices}, function.getArgumentTypes()))
        operands.push_back(
            memref::CastOp::create(builder, builder.location, type, builder.buffer_of(view)));
    operands.push_back(
        arith::ConstantIntOp::create(builder, builder.location, take.index.wraps, 32));
    func::CallOp::create(builder, builder.location, function, operands);
    take.op->erase();
}

} // namespace restride

#endif
