// What the plugin gives to mlir-opt. docs/mlir.md is its manual.
#ifndef RSD_MLIR_PASSES_PASSES_H
#define RSD_MLIR_PASSES_PASSES_H

#include <llvm/ADT/STLFunctionalExtras.h>

namespace mlir
{
class DialectRegistry;
class Operation;
} // namespace mlir

namespace restride
{

void register_route();
void register_report();

enum class Saving { view, fusion };

// Removes each move whose result can be a view, or that can be part of the next move.
void forward_moves(mlir::Operation *root,
                   llvm::function_ref<void(mlir::Operation *, Saving)> on_removal);

// MLIR 22 cannot bufferize linalg.pack and linalg.unpack. With this it makes views, moves and fills
// of them.
void add_pack_bufferization(mlir::DialectRegistry &registry);

} // namespace restride

#endif
