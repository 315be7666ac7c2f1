// C wrappers for the parts of LLVM's C++ API that its C API lacks. They contain no optimisation logic.
// There are no global constructors, so that loading is safe in any version of LLVM.

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/LLVMRemarkStreamer.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Operator.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

struct Text {
  const char *data;
  size_t size;
  Text(StringRef s) : data(s.data()), size(s.size()) {}
  operator StringRef() const { return {data, size}; }
};

// Mirrors `Pipeline` in pipeline.rs.
struct Pipeline {
  unsigned speedLevel;
  bool isFinal, fusesWithoutFlags, hasTargetMachine, vectorisesLoops, interleavesLoops, runsSlpVectoriser, unrollsLoops;
};

// Mirrors `VectorFacts` in analysis_manager.rs.
struct VectorFacts {
  unsigned bits, registerCount;
  bool masksWords, masksBytes;
};

// The object behind `AnalysisManager` in analysis_manager.rs.
struct PassContext {
  FunctionAnalysisManager &analyses;
  PassBuilder &builder;
  Pipeline pipeline;
  template <class Analysis> auto &get(Function *f) { return analyses.getResult<Analysis>(*f); }
};

extern "C" {
bool tessera_accepts(Text pass);
bool tessera_is_active(unsigned speed, unsigned size);
bool tessera_run(Text name, Text options, Module *module, PassContext *pass);
}

namespace {
cl::opt<std::string> *options;

// PassBuilder has no getters for these members. An explicit instantiation may name private ones.
TargetMachine *getTargetMachine(PassBuilder &builder);
PipelineTuningOptions &getTuningOptions(PassBuilder &builder);
template <auto Machine, auto Tuning> struct Getters {
  friend TargetMachine *getTargetMachine(PassBuilder &builder) { return builder.*Machine; }
  friend PipelineTuningOptions &getTuningOptions(PassBuilder &builder) { return builder.*Tuning; }
};
template struct Getters<&PassBuilder::TM, &PassBuilder::PTO>;

struct Tessera : PassInfoMixin<Tessera> {
  std::string text;
  PassBuilder *builder;
  unsigned speedLevel;
  bool isFinal;
  Tessera(StringRef text, PassBuilder &builder, unsigned speedLevel = 2, bool isFinal = false)
      : text(text), builder(&builder), speedLevel(speedLevel), isFinal(isFinal) {}
  static StringRef name() { return "tessera"; }
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
    // The back end's IR passes need this analysis to be cached.
    analyses.getResult<ProfileSummaryAnalysis>(module);
    TargetMachine *machine = getTargetMachine(*builder);
    PipelineTuningOptions &tuning = getTuningOptions(*builder);
    PassContext pass{analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager(), *builder,
              {speedLevel, isFinal, machine && machine->Options.AllowFPOpFusion == FPOpFusion::Fast, machine != nullptr,
               tuning.LoopVectorization, tuning.LoopInterleaving, tuning.SLPVectorization, tuning.LoopUnrolling}};
    bool changed = tessera_run(StringRef(text), StringRef(*options), &module, &pass);
    return changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

struct SilentHandler : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &) override { return true; }
};
} // namespace

extern "C" {

void tessera_create_option() {
  static cl::opt<std::string> option("tessera-options", cl::desc("Options for Tessera, as a;b=1"));
  options = &option;
}

void tessera_register(PassBuilder &builder) {
  builder.registerPipelineParsingCallback(
      [&builder](StringRef name, ModulePassManager &passes, auto) {
        if (!tessera_accepts(name))
          return false;
        passes.addPass(Tessera(name, builder));
        return true;
      });
  builder.registerPipelineStartEPCallback([&builder](ModulePassManager &passes, OptimizationLevel level) {
    if (tessera_is_active(level.getSpeedupLevel(), level.getSizeLevel()))
      passes.addPass(Tessera("tessera-annotations", builder));
  });
  builder.registerOptimizerEarlyEPCallback(
      [&builder](ModulePassManager &passes, OptimizationLevel level, ThinOrFullLTOPhase phase) {
        if (tessera_is_active(level.getSpeedupLevel(), level.getSizeLevel()))
          passes.addPass(Tessera("tessera", builder, level.getSpeedupLevel(), phase == ThinOrFullLTOPhase::None));
      });
}

void tessera_error(Module *module, Text message) { module->getContext().emitError(StringRef(message)); }

void tessera_print(Text text) { outs() << StringRef(text); }

// Calls `feature(sink, name)` for each feature that the back end enables for `cpu` and `list`.
void tessera_features(Module *module, Text cpu, Text list, void *sink, void (*feature)(void *, Text)) {
  std::string error;
  if (auto *target = TargetRegistry::lookupTarget(module->getTargetTriple(), error)) {
    std::unique_ptr<MCSubtargetInfo> info(target->createMCSubtargetInfo(module->getTargetTriple(), cpu, list));
    for (auto &each : info->getEnabledProcessorFeatures())
      feature(sink, StringRef(each.Key));
  }
}

static Loop *getLoop(PassContext *pass, BasicBlock *header) {
  return pass->get<LoopAnalysis>(header->getParent()).getLoopFor(header);
}

DILocation *tessera_loop_location(PassContext *pass, BasicBlock *header) { return getLoop(pass, header)->getStartLoc(); }

void tessera_remark(PassContext *pass, int kind, Text name, Function *f, DILocation *location, Text message) {
  auto &remarks = pass->get<OptimizationRemarkEmitterAnalysis>(f);
  DebugLoc at(location);
  if (kind == 0)
    remarks.emit(OptimizationRemark("tessera", name, at, &f->front()) << StringRef(message));
  else if (kind == 1)
    remarks.emit(OptimizationRemarkMissed("tessera", name, at, &f->front()) << StringRef(message));
  else
    remarks.emit(OptimizationRemarkAnalysis("tessera", name, at, &f->front()) << StringRef(message));
}

void tessera_invalidate(PassContext *pass, Function *f) { pass->analyses.invalidate(*f, PreservedAnalyses::none()); }

// Runs the function passes in `pipeline` on `f`, and discards their remarks and warnings.
void tessera_run_passes(PassContext *pass, Function *f, Text pipeline) {
  FunctionPassManager passes;
  cantFail(pass->builder.parsePassPipeline(passes, pipeline));
  auto &context = f->getContext();
  auto handler = context.getDiagnosticHandler();
  bool hasStreamer = context.getLLVMRemarkStreamer();
  context.setDiagnosticHandler(std::make_unique<SilentHandler>());
  context.setLLVMRemarkStreamer(nullptr);
  passes.run(*f, pass->analyses);
  context.setDiagnosticHandler(std::move(handler));
  if (hasStreamer)
    context.setLLVMRemarkStreamer(std::make_unique<LLVMRemarkStreamer>(*context.getMainRemarkStreamer()));
}

const Pipeline *tessera_pipeline(PassContext *pass) { return &pass->pipeline; }

Function *tessera_clone_function(Function *f) {
  ValueToValueMapTy copies;
  return CloneFunction(f, copies);
}

void tessera_erase_function(PassContext *pass, Function *f) {
  pass->analyses.clear(*f, f->getName());
  f->eraseFromParent();
}

// Erases `values`: instructions, blocks, functions and variables. A global that still has uses is kept.
void tessera_erase_values(Value **values, size_t count) {
  for (Value *value : ArrayRef(values, count))
    if (auto *block = dyn_cast<BasicBlock>(value))
      block->dropAllReferences();
    else if (auto *f = dyn_cast<Function>(value))
      f->dropAllReferences();
  for (Value *value : ArrayRef(values, count))
    if (auto *block = dyn_cast<BasicBlock>(value))
      block->eraseFromParent();
    else if (auto *instruction = dyn_cast<Instruction>(value))
      instruction->eraseFromParent();
    else if (auto *global = cast<GlobalValue>(value); global->removeDeadConstantUsers(), global->use_empty())
      global->eraseFromParent();
}

// Inlines the internal functions of the IR in `text`, and links the rest into `module`.
bool tessera_link_assembly(Module *module, Text text) {
  auto &context = module->getContext();
  bool discardsNames = context.shouldDiscardValueNames();
  context.setDiscardValueNames(false);
  SMDiagnostic error;
  Module *source = new Module("tessera", context);
  source->setTargetTriple(module->getTargetTriple());
  source->setDataLayout(module->getDataLayout());
  std::string terminated = StringRef(text).str();
  bool hasFailed = parseAssemblyInto(MemoryBufferRef(terminated, ""), source, nullptr, error);
  for (Function &f : make_early_inc_range(*source)) {
    if (hasFailed || !f.hasInternalLinkage())
      continue;
    InlineFunctionInfo info;
    for (User *call : to_vector(f.users()))
      InlineFunction(*cast<CallBase>(call), info, false, nullptr, false);
    f.eraseFromParent();
  }
  context.setDiscardValueNames(discardsNames);
  std::unique_ptr<Module> owned(source);
  return !hasFailed && !Linker::linkModules(*module, std::move(owned));
}

void tessera_add_destructor(Function *f) { appendToGlobalDtors(*f->getParent(), f, 65535); }

bool tessera_has_symbol(Module *module, Text name) { return module->getNamedValue(name); }

// Returns the pad of the Windows exception funclet that contains `block`, or null.
Instruction *tessera_funclet_pad(BasicBlock *block) {
  Function *f = block->getParent();
  if (!f->hasPersonalityFn() || !isScopedEHPersonality(classifyEHPersonality(f->getPersonalityFn())))
    return nullptr;
  return dyn_cast<FuncletPadInst>(colorEHFunclets(*f)[block].front()->getFirstNonPHIIt());
}

// Returns the SCEV of `pointer`, or of its base if `isBase`. SCEVs are uniqued, so equal ones have one address.
const SCEV *tessera_scalar_evolution(PassContext *pass, Function *f, Value *pointer, bool isBase) {
  auto &evolution = pass->get<ScalarEvolutionAnalysis>(f);
  const SCEV *expression = evolution.getSCEV(pointer);
  return isBase ? evolution.getPointerBase(expression) : expression;
}

void tessera_vector_facts(PassContext *pass, Function *f, VectorFacts *facts) {
  auto &target = pass->get<TargetIRAnalysis>(f);
  unsigned bits = target.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector).getFixedValue();
  auto hasMasks = [&](unsigned width) {
    return bits && target.isLegalMaskedLoad(FixedVectorType::get(Type::getIntNTy(f->getContext(), width), bits / width), Align(width / 8), 0);
  };
  Type *element = Type::getDoubleTy(f->getContext());
  unsigned kind = target.getRegisterClassForType(bits, bits ? FixedVectorType::get(element, 2) : element);
  *facts = {bits, target.getNumberOfRegisters(kind), hasMasks(32), hasMasks(8)};
}

bool tessera_has_vector_variant(PassContext *pass, Function *f, Text name) {
  return pass->get<TargetLibraryAnalysis>(f).isFunctionVectorizable(name);
}

void tessera_clear_fast_math_flags(Instruction *instruction) { instruction->copyFastMathFlags(FastMathFlags()); }

// Returns the splat element of `value` (or null) if it is a vector constant, and otherwise `value`.
Value *tessera_splat_element(Value *value) {
  auto *constant = dyn_cast<Constant>(value);
  return constant && constant->getType()->isVectorTy() ? constant->getSplatValue() : value;
}

BasicBlock *tessera_dominator(PassContext *pass, BasicBlock *block) {
  auto *node = pass->get<DominatorTreeAnalysis>(block->getParent()).getNode(block);
  return node && node->getIDom() ? node->getIDom()->getBlock() : nullptr;
}

// Returns the header of the loop `levels` levels above the innermost loop of `block`, or null.
BasicBlock *tessera_loop_header(PassContext *pass, BasicBlock *block, unsigned levels) {
  Loop *loop = pass->get<LoopAnalysis>(block->getParent()).getLoopFor(block);
  for (; loop && levels; levels--)
    loop = loop->getParentLoop();
  return loop ? loop->getHeader() : nullptr;
}

bool tessera_loop_property(PassContext *pass, BasicBlock *header, Text key, int64_t *value) {
  MDNode *property = findOptionMDForLoop(getLoop(pass, header), key);
  if (property && property->getNumOperands() == 2)
    if (auto *number = mdconst::dyn_extract<ConstantInt>(property->getOperand(1)))
      *value = number->getLimitedValue(INT32_MAX);
  return property;
}

void tessera_loop_set(PassContext *pass, BasicBlock *header, const char *key, unsigned value) {
  addStringMetadataToLoop(getLoop(pass, header), key, value);
}

bool tessera_may_alias(PassContext *pass, Function *f, Value *a, Instruction *typedA, Value *b, Instruction *typedB) {
  auto getLocation = [](Value *pointer, Instruction *typed) {
    AAMDNodes tags;
    tags.TBAA = typed ? typed->getMetadata(LLVMContext::MD_tbaa) : nullptr;
    return MemoryLocation::getBeforeOrAfter(pointer, tags);
  };
  return !pass->get<AAManager>(f).isNoAlias(getLocation(a, typedA), getLocation(b, typedB));
}

bool tessera_always_loadable(LoadInst *load) {
  return isDereferenceablePointer(load->getPointerOperand(), load->getType(), load->getDataLayout());
}

bool tessera_is_library_call(PassContext *pass, CallBase *call) {
  auto &library = pass->get<TargetLibraryAnalysis>(call->getFunction());
  LibFunc which;
  return library.getLibFunc(*call, which) && library.has(which);
}

bool tessera_touches_memory(Instruction *instruction) { return instruction->mayReadOrWriteMemory(); }

// Calls `term(sink, index, scale)` for each variable index, and with a null index for the constant offset.
bool tessera_gep_terms(GEPOperator *gep, Module *module, void *sink, void (*term)(void *, Value *, int64_t)) {
  SmallMapVector<Value *, APInt, 4> indices;
  APInt constant(64, 0);
  if (!gep->collectOffset(module->getDataLayout(), 64, indices, constant))
    return false;
  term(sink, nullptr, constant.getSExtValue());
  for (auto &[index, scale] : indices)
    term(sink, index, scale.getSExtValue());
  return true;
}

Text tessera_intrinsic(CallBase *call) {
  return call->getIntrinsicID() ? Intrinsic::getBaseName(call->getIntrinsicID()) : "";
}

uint64_t tessera_float_bits(ConstantFP *constant) { return constant->getValueAPF().bitcastToAPInt().getZExtValue(); }

Value *tessera_call_intrinsic(IRBuilder<> *b, Text name, Type *result, Value **args, size_t count) {
  return b->CreateIntrinsic(result, Intrinsic::lookupIntrinsicID(name), ArrayRef(args, count));
}

Value *tessera_masked_load(IRBuilder<> *b, Type *type, Value *at, unsigned align, Value *mask) {
  Value *zero = Constant::getNullValue(type);
  return at->getType()->isVectorTy() ? b->CreateMaskedGather(type, at, Align(align), mask, zero)
                                     : b->CreateMaskedLoad(type, at, Align(align), mask, zero);
}

Value *tessera_masked_store(IRBuilder<> *b, Value *value, Value *at, unsigned align, Value *mask) {
  return at->getType()->isVectorTy() ? b->CreateMaskedScatter(value, at, Align(align), mask)
                                     : b->CreateMaskedStore(value, at, Align(align), mask);
}

BasicBlock *tessera_split_before(Instruction *at) { return at->getParent()->splitBasicBlock(at); }

BasicBlock *tessera_split_edge(BasicBlock *from, BasicBlock *to) { return SplitBlockPredecessors(to, {from}, ""); }

// Adds `other` as a second definition of `original` at the end of `block`, and rewrites the uses that it reaches.
void tessera_add_definition(Instruction *original, BasicBlock *block, Value *other) {
  SSAUpdater updater;
  updater.Initialize(original->getType(), original->getName());
  updater.AddAvailableValue(original->getParent(), original);
  updater.AddAvailableValue(block, other);
  for (Use *use : to_vector(make_pointer_range(original->uses()))) {
    auto *user = cast<Instruction>(use->getUser());
    if (isa<PHINode>(user) || user->getParent() != original->getParent())
      updater.RewriteUse(*use);
  }
  updater.UpdateDebugValues(original);
}

void tessera_inherit_subprogram(Function *f, Function *parent) {
  DISubprogram *outer = parent->getSubprogram();
  if (!outer)
    return;
  DIBuilder debug(*f->getParent(), false, outer->getUnit());
  auto flags = DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized | DISubprogram::SPFlagLocalToUnit;
  f->setSubprogram(debug.createFunction(outer->getFile(), f->getName(), f->getName(), outer->getFile(),
                                        outer->getLine(), debug.createSubroutineType(debug.getOrCreateTypeArray({})),
                                        outer->getLine(), DINode::FlagArtificial, flags));
  debug.finalizeSubprogram(f->getSubprogram());
}

// Sets the debug location of `b` to the file, line and column of `source`, in the scope of the current function.
void tessera_locate(IRBuilder<> *b, Instruction *source) {
  DISubprogram *scope = b->GetInsertBlock()->getParent()->getSubprogram();
  DILocation *at = source->getDebugLoc();
  auto &context = b->getContext();
  if (!scope || (at && source->getFunction()->getSubprogram() == scope))
    b->SetCurrentDebugLocation(at);
  else if (at)
    b->SetCurrentDebugLocation(DILocation::get(context, at->getLine(), at->getColumn(),
                                               DILexicalBlockFile::get(context, scope, at->getFile(), 0)));
  else
    b->SetCurrentDebugLocation(DILocation::get(context, 0, 0, scope));
}

// Sets the loop properties `names` to `values` on `latch`, and declares `accesses` free of loop-carried dependences.
void tessera_describe_loop(Instruction *latch, const Text *names, const int64_t *values, size_t count,
                           Instruction **accesses, size_t accessCount) {
  auto &context = latch->getContext();
  SmallVector<Metadata *> parts{nullptr};
  for (size_t n = 0; n < count; n++)
    parts.push_back(MDNode::get(context, {MDString::get(context, names[n]),
                                          ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), values[n]))}));
  MDNode *group = MDNode::getDistinct(context, {});
  for (Instruction *access : ArrayRef(accesses, accessCount))
    access->setMetadata(LLVMContext::MD_access_group, group);
  if (accessCount)
    parts.push_back(MDNode::get(context, {MDString::get(context, "llvm.loop.parallel_accesses"), group}));
  MDNode *loop = MDNode::getDistinct(context, parts);
  loop->replaceOperandWith(0, loop);
  latch->setMetadata(LLVMContext::MD_loop, loop);
}

// Puts `access` in the alias scope `names[0]`, and marks it noalias with the other `names`.
void tessera_set_alias_scopes(Instruction *access, Text domainName, const Text *names, size_t count) {
  MDBuilder metadata(access->getContext());
  MDNode *domain = metadata.createAliasScopeDomain(domainName);
  SmallVector<Metadata *> scopes;
  for (Text name : ArrayRef(names, count))
    scopes.push_back(metadata.createAliasScope(name, domain));
  access->setMetadata(LLVMContext::MD_alias_scope, MDNode::get(access->getContext(), scopes.front()));
  access->setMetadata(LLVMContext::MD_noalias, MDNode::get(access->getContext(), ArrayRef(scopes).drop_front()));
}

void tessera_remove_call_attribute(CallBase *call, Text name) {
  call->removeFnAttr(Attribute::getAttrKindFromName(name));
}
}
