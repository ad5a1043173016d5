#include "core/lang/eval/builtins/cute_library.hpp"

#include "core/base/words.hpp"
#include "core/cute/atoms/tma.hpp"
#include "core/lang/eval/builtins/cpp_spelling.hpp"
#include "core/lang/eval/builtins/dispatch.hpp"
#include "core/lang/eval/builtins/dsl_architecture.hpp"
#include "core/lang/eval/builtins/epilogue_helpers.hpp"
#include "core/lang/eval/builtins/host_tensors.hpp"
#include "core/lang/eval/builtins/jit_arguments.hpp"
#include "core/lang/eval/builtins/launch_values.hpp"
#include "core/lang/eval/builtins/notation.hpp"
#include "core/lang/eval/builtins/storage_types.hpp"
#include "core/lang/eval/builtins/strided_tensor.hpp"
#include "core/lang/eval/builtins/tensor_map_calls.hpp"
#include "core/lang/eval/builtins/tuple_algorithms.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"
#include "core/lang/library/builtin_names.hpp"
#include "core/lang/source/predefined_macros.hpp"

#include <algorithm>

namespace warplens {
namespace {

constexpr LibraryWords cuteWords{
    .transparentDecorators = "jit kernel struct union dsl_user_op constexpr_function",
    .storageDecorators = "struct union",
    .tracingDecorators = "jit kernel dsl_user_op",
    .readOnlyFunctions = "printf launch",
    .valueMembers = "width primitive_bitwidth value type layout shape stride outer inner iterator",
    .sizeMethods = "size_in_bytes __sizeof__",
    .runTimeMembers = "index count phase",
    .runTimeCoordinates = "tile_idx",
    .constantMarkers = "const_expr",
    .unrollKeyword = "unroll",
    .inPlaceMethods = "mark_layout_dynamic mark_compact_shape_dynamic t_ transpose_ swapaxes_ swapdims_ squeeze_ "
                      "unsqueeze_ resize_ resize_as_ as_strided_ set_",
    .wholeModules = "cute torch",
    .builderResults = "CollectiveOp",
    .builtMembers = "TiledMma SmemLayoutA SmemLayoutB SmemLayoutSFA SmemLayoutSFB SmemLayoutC SmemLayoutD EpilogueTile",
    .valueTemplates = "MMA_Traits",
};

/// Evaluates the DSL's ways to get the address that was allocated in tensor memory, which take its type first.
Term tmemPointer(const CallSite& site) {
    return failureAmong(std::span(site.arguments.terms).first(std::min<std::size_t>(1, site.arguments.size())))
        .value_or(attempt(site.span, [&]() -> Term {
            Iterator pointer =
                pointerTo(site.arguments.size() > 0 ? asValue(site[0]).as<ElementType>() : elementNamed("f32"));
            pointer.kind = Iterator::Kind::TensorMemory;
            return pointer;
        }));
}

/// The DSL's `TmaInfo` is held as the pair that it unpacks into.
std::optional<Term> tmaInfoMember(const Term& owner, std::string_view name) {
    const Collection* const pair = owner.collection();
    const auto* const atom = pair != nullptr && pair->items.size() == 2 ? pair->items.front().get<CopyAtom>() : nullptr;
    if (atom == nullptr || !atom->tma || !isAmong(name, "atom tma_tensor smem_layout")) {
        return std::nullopt;
    }
    if (name == "smem_layout") {
        return atom->tma->givenLayout;
    }
    return name == "atom" ? pair->items.front() : pair->items.back();
}

/// Returns the call within `node` that launches a kernel through a pointer, which is its second argument. Else null.
const Node* launchIn(const Node& node) {
    if (node.kind == NodeKind::Call && node.children.size() > 2 &&
        isAmong(node.children.front().text, "launch_kernel_on_cluster cudaLaunchKernelEx")) {
        return &node;
    }
    // A macro that checks the status may stand around it.
    return node.kind == NodeKind::Call && node.children.size() == 2 ? launchIn(node.children.back()) : nullptr;
}

/// Calls the kernel of a launch, so that its names get the launch's arguments.
void runLaunch(Interpreter& interpreter, const Node& launch, Environment env) {
    static_cast<void>(interpreter.budget().withOwnLimit(launch.span, [&] {
        const auto isolated = interpreter.warnings().isolate();
        const Term kernel = interpreter.evaluate(launch.children[2], env);
        CallSite site{.name = launch.children[2].text,
                      .nameSpan = launch.children[2].span,
                      .span = launch.span,
                      .isCalled = true};
        site.arguments = interpreter.argumentsOf(std::span(launch.children).subspan(3), env);
        return isFunctionValue(kernel) && !site.arguments.lost ? interpreter.names().applied(kernel, false, site, env)
                                                               : kernel;
    }));
}

} // namespace

const LibraryWords& CuteLibrary::words() const {
    return cuteWords;
}

bool CuteLibrary::hasFunction(std::string_view name, Language language) const {
    return isLibraryFunction(name, language);
}

bool CuteLibrary::hasConstant(std::string_view name) const {
    return isBuiltinName(name, m_context.catalogue);
}

bool CuteLibrary::hasNamespace(std::string_view name, Language language) const {
    return isLibraryNamespace(name, language);
}

bool CuteLibrary::isForeign(const CallSite& site) const {
    return m_modules.isForeign(site);
}

bool CuteLibrary::impliesModule(const CallSite& site) const {
    return isOfModule(site);
}

std::string CuteLibrary::hintFor(const CallSite& site) const {
    return std::string(
        site.isCalled && isForeign(site)
            ? "its module is not part of CUTLASS, and was not found beside the source or in an include folder"
            : whyNotModelled(site.name));
}

std::optional<Term> CuteLibrary::call(CallSite& site) const {
    m_modules.qualify(site);
    return callLibrary(site, m_context);
}

std::optional<Term> CuteLibrary::callMember(const Term& owner, Span ownerSpan, CallSite& site) const {
    if (std::optional<Term> member = hostTensorMember(owner, site)) {
        return member;
    }
    if (std::optional<Term> member = architectureMember(owner, site)) {
        return member;
    }
    if (std::optional<Term> member = tmaInfoMember(owner, site.name)) {
        return member;
    }
    if (owner.failure() != nullptr && site.name == "retrieve_ptr") {
        return tmemPointer(site);
    }
    if (site.language == Language::Cpp && isAmong(site.name, "x y z w") && isTuple(owner)) {
        // CUDA's vectors of integers are held as tuples.
        const std::vector<Term> parts = itemsOf(owner);
        if (const std::size_t index = std::string_view("xyzw").find(site.name); index < parts.size()) {
            return parts[index];
        }
    }
    // An allocator only supplies a pointer, which is opaque, so it needs no value itself.
    const Failure* const failure = owner.failure();
    if (failure == nullptr ||
        (failure->cause == Failure::Cause::Missing && isAmong(site.name, "get_tensor allocate_tensor"))) {
        return warplens::callMember(owner, ownerSpan, site, m_context);
    }
    const bool allocatesStorage = site.name == "allocate" && site.arguments.size() > 0 && site[0].scope() != nullptr &&
                                  site[0].scope()->isStorage;
    return allocatesStorage ? std::optional(site[0]) : std::nullopt;
}

Term CuteLibrary::callValue(const Term& value, bool isType, CallSite& site) const {
    if (value.details().family == TypeFamily::Torch && site.arguments.size() > 0) {
        return Failure{{"a part of a PyTorch tensor is not followed", {}, site.span}};
    }
    return warplens::callValue(value, isType, site, m_context);
}

std::optional<Term> CuteLibrary::withPart(const Term& owner, std::string_view accessor, const Term& term) const {
    if (owner.get<Tensor>() == nullptr || !isAmong(accessor, "data element_type layout shape stride")) {
        return std::nullopt;
    }
    const bool isOfHost = owner.get<Tensor>()->iterator.kind == Iterator::Kind::Global &&
                          !owner.get<Tensor>()->layout.swizzling && owner.details().family != TypeFamily::Torch;
    if (accessor == "element_type" && isOfHost && term.get<ElementType>() != nullptr) {
        return globalTensor(*term.get<ElementType>(), owner.get<Tensor>()->layout.layout);
    }
    if (accessor != "data" || owner.details().family == TypeFamily::Torch) {
        return failureAmong({&term, 1}).value_or(Failure{{"this assignment to a part of a tensor is not followed"}});
    }
    // Where a pointer points is not part of any layout, so the new position need not be known.
    Tensor tensor = *owner.get<Tensor>();
    tensor.iterator.position = term.get<Iterator>() != nullptr ? term.get<Iterator>()->position : Integer::unknown();
    return Term(std::move(tensor));
}

std::vector<Term> CuteLibrary::templateArgumentsOf(const Term& term, std::string_view name) const {
    if (const Integer* number = term.integer()) {
        return isAmong(name, "Int C") && number->isStatic() ? std::vector<Term>{asDynamic(term)} : std::vector<Term>();
    }
    if (const auto* tensor = term.get<Tensor>(); tensor != nullptr && name == "Tensor") {
        return {tensor->iterator, Term(tensor->layout).with(term.details())};
    }
    if (const auto* layout = term.get<ComposedLayout>(); layout != nullptr && name == "Layout" && !layout->swizzling) {
        return {Term(layout->layout.shape()).with(term.details()), Term(layout->layout.stride()).with(term.details())};
    }
    if (const auto* swizzle = term.get<Swizzle>(); swizzle != nullptr && name == "Swizzle") {
        return {Integer::dynamic(swizzle->bits()), Integer::dynamic(swizzle->base()),
                Integer::dynamic(swizzle->shift())};
    }
    return term.get<IntTuple>() != nullptr && isAmong(name, "Shape Stride Step Coord Tile tuple") ? itemsOf(term)
                                                                                                  : std::vector<Term>();
}

std::string CuteLibrary::cppSpellingOf(const Term& term) const {
    return templateArgumentFor(term);
}

void CuteLibrary::start(Interpreter& interpreter) {
    constexpr std::string_view extendedShapes = "CUTE_SM90_EXTENDED_MMA_SHAPES_ENABLED";
    UserDefinitions& definitions = interpreter.definitions();
    m_context.architecture = interpreter.program().architecture;
    m_context.noteUnknown = [&interpreter](const Failure& failure) { interpreter.warnings().addUnknown(failure); };
    m_context.hasExtendedShapes = definitions.definitionFor(extendedShapes) != nullptr ||
                                  interpreter.program().macroNames.contains(extendedShapes);
    definitions.markUsed(extendedShapes);
    if (const std::optional<Term> bits = definitions.supplied(elementBitsName); bits && bits->integer() != nullptr) {
        m_context.elementBits = static_cast<int>(std::clamp<std::int64_t>(bits->integer()->number(), 0, 128));
    }
}

void CuteLibrary::observe(const Statement& statement, Environment env, Interpreter& interpreter) {
    m_modules.observe(statement, interpreter.program());
    m_traits.observe(statement, *env.scope);
    m_copies.observe(interpreter, statement, env);
    if (const Node* const launch = env.scope->isListed ? launchIn(statement.value) : nullptr) {
        runLaunch(interpreter, *launch, env);
    }
}

std::optional<Term> CuteLibrary::specialForm(const Node& node, Environment env, Interpreter& interpreter) {
    if (node.kind == NodeKind::Index && pathOf(node.children.front()).ends_with("cute.compile")) {
        return interpreter.evaluate(node.children.front(), env); // Its options change no layout.
    }
    if (node.kind == NodeKind::Index) {
        const std::optional<Term> tensor = suppliedTensor(interpreter, node, env);
        return tensor ? tensor : dslStorageType(interpreter, node, env);
    }
    if (std::optional<Term> map = encodedTensorMap(interpreter, node, env)) {
        return map;
    }
    const bool isReference =
        node.kind == NodeKind::Name || node.kind == NodeKind::Member || node.kind == NodeKind::Call;
    return isReference ? m_traits.expandedOperation(interpreter, node, env)
                       : valueOfNotation(interpreter, node, env, m_context);
}

std::optional<Term> CuteLibrary::intercept(CallSite& site, std::span<const Node> arguments, Environment env,
                                           Interpreter& interpreter) {
    const std::size_t count = std::min(arguments.size(), site.arguments.size());
    if (site.name == "__shfl_sync" && count >= 3) {
        return shuffled(interpreter, arguments[1], site, env);
    }
    for (std::size_t i = 0; i < count; ++i) {
        warnIfUnmarked(interpreter, arguments[i], site[i]);
    }
    m_traits.replaceOperation(interpreter, site);
    return sizeOfStorage(interpreter, site, arguments, env);
}

std::optional<Term> CuteLibrary::predefined(CallSite& site, Environment env, Interpreter& interpreter) {
    if (site.name == "compile" && site.arguments.size() > 0 && site[0].failure() == nullptr) {
        return compiledCall(interpreter, site, env);
    }
    if (site.name == "retrieve_tmem_ptr" && site.arguments.size() > 0) {
        return tmemPointer(site);
    }
    if (site.name == "get_smem_capacity_in_bytes" && site.isCalled && site.arguments.size() == 0) {
        // The DSL asks the GPU that it compiles for.
        const auto target = predefinedMacro("__CUDA_ARCH__", interpreter.program().architecture);
        site.arguments.add(Term::ofText("sm_" + std::to_string(target ? target->value / 10 : 0)), site.span);
    }
    if (std::optional<Term> result = tupleAlgorithm(interpreter, site, env)) {
        return result;
    }
    if (std::optional<Term> architecture = dslArchitecture(interpreter, site)) {
        return architecture;
    }
    if (std::optional<Term> parts = epilogueHelper(interpreter, site)) {
        return parts;
    }
    if (std::optional<Term> tensor = hostTensorCall(site)) {
        return tensor;
    }
    const std::optional<Term> type = alignedStruct(interpreter, site);
    return type ? type : cudaBuiltin(interpreter, site, env);
}

Term CuteLibrary::received(const Term& argument, const Parameter& parameter, const Statement& function,
                           const ArgumentList& arguments, Interpreter& interpreter) {
    return asReceived(interpreter, argument, parameter, function, arguments);
}

std::optional<Term> CuteLibrary::valueOfStruct(Scope& type, Interpreter& interpreter) {
    return type.description.starts_with("MMA_Traits<") ? std::optional(m_traits.asAtom(interpreter, type, false, {}))
                                                       : std::nullopt;
}

} // namespace warplens
