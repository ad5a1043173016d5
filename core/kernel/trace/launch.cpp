#include "core/kernel/trace/launch.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/trace/arguments.hpp"
#include "core/kernel/trace/captured_launch.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace warplens::trace {
namespace {

constexpr std::int64_t maxBlocks = (std::int64_t{1} << 32) - 1;
constexpr std::int64_t reservedBytes = 1024;
constexpr std::int64_t maxClusterBlocks = 16;
constexpr std::size_t maxArrays = 250;

/// A program may pass any numbers, whose product need not fit in 64 bits.
void requireCountable(const Dim3& size, std::string_view what) {
    std::int64_t count = 1;
    for (const std::int64_t side : size.sides) {
        if (side < 1 || __builtin_mul_overflow(count, side, &count)) {
            throw InputError(fmt::format("a {} of {} cannot be launched", what, fmt::join(size.sides, "×")));
        }
    }
}

void requireWithinLimits(const Launch& launch, const ptx::Function& kernel) {
    requireCountable(launch.grid, "grid");
    requireCountable(launch.block, "block");
    requireCountable(launch.cluster.value_or(Dim3()), "cluster");
    if (launch.block.count() > nvidia.maxThreadsPerBlock || launch.block.sides[2] > 64) {
        throw InputError(fmt::format("a block of {} threads cannot be launched", launch.block.count()),
                         "a block has at most 1024 threads, and at most 64 along z");
    }
    if (kernel.requiredBlock && launch.block.sides != *kernel.requiredBlock) {
        throw InputError("the kernel cannot be launched with this block",
                         fmt::format("its .reqntid asks for {}", fmt::join(*kernel.requiredBlock, ",")));
    }
    if (kernel.maxThreads && launch.block.count() > *kernel.maxThreads) {
        throw InputError(fmt::format("a block of {} threads cannot be launched", launch.block.count()),
                         fmt::format("the kernel's __launch_bounds__ allow {} threads at most", *kernel.maxThreads));
    }
    if (launch.wording.syclRank == 0 && std::max(launch.grid.sides[1], launch.grid.sides[2]) > 65535) {
        throw InputError("this grid cannot be launched", "a grid has at most 65535 blocks along y and along z");
    }
    if (launch.grid.count() > maxBlocks) {
        throw InputError(fmt::format("{} blocks are past the limit of {}", launch.grid.count(), maxBlocks),
                         "trace a smaller problem: a few blocks show the same pattern");
    }
    if (const auto& listed = launch.blocks.listed.ranges();
        !listed.empty() && listed.back().end > launch.grid.count()) {
        throw InputError(
            fmt::format("there is no {} {}", launch.wording.block(), listed.back().end - 1),
            fmt::format("they are numbered from 0 to {}, with x running fastest", launch.grid.count() - 1));
    }
    if (const std::int64_t most = hardwareOf(launch.architecture).maxSharedBytes;
        launch.sharedBytes < 0 || launch.sharedBytes > most) {
        throw InputError(fmt::format("a block has from 0 to {} bytes of shared memory on sm_{}, not {}", most,
                                     toString(launch.architecture), launch.sharedBytes));
    }
}

/// The variables that the kernel, or anything that it calls or points at, names.
std::set<std::uint32_t> variablesReached(const ptx::Module& module, std::size_t kernel) {
    std::set<std::uint32_t> variables;
    std::set<std::uint32_t> functions;
    std::vector<ptx::Term> waiting{{.kind = ptx::Term::Kind::Function, .index = static_cast<std::uint32_t>(kernel)}};
    while (!waiting.empty()) {
        const ptx::Term term = waiting.back();
        waiting.pop_back();
        if (term.kind == ptx::Term::Kind::Variable && variables.insert(term.index).second) {
            std::ranges::transform(module.variables[term.index].pointers, std::back_inserter(waiting),
                                   &ptx::Variable::Pointer::target);
        }
        if (term.kind == ptx::Term::Kind::Function && functions.insert(term.index).second) {
            for (const ptx::Instruction& instruction : module.functions[term.index].instructions) {
                for (const ptx::Argument& argument : instruction.arguments) {
                    waiting.insert(waiting.end(), argument.terms.begin(), argument.terms.end());
                }
            }
        }
    }
    return variables;
}

std::int64_t knownElementsOf(const ptx::SourceType& type) {
    std::int64_t count = 1;
    for (const std::int64_t length : type.shape) {
        count = std::min(count * std::clamp<std::int64_t>(length, 1, maxEagerBytes + 1), maxEagerBytes + 1);
    }
    return count;
}

/// A variable that the source does not describe is shown in units of its alignment.
Array arrayOf(const ptx::Variable& variable, std::int64_t bytes, const ptx::DebugInfo& info) {
    const std::string full = ptx::demangled(variable.name);
    Array array{
        .name = ptx::ownNameOf(variable.name), .space = variable.space, .bytes = bytes, .symbol = variable.name};
    array.isInternal = variable.space == Space::Shared
                           ? array.name.starts_with("__warplens")
                           : holds(full, "$") || full.starts_with("__") || full.starts_with("vtable");
    const auto described = std::ranges::find_if(info.variables, [&](const ptx::SourceName& source) {
        return source.name == array.name && source.type.elementBytes > 0 &&
               (variable.bytes == 0 || knownElementsOf(source.type) * source.type.elementBytes == bytes);
    });
    if (described != info.variables.end()) {
        array.type = described->type;
    } else {
        const std::int64_t unit = std::min<std::int64_t>(variable.alignment, 4);
        array.type = {fmt::format("{}-byte word", unit), {0}, unit};
    }
    std::vector<std::int64_t>& shape = array.type.shape;
    std::ranges::replace(shape, 0, 1);
    if (!shape.empty()) {
        shape.front() = 1;
        shape.front() = bytes / (knownElementsOf(array.type) * array.type.elementBytes);
    }
    return array;
}

/// A variable keeps what an earlier launch left in it.
void initialise(Array& array, const ptx::Variable& variable, std::span<const Array> earlier) {
    const auto before = std::ranges::find_if(
        earlier, [&](const Array& other) { return !other.isInternal && other.symbol == array.symbol; });
    if (before != earlier.end() && variable.pointers.empty() && before->bytes == array.bytes) {
        array.contents = before->contents;
        array.knownBytes = before->knownBytes;
        return;
    }
    array.contents = Contents(array.bytes, std::vector<std::uint8_t>());
    array.contents.write(0, variable.contents);
}

/// Adds the kernel's variables. All `extern __shared__` arrays are the same array, which lies after the static ones.
void addVariables(Setup& setup, const ptx::Module& module, const ptx::DebugInfo& info, std::span<const Array> earlier) {
    const std::set<std::uint32_t> reached = variablesReached(module, setup.kernel);
    setup.arrayOfVariable.resize(module.variables.size());
    std::optional<std::size_t> dynamic;
    std::int64_t dynamicAlignment = 16;
    std::int64_t globalBytes = 0;
    const auto placeInShared = [&](Array& array, std::int64_t alignment) {
        array.sharedOffset = (setup.sharedBytes + alignment - 1) / alignment * alignment;
        setup.sharedBytes = array.sharedOffset + array.bytes;
    };
    for (const std::uint32_t index : reached) {
        const ptx::Variable& variable = module.variables[index];
        const bool isDynamic = variable.space == Space::Shared && variable.bytes == 0;
        globalBytes += std::min(variable.bytes, maxEagerBytes + 1);
        if (globalBytes > maxEagerBytes) {
            throw InputError(fmt::format("the kernel's variables are past the limit of {} MiB", maxEagerBytes >> 20));
        }
        // A captured variable is there already, in the slot that gives it its address.
        if (const auto given = std::ranges::find(setup.arrays, variable.name, &Array::symbol);
            given != setup.arrays.end() && given->bytes == variable.bytes) {
            setup.arrayOfVariable[index] = given - setup.arrays.begin();
            const Contents contents = given->contents;
            *given = arrayOf(variable, variable.bytes, info);
            given->contents = contents;
            continue;
        }
        setup.arrayOfVariable[index] = isDynamic && dynamic ? *dynamic : setup.arrays.size();
        if (!isDynamic || !dynamic) {
            setup.arrays.push_back(arrayOf(variable, isDynamic ? setup.launch.sharedBytes : variable.bytes, info));
        }
        if (variable.space != Space::Shared) {
            initialise(setup.arrays.back(), variable, earlier);
        }
        if (isDynamic) {
            dynamic = setup.arrayOfVariable[index];
            dynamicAlignment = std::max(dynamicAlignment, variable.alignment);
        } else if (variable.space == Space::Shared) {
            placeInShared(setup.arrays.back(), variable.alignment);
        }
    }
    if (setup.sharedBytes > nvidia.maxStaticSharedBytes && setup.launch.wording.syclRank == 0) {
        setup.notes.push_back(
            fmt::format("The static shared arrays take {} bytes, but ptxas allows only {}, unless the architecture is "
                        "a specific one such as 90a. For any other, the rest must be dynamic shared memory.",
                        setup.sharedBytes, nvidia.maxStaticSharedBytes));
    }
    if (dynamic) {
        placeInShared(setup.arrays[*dynamic], dynamicAlignment);
    }
}

void finish(Setup& setup, const ptx::Module& module) {
    const Dim3 required{module.functions[setup.kernel].clusterSides};
    setup.cluster = setup.launch.cluster.value_or(required);
    if (required.count() > 1 && setup.cluster != required) {
        throw InputError("the launch asks for other clusters than the kernel's __cluster_dims__");
    }
    if (setup.cluster.count() > maxClusterBlocks ||
        setup.gridOfClusters().count() * setup.cluster.count() != setup.launch.grid.count()) {
        throw InputError(
            fmt::format("this grid cannot be launched in the kernel's clusters of {}×{}×{} blocks",
                        setup.cluster.sides[0], setup.cluster.sides[1], setup.cluster.sides[2]),
            fmt::format("a cluster has at most {} blocks, and the grid must be a multiple of it along each axis",
                        maxClusterBlocks));
    }
    if (setup.arrays.size() > maxArrays) {
        throw InputError(fmt::format("{} arrays are past the limit of {}", setup.arrays.size(), maxArrays));
    }
    if (const std::int64_t most = hardwareOf(setup.launch.architecture).maxSharedBytes; setup.sharedBytes > most) {
        throw InputError(fmt::format("{} bytes of shared memory are more than a block has, which is {} on sm_{}",
                                     setup.sharedBytes, most, toString(setup.launch.architecture)));
    }
    if (std::ranges::any_of(module.functions, [](const ptx::Function& function) {
            return std::ranges::count(function.names, "%envreg2") > 0;
        })) {
        constexpr std::int64_t bytes = 16;
        setup.arrays.push_back({.name = "workspace",
                                .type = {"char", {bytes}, 1},
                                .bytes = bytes,
                                .contents = Contents(bytes, std::vector<std::uint8_t>()),
                                .symbol = std::string(gridWorkspace),
                                .isInternal = true});
    }
    // The last array is what the driver sets aside, where cooperative groups keep theirs.
    setup.arrays.push_back({.name = "reserved",
                            .space = Space::Shared,
                            .type = {"char", {reservedBytes}, 1},
                            .bytes = reservedBytes,
                            .symbol = "%reserved",
                            .isInternal = true,
                            .sharedOffset = (setup.sharedBytes + 15) / 16 * 16});
    setup.sharedBytes = setup.arrays.back().sharedOffset + reservedBytes;
}

} // namespace

std::vector<std::uint8_t> Parameter::withAddresses(std::span<const Array> arrays) const {
    std::vector<std::uint8_t> all = bytes;
    for (const auto& [offset, array] : pointers) {
        putNumber(all, offset, {.bits = 64}, addresses::of(array, arrays[array]));
    }
    return all;
}

Dim3 Setup::gridOfClusters() const {
    Dim3 clusters;
    std::ranges::transform(launch.grid.sides, cluster.sides, clusters.sides.begin(), std::divides());
    return clusters;
}

std::uint32_t Setup::clusterOf(std::uint32_t block) const {
    const std::array place = launch.grid.placeOf(block);
    const Dim3 clusters = gridOfClusters();
    std::int64_t number = 0;
    for (std::size_t axis = place.size(); axis-- > 0;) {
        number = number * clusters.sides[axis] + place[axis] / cluster.sides[axis];
    }
    return static_cast<std::uint32_t>(number);
}

std::uint32_t Setup::blockOf(std::uint32_t clusterNumber, std::int64_t rank) const {
    const std::array outer = gridOfClusters().placeOf(clusterNumber);
    const std::array inner = cluster.placeOf(rank);
    std::int64_t number = 0;
    for (std::size_t axis = outer.size(); axis-- > 0;) {
        number = number * launch.grid.sides[axis] + outer[axis] * cluster.sides[axis] + inner[axis];
    }
    return static_cast<std::uint32_t>(number);
}

Dim3 parseDim3(std::string_view text) {
    constexpr std::int64_t maxSide = (std::int64_t{1} << 31) - 1;
    constexpr std::int64_t maxProduct = std::int64_t{1} << 60;
    const std::vector<std::string_view> words = split(text, ",xX() ");
    Dim3 size;
    for (std::size_t i = 0; i < std::max<std::size_t>(1, words.size()); ++i) {
        const std::int64_t side = i < std::min(words.size(), size.sides.size()) ? parseNumber(words[i]).value_or(0) : 0;
        if (side < 1 || side > maxSide || side > maxProduct / size.count()) {
            throw InputError(fmt::format("'{}' is not the size of a grid or a block", shortened(text, 40)),
                             fmt::format("write up to three numbers from 1 to {}, such as 4,4,1", maxSide));
        }
        size.sides[i] = side;
    }
    return size;
}

std::vector<ptx::SourceName> parametersOf(const ptx::Function& kernel, const ptx::DebugInfo& info) {
    const auto found = info.parameters.find(kernel.name);
    std::vector<ptx::SourceName> parameters =
        found != info.parameters.end() ? found->second : std::vector<ptx::SourceName>();
    parameters.resize(parameters.size() == kernel.parameters.size() ? parameters.size() : 0);
    parameters.resize(kernel.parameters.size());
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        parameters[i].name = parameters[i].name.empty() ? fmt::format("arg{}", i) : parameters[i].name;
    }
    return parameters;
}

std::vector<Array> variablesOf(const ptx::Module& module, std::size_t kernel, const ptx::DebugInfo& info) {
    std::vector<Array> arrays;
    for (const std::uint32_t index : variablesReached(module, kernel)) {
        arrays.push_back(arrayOf(module.variables[index], module.variables[index].bytes, info));
    }
    return arrays;
}

std::size_t kernelNamed(const ptx::Module& module, std::string_view symbol) {
    const auto function = std::ranges::find(module.functions, symbol, &ptx::Function::name);
    if (function == module.functions.end() || !function->isKernel || !function->hasBody) {
        throw InputError(fmt::format("{} is not a kernel", ptx::demangled(std::string(symbol))),
                         "a kernel is a __global__ function");
    }
    return function - module.functions.begin();
}

Setup setUp(const ptx::Module& module, std::size_t kernel, const ptx::DebugInfo& info, const Launch& launch,
            std::span<const Array> earlier) {
    requireWithinLimits(launch, module.functions[kernel]);
    Setup setup{launch, kernel};
    const std::vector<ptx::SourceName> parameters = parametersOf(module.functions[kernel], info);
    const SortedArguments sorted = sortedArguments(launch.arguments, parameters, variablesOf(module, kernel, info));
    bindArguments(setup, module.functions[kernel], parameters, sorted, earlier);
    addVariables(setup, module, info, earlier);
    fillVariables(setup, sorted);
    for (const Array& array : setup.arrays) {
        if (array.space == Space::Constant && !array.isInternal && !sorted.ofVariables.contains(array.name) &&
            std::ranges::count(array.contents.bytes(), 0) == array.bytes) {
            setup.notes.push_back(fmt::format(
                "The constant {0} is all zeros, since host code is not run. An argument such as {0}=1,2,1 fills it.",
                array.name));
        }
    }
    for (Array& array : setup.arrays) {
        if (array.symbol.empty() && std::ranges::count(launch.discarded, array.name) > 0) {
            array.undefinedBits = Contents(array.bytes, std::vector<std::uint8_t>{0xFF});
        }
    }
    setup.locals = info.locals;
    setup.lines = module.lines;
    finish(setup, module);
    return setup;
}

Setup setUp(const ptx::Module& module, const ptx::DebugInfo& info, const CapturedLaunch& captured,
            const BlockChoice& blocks) {
    Setup setup{{.grid = captured.grid,
                 .block = captured.block,
                 .sharedBytes = captured.sharedBytes,
                 .blocks = blocks,
                 .cluster = captured.cluster},
                kernelNamed(module, captured.symbol)};
    const ptx::Function& kernel = module.functions[setup.kernel];
    requireWithinLimits(setup.launch, kernel);
    if (!std::ranges::equal(
            captured.parameters, kernel.parameters, {}, [](const auto& bytes) { return std::ssize(bytes); },
            &ptx::Slot::bytes)) {
        throw InputError("the captured parameters do not fit the kernel");
    }
    for (const std::vector<std::uint8_t>& bytes : captured.parameters) {
        setup.parameters.push_back({bytes});
    }
    setup.arrays = arraysOf(captured, parametersOf(kernel, info));
    addVariables(setup, module, info, {});
    setup.locals = info.locals;
    setup.lines = module.lines;
    finish(setup, module);
    return setup;
}

Setup carriedOver(const Setup& setup, const ptx::Module& module, std::size_t kernel, const ptx::DebugInfo& info) {
    Setup other{setup.launch, kernel, setup.parameters};
    std::ranges::copy_if(setup.arrays, std::back_inserter(other.arrays),
                         [](const Array& array) { return array.symbol.empty(); });
    other.lines = module.lines;
    addVariables(other, module, info, setup.arrays);
    finish(other, module);
    return other;
}

} // namespace warplens::trace
