// MLIR's headers take most of the time to compile, so the passes read them once. Clang's analyser
// follows the includes of a file with this name.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "src/mlir/passes/forward.cc"
#include "src/mlir/passes/pack.cc"
#include "src/mlir/passes/plugin.cc"
#include "src/mlir/passes/report.cc"
#include "src/mlir/passes/route.cc"
// NOLINTEND(bugprone-suspicious-include)
