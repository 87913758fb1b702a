// What the plugin gives to mlir-opt. docs/mlir-passes.md is its manual.
#ifndef RSD_MLIR_PASSES_PASSES_H
#define RSD_MLIR_PASSES_PASSES_H

namespace mlir
{
class DialectRegistry;
}

namespace restride
{

void register_route();
void register_report();

// MLIR 22 cannot bufferize linalg.pack and linalg.unpack. With this it makes views, linalg.copy and
// linalg.fill of them.
void add_pack_bufferization(mlir::DialectRegistry &registry);

} // namespace restride

#endif
