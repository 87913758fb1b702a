#include <mlir/Tools/Plugins/PassPlugin.h>

#include "src/mlir/passes/passes.h"

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo()
{
    return {MLIR_PLUGIN_API_VERSION, PACKAGE_NAME, PACKAGE_VERSION, [] {
                restride::register_route();
                restride::register_report();
            }};
}
