// restride-report: what becomes of each reshape and copy.
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h>
#include <mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h>
#include <mlir/Dialect/MemRef/Utils/MemRefUtils.h>
#include <mlir/Interfaces/CallInterfaces.h>
#include <mlir/Interfaces/LoopLikeInterface.h>
#include <mlir/Pass/Pass.h>

#include "src/mlir/passes/moves.h"
#include "src/mlir/passes/passes.h"

namespace restride
{
namespace
{

struct Finding {
    StringRef verdict;
    std::optional<uint64_t> bytes;
    StringRef how; // empty for a view
    std::optional<Saving> saving = std::nullopt;
};

std::optional<uint64_t> bytes_of(Operation *op, Value buffer)
{
    const auto type = cast<ShapedType>(buffer.getType());
    return type.hasRank() ? static_bytes(op, type, type.getShape()) : std::nullopt;
}

// The test by which MLIR lowers a copy to memcpy.
bool is_known_dense(Value buffer)
{
    const auto type = dyn_cast<MemRefType>(buffer.getType());

    return type &&
           (type.getLayout().isIdentity() || (type.hasStaticShape() && type.getNumElements() > 0 &&
                                              memref::isStaticShapeAndContiguousRowMajor(type)));
}

Finding copy_between(Operation *op, Value src, Value dst)
{
    const auto bytes = bytes_of(op, src);

    return {"copy", bytes ? bytes : bytes_of(op, dst),
            is_known_dense(src) && is_known_dense(dst) ? "memcpy" : "restride"};
}

bool is_reshape(Operation *op)
{
    return isa<memref::CollapseShapeOp, memref::ExpandShapeOp, memref::ReshapeOp>(op);
}

// Bufferization makes two ops of a reshape that copies: the copy, and a view of its result.
bool are_one_reshape(Operation *copy, Operation *view)
{
    return isa<memref::CopyOp>(copy) && is_reshape(view) && copy->getLoc() == view->getLoc() &&
           cast<memref::CopyOp>(copy).getTarget() == view->getOperand(0);
}

StringRef callee_of(Operation *op)
{
    auto call = dyn_cast<CallOpInterface>(op);
    const auto symbol = call ? dyn_cast<SymbolRefAttr>(call.getCallableForCallee()) : nullptr;

    return symbol ? symbol.getLeafReference().getValue() : "";
}

// By name, which spares the headers of dialects that nothing else here needs.
bool has_name(Operation *op, ArrayRef<StringRef> names)
{
    return op && llvm::is_contained(names, op->getName().getStringRef());
}

bool is_load(Operation *op)
{
    return has_name(op, {"affine.load", "affine.vector_load", "memref.load", "vector.gather",
                         "vector.load", "vector.maskedload", "vector.transfer_read"});
}

// Whether a value in the body of a linalg op is what a load there read, or one of several such.
bool is_loaded(Value value)
{
    Operation *const op = value.getDefiningOp();

    if (!op)
        return false;
    if (auto select = dyn_cast<arith::SelectOp>(op))
        return is_loaded(select.getTrueValue()) || is_loaded(select.getFalseValue());
    if (has_name(op, {"affine.if", "scf.if"}))
        return llvm::any_of(op->getRegions(), [&](Region &branch) {
            const unsigned result = cast<OpResult>(value).getResultNumber();
            return is_loaded(branch.front().getTerminator()->getOperand(result));
        });
    return is_load(op) && op->getParentOfType<linalg::LinalgOp>();
}

std::optional<Finding> examine_loops(linalg::LinalgOp op)
{
    std::optional<Finding> finding;

    for (const auto [element, output] :
         llvm::zip(op.getBlock()->getTerminator()->getOperands(), op.getDpsInits())) {
        OpOperand *const input = input_of(op, element);
        if (input ? op.isScalar(input) : !is_loaded(element))
            continue;

        auto bytes = static_bytes(op, output.getType(), op.getStaticLoopRanges());
        if (finding)
            bytes =
                bytes && finding->bytes ? std::optional(*bytes + *finding->bytes) : std::nullopt;
        finding = {"copy", bytes, "loops"};
    }
    return finding;
}

// What is left of a copy once it is lowered to loops, or to vectors.
bool stores_what_was_loaded(Operation *op)
{
    const bool takes_it_last = has_name(op, {"vector.maskedstore", "vector.scatter"});

    if (!takes_it_last && !has_name(op, {"affine.store", "affine.vector_store", "memref.store",
                                         "vector.store", "vector.transfer_write"}))
        return false;

    Operation *source =
        (takes_it_last ? op->getOperands().back() : op->getOperand(0)).getDefiningOp();
    while (has_name(source, {"vector.broadcast", "vector.extract", "vector.extract_strided_slice",
                             "vector.shape_cast", "vector.shuffle", "vector.transpose"}))
        source = source->getOperand(0).getDefiningOp();
    return is_load(source) &&
           (isa<VectorType>(source->getResult(0).getType()) || !op->getBlock()->isEntryBlock() ||
            op->getParentOfType<LoopLikeOpInterface>() || op->getParentOfType<linalg::LinalgOp>());
}

bool has_tensors(Operation *op)
{
    return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) ||
           llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

std::optional<Finding> examine(Operation *op)
{
    if (isa<bufferization::ToTensorOp, bufferization::ToBufferOp>(op))
        return std::nullopt;
    if (has_tensors(op))
        return Finding{"view or copy", std::nullopt, "not bufferized"};
    if (isa<memref::ReallocOp>(op))
        return Finding{"view or copy", bytes_of(op, op->getOperand(0)), "memcpy"};
    if (isa<memref::DmaStartOp, affine::AffineDmaStartOp>(op) || has_name(op, {"gpu.memcpy"}))
        return Finding{"copy", std::nullopt, "device"};
    if (auto copy = dyn_cast<memref::CopyOp>(op))
        return copy_between(op, copy.getSource(), copy.getTarget());
    if (auto clone = dyn_cast<bufferization::CloneOp>(op))
        return copy_between(op, clone.getInput(), clone.getOutput());
    if (auto loops = dyn_cast<linalg::LinalgOp>(op))
        return examine_loops(loops);
    if (stores_what_was_loaded(op))
        return Finding{"copy", std::nullopt, "loops"};
    if (is_reshape(op)) {
        const auto bytes = bytes_of(op, op->getOperand(0));
        if (llvm::none_of(op->getOperand(0).getUsers(),
                          [&](Operation *user) { return are_one_reshape(user, op); }))
            return Finding{"view", bytes ? bytes : bytes_of(op, op->getResult(0)), ""};
    }
    if (callee_of(op).starts_with("restride_take_") && op->getNumOperands() > 0) {
        auto cast = op->getOperand(0).getDefiningOp<memref::CastOp>();
        return Finding{"copy", cast ? bytes_of(op, cast.getSource()) : std::nullopt, "restride"};
    }
    if (callee_of(op).starts_with("restride_reshape_"))
        return Finding{"copy", std::nullopt, "restride"};
    if (callee_of(op).starts_with("restride_view_"))
        return Finding{"view or copy", std::nullopt, "restride"};
    return std::nullopt;
}

using Line = std::pair<Location, Finding>;

// Finding out what could be saved changes the module.
SmallVector<Line> examine_all(ModuleOp module)
{
    SmallVector<Line> lines;
    DenseMap<Operation *, size_t> line_of;

    module->walk<WalkOrder::PreOrder>([&](Operation *op) {
        if (const std::optional<Finding> finding = examine(op)) {
            line_of[op] = lines.size();
            lines.emplace_back(op->getLoc(), *finding);
        }
    });
    hoist_invariants(module);
    forward_moves(module, [&](Operation *op, Saving saving) {
        lines[line_of.at(op)].second.saving = saving;
    });
    return lines;
}

void print_line(raw_ostream &out, Location location, const Finding &finding)
{
    if (const auto place = location->findInstanceOf<FileLineColLoc>())
        out << place.getFilename().getValue() << ':' << place.getLine() << ':' << place.getColumn();
    else
        out << location;
    out << ": " << finding.verdict << ", " << (finding.bytes ? std::to_string(*finding.bytes) : "?")
        << " bytes" << (finding.how.empty() ? "" : ", ") << finding.how;
    if (finding.saving)
        out << (finding.saving == Saving::view ? ", could be a view" : ", could be fused");
    out << '\n';
}

struct Total {
    uint64_t copies = 0, bytes = 0, unknown = 0;

    void add(const Finding &finding)
    {
        copies++;
        bytes = llvm::SaturatingAdd(bytes, finding.bytes.value_or(0));
        unknown += !finding.bytes;
    }

    void print(raw_ostream &out, StringRef name) const
    {
        out << "total, " << name << ": " << copies << (copies == 1 ? " copy, " : " copies, ")
            << bytes << (unknown ? " + ?" : "") << " bytes\n";
    }
};

// Returns the number of copies.
uint64_t print_totals(raw_ostream &out, ArrayRef<Line> lines)
{
    llvm::MapVector<StringRef, Total> ways;
    Total needless, all;

    for (const StringRef how : {"restride", "memcpy", "loops"})
        ways[how] = {};
    for (const Finding &finding : llvm::make_second_range(lines)) {
        if (finding.how.empty())
            continue;
        ways[finding.how].add(finding);
        all.add(finding);
        if (finding.saving)
            needless.add(finding);
    }
    for (const auto &[how, total] : ways)
        total.print(out, how);
    all.print(out, "all");
    needless.print(out, "needless");
    return all.copies;
}

// MLIR bufferizes the functions of one module, and none of a module within it.
LogicalResult bufferize(ModuleOp top)
{
    bufferization::OneShotBufferizationOptions options;
    llvm::SetVector<Operation *> modules;

    options.bufferizeFunctionBoundaries = options.allowUnknownOps = true;
    top->walk([&](Operation *op) {
        if (has_tensors(op))
            modules.insert(op->getParentWithTrait<OpTrait::SymbolTable>());
    });
    return success(llvm::all_of(modules, [&](Operation *module) {
        bufferization::BufferizationState state;
        return succeeded(bufferization::runOneShotModuleBufferize(module, options, state));
    }));
}

struct Report : PassWrapper<Report, OperationPass<ModuleOp>> {
    MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Report)

    Option<bool> fail_on_copy{*this, "fail-on-copy",
                              llvm::cl::desc("Fail if anything may be copied")};

    Report() = default;
    Report(const Report &other) : PassWrapper(other)
    {
    }

    StringRef getArgument() const override
    {
        return "restride-report";
    }

    StringRef getDescription() const override
    {
        return "Print whether each reshape and copy is a view, a call of restride, memcpy or loops";
    }

    void getDependentDialects(DialectRegistry &registry) const override
    {
        registry.insert<bufferization::BufferizationDialect, cf::ControlFlowDialect>();
        add_pack_bufferization(registry);
    }

    void runOnOperation() override
    {
        // On tensors nothing is decided yet, so a clone is bufferized.
        OwningOpRef<ModuleOp> module = getOperation().clone();

        if (failed(bufferize(*module)))
            return signalPassFailure();

        const SmallVector<Line> lines = examine_all(*module);
        for (const auto &[location, finding] : lines)
            print_line(llvm::errs(), location, finding);

        const uint64_t copies = print_totals(llvm::errs(), lines);
        if (fail_on_copy && copies > 0) {
            llvm::errs() << "error: fail-on-copy is set, and the report has " << copies
                         << (copies == 1 ? " copy\n" : " copies\n");
            signalPassFailure();
        }
        markAllAnalysesPreserved();
    }
};

} // namespace

void register_report()
{
    PassRegistration<Report>();
}

} // namespace restride
