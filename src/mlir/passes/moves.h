// Which ops only move data, from where to where, and how much.
#ifndef RSD_MLIR_PASSES_MOVES_H
#define RSD_MLIR_PASSES_MOVES_H

#include <mlir/Interfaces/DataLayoutInterfaces.h>
#include <mlir/Interfaces/ValueBoundsOpInterface.h>
#include <mlir/Transforms/LoopInvariantCodeMotionUtils.h>

#include "src/mlir/passes/indexing.h"

namespace restride
{

// Whether the size of an element is known without its dialect's help.
inline bool has_plain_elements(Type type)
{
    const Type element = cast<ShapedType>(type).getElementType();
    const auto vector = dyn_cast<VectorType>(element);

    return vector ? !vector.isScalable() && has_plain_elements(vector)
                  : isa<IntegerType, IndexType, FloatType, ComplexType>(element);
}

inline bool suits_the_runtime(Value buffer)
{
    return is_strided(buffer) && !cast<MemRefType>(buffer.getType()).getMemorySpace() &&
           has_plain_elements(buffer.getType());
}

// Whether the op will be compiled for a CPU. Only the dialects that are known to say so count.
inline bool runs_on_the_host(Operation *op)
{
    const auto names_a_device = [](NamedAttribute attribute) {
        const StringRef name = attribute.getName();
        return name == "mapping" || name == "gpu.kernel" || name == "omp.declare_target" ||
               llvm::is_contained({"acc", "nvvm", "rocdl", "spirv"}, name.split('.').first);
    };

    for (Operation *parent = op->getParentOp(); parent; parent = parent->getParentOp())
        if (!llvm::is_contained(
                {"affine", "async", "builtin", "func", "llvm", "memref", "omp", "scf"},
                parent->getName().getDialectNamespace()) ||
            parent->getName().getStringRef() == "omp.target" ||
            llvm::any_of(parent->getAttrDictionary(), names_a_device))
            return false;
    return true;
}

// What an op on buffers gives each element of its one output.
inline Value only_yield(linalg::LinalgOp op)
{
    return op.hasPureBufferSemantics() && op.getNumDpsInits() == 1
               ? op.getBlock()->getTerminator()->getOperand(0)
               : nullptr;
}

inline bool does_nothing_else(linalg::LinalgOp op)
{
    return llvm::all_of(op.getBlock()->without_terminator(),
                        [](Operation &step) { return wouldOpBeTriviallyDead(&step); });
}

// The input whose element this is, or null.
inline OpOperand *input_of(linalg::LinalgOp op, Value element)
{
    const auto argument = dyn_cast_or_null<BlockArgument>(element);

    if (!argument || argument.getOwner() != op.getBlock())
        return nullptr;
    OpOperand *const operand = op.getMatchingOpOperand(argument);
    return op.isDpsInput(operand) ? operand : nullptr;
}

// The load in the op's body whose result is all that it yields, or null.
inline memref::LoadOp only_load(linalg::LinalgOp op)
{
    const Value element = only_yield(op);
    auto load = element ? element.getDefiningOp<memref::LoadOp>() : nullptr;

    return load && load->getParentOp() == op ? load : nullptr;
}

// Importers leave sizes and constants beside such a load, where no view could use them.
inline void hoist_invariants(Operation *root)
{
    root->walk([](linalg::LinalgOp op) {
        if (!only_load(op) || !runs_on_the_host(op))
            return;
        moveLoopInvariantCode(
            op.getBlock()->getParent(),
            [&](Value value, Region *) { return is_from_outside(op, value); },
            [](Operation *step, Region *) {
                return isPure(step) && step->getNumRegions() == 0 && !isa<linalg::IndexOp>(step);
            },
            [&](Operation *step, Region *) { step->moveBefore(op); });
    });
}

// A nest of loops that does `to = from`, in which both sides have strides.
struct Move {
    Operation *op;
    Access from, to;
};

// Where an element of the op's body comes from, if it is an input's or is loaded there.
inline std::optional<Access> source_of(linalg::LinalgOp op, Value element)
{
    if (OpOperand *const input = input_of(op, element))
        return access_of(op, input);

    auto load = element ? element.getDefiningOp<memref::LoadOp>() : nullptr;
    if (!load || load->getParentOp() != op || !is_from_outside(op, load.getMemRef()))
        return std::nullopt;
    return access_of(op, load);
}

inline bool has_strides_in_loops(const Access &access)
{
    return suits_the_runtime(access.buffer()) && llvm::all_of(access.indices, is_linear);
}

inline std::optional<Move> move_of(Operation *op)
{
    std::optional<Move> move;

    if (auto copy = dyn_cast<memref::CopyOp>(op)) {
        move = {op, access_of(copy.getSourceMutable()), access_of(copy.getTargetMutable())};
    } else if (auto loops = dyn_cast<linalg::LinalgOp>(op); loops && does_nothing_else(loops)) {
        if (const std::optional<Access> from = source_of(loops, only_yield(loops)))
            move = {op, *from, access_of(loops, loops.getDpsInitOperand(0))};
    }
    return move && has_strides_in_loops(move->from) && has_strides_in_loops(move->to)
               ? move
               : std::nullopt;
}

// The bytes of that many elements of `type`, if they are known before the program runs.
inline std::optional<uint64_t> static_bytes(Operation *op, Type type, ArrayRef<int64_t> sizes)
{
    if (!has_plain_elements(type) || ShapedType::isDynamicShape(sizes))
        return std::nullopt;

    const DataLayout layout = DataLayout::closest(op);
    const Type element = cast<ShapedType>(type).getElementType();
    uint64_t bytes = llvm::alignTo(layout.getTypeSize(element).getFixedValue(),
                                   layout.getTypeABIAlignment(element));
    for (const int64_t size : sizes)
        bytes = llvm::SaturatingMultiply(bytes, static_cast<uint64_t>(size));
    return bytes;
}

// The most steps that each loop can take, as in a tile. It is dynamic where no bound is known.
inline SmallVector<int64_t> loop_bounds(linalg::LinalgOp op)
{
    SmallVector<int64_t> bounds = op.getStaticLoopRanges();

    for (unsigned loop = 0; loop < bounds.size(); loop++) {
        SmallVector<std::pair<Value, unsigned>> sizes;
        op.mapIterationSpaceDimToAllOperandDims(loop, sizes);
        for (const auto &[buffer, dim] : sizes)
            if (ShapedType::isDynamic(bounds[loop]))
                bounds[loop] = ValueBoundsConstraintSet::computeConstantBound(
                                   presburger::BoundType::UB, {buffer, dim}, nullptr, true)
                                   .value_or(ShapedType::kDynamic);
    }
    return bounds;
}

} // namespace restride

#endif
