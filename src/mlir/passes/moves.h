// Which ops only move data, and how much.
#ifndef RSD_MLIR_PASSES_MOVES_H
#define RSD_MLIR_PASSES_MOVES_H

#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Interfaces/DataLayoutInterfaces.h>

namespace restride
{

using namespace mlir;

// What an op on buffers gives each element of its one output, if it does nothing else.
inline Value only_yield(linalg::LinalgOp op)
{
    Block *const body = op.getBlock();

    if (!op.hasPureBufferSemantics() || op.getNumDpsInits() != 1 ||
        !llvm::all_of(body->without_terminator(),
                      [](Operation &step) { return isOpTriviallyDead(&step); }))
        return nullptr;
    return body->getTerminator()->getOperand(0);
}

// The operand whose elements the op copies unchanged, or null.
inline OpOperand *moved_input(linalg::LinalgOp op)
{
    const auto element = dyn_cast_or_null<BlockArgument>(only_yield(op));

    if (!element || element.getOwner() != op.getBlock())
        return nullptr;
    OpOperand *const input = op.getMatchingOpOperand(element);
    return op.isDpsInput(input) && !op.isScalar(input) ? input : nullptr;
}

// Whether the size of an element is known without its dialect's help.
inline bool has_plain_elements(Type type)
{
    const Type element = cast<ShapedType>(type).getElementType();
    const auto vector = dyn_cast<VectorType>(element);

    return vector ? !vector.isScalable() && has_plain_elements(vector)
                  : isa<IntegerType, IndexType, FloatType, ComplexType>(element);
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

} // namespace restride

#endif
