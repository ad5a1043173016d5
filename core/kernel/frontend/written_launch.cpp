#include "core/kernel/frontend/written_launch.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/kernel/trace/arguments.hpp"
#include "core/lang/syntax/cpp_lookahead.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens::frontend {
namespace {

constexpr std::size_t maxOrigins = 16;

/// The x, y and z of a number or a `dim3`, without any trailing 1s.
std::vector<std::int64_t> sidesOf(const Term& term) {
    std::vector<std::int64_t> sides;
    for (const std::string_view name : {"x", "y", "z"}) {
        const Binding* const member = term.scope() != nullptr ? term.scope()->member(name) : nullptr;
        const Integer* const side = (member != nullptr && member->term ? *member->term : term).integer();
        if (side == nullptr || !side->isKnown() || side->number() < 1) {
            return {};
        }
        sides.push_back(member != nullptr || sides.empty() ? side->number() : 1);
    }
    while (sides.size() > 1 && sides.back() == 1) {
        sides.pop_back();
    }
    return sides;
}

/// The value that a node only converts, or the vector whose pointer it takes. Null for any other node.
const Node* convertedBy(const Node& node) {
    if (node.kind == NodeKind::Group || node.kind == NodeKind::Cast) {
        return &node.children.back();
    }
    if (node.kind != NodeKind::Call) {
        return nullptr;
    }
    const Node& callee = node.children.front();
    if (node.children.size() == 1 && callee.kind == NodeKind::Member && isAmong(callee.text, "data get")) {
        return &callee.children.front();
    }
    const bool converts = callee.text.ends_with("_cast") || isAmong(callee.text, typeWords);
    return node.children.size() == 2 && converts ? &node.children.back() : nullptr;
}

const Node& withoutConversions(const Node& node) {
    const Node* inner = &node;
    while (const Node* next = convertedBy(*inner)) {
        inner = next;
    }
    return *inner;
}

/// Appends the integers that are not part of a CuTe tuple's type. Returns false if one of them is not known.
bool addRunTimeIntegers(const IntTuple& tuple, std::vector<std::string>& numbers) {
    const std::vector<Integer> leaves = tuple.leaves();
    for (const Integer& leaf : leaves) {
        if (!leaf.isStatic()) {
            numbers.push_back(std::to_string(leaf.number()));
        }
    }
    return std::ranges::all_of(leaves, &Integer::isKnown);
}

WrittenArgument argumentWith(const Term& value) {
    WrittenArgument argument;
    std::vector<std::string> numbers;
    bool isKnown = false;
    if (const double* real = value.real()) {
        numbers = {value.numberType() == NumberType::Float ? fmt::format("{}", static_cast<float>(*real))
                                                           : fmt::format("{}", *real)};
        isKnown = true;
    } else if (const auto* tuple = value.get<IntTuple>()) {
        isKnown = addRunTimeIntegers(*tuple, numbers);
    } else if (value.get<ComposedLayout>() != nullptr || value.get<Tensor>() != nullptr) {
        const Layout& layout = asComposed(*value.value()).layout;
        isKnown = addRunTimeIntegers(layout.shape(), numbers) && addRunTimeIntegers(layout.stride(), numbers);
        argument.elements = isKnown && value.get<Tensor>() != nullptr ? cosize(layout).number() : 0;
    }
    if (isKnown) {
        argument.numbers = std::move(numbers);
    }
    return argument;
}

class LaunchReader {
public:
    LaunchReader(const Call& launch, const Functions& functions, const TranslationUnit& unit, const HostCode& host)
        : m_launch(launch), m_functions(functions), m_unit(unit), m_host(host),
          m_arguments(expressionsIn(launch.arguments)) {
        for (const Statement* main : host.named("main")) {
            if (const std::vector<Parameter>& parameters = main->signature->parameters; !parameters.empty()) {
                m_pinned.push_back({parameters.front().name, parameters.front().span, 1});
            }
        }
    }

    void giveArguments(std::vector<std::string> arguments, const Declaration& kernel) {
        std::vector<ptx::SourceName> parameters;
        for (const ParameterTokens& parameter : parametersIn(kernel)) {
            parameters.push_back({parameter.name != nullptr ? std::string(parameter.name->text) : ""});
        }
        std::erase_if(arguments, [&](const std::string& argument) {
            const std::string name(trace::argumentName(argument).value_or(""));
            const std::optional<std::int64_t> value = parseNumber(argument.substr(argument.find('=') + 1));
            return value && !name.empty() && std::ranges::count(parameters, name, &ptx::SourceName::name) == 0 &&
                   giveHostVariable(name, *value);
        });
        const trace::SortedArguments sorted = trace::sortedArguments(arguments, parameters, {});
        for (std::size_t i = 0; i < std::min(parameters.size(), m_arguments.size()); ++i) {
            if (const std::optional<std::int64_t> value = parseNumber(sorted.ofParameters[i])) {
                give(m_arguments[i], m_launch.position, *value);
            }
        }
    }

    /// The block is a number, or a `dim3` of numbers, which may have been declared earlier.
    void giveBlock(const trace::Dim3& block) {
        const std::vector<Node> configuration = expressionsIn(m_launch.configuration);
        if (configuration.size() < 2) {
            return;
        }
        const std::vector<Local> origins = originsOf(configuration[1], m_launch.position);
        const Node& made =
            !origins.empty() && origins.back().value != nullptr ? *origins.back().value : configuration[1];
        if (made.kind != NodeKind::Call || made.children.front().text != "dim3") {
            give(configuration[1], m_launch.position, block.sides[0]);
            return;
        }
        for (std::size_t axis = 0; axis < std::min<std::size_t>(3, made.children.size() - 1); ++axis) {
            give(made.children[axis + 1], made.children[axis + 1].span.begin, block.sides[axis]);
        }
    }

    [[nodiscard]] WrittenLaunch read(const Catalogue& catalogue) const {
        HostCode host(m_unit, catalogue, m_pinned);
        const auto [file, line] =
            m_unit.fileAndLineOf(m_unit.tokensIn({m_launch.position, m_launch.position + 1}).front());
        WrittenLaunch written{file > 0 ? m_unit.files()[file].name : "", line, host.mayReach(m_launch.position),
                              configurationOf(m_launch, host),           {},   m_hostNames};
        std::vector<Span> roots;
        for (const Node& node : m_arguments) {
            WrittenArgument argument = argumentWith(host.valueOf(node, m_launch.position));
            argument.isNull = isAmong(withoutConversions(node).text, "NULL nullptr");
            const std::vector<Local> origins = originsOf(node, m_launch.position);
            for (const Local& origin : m_areCallersStale ? std::span<const Local>() : origins) {
                readAllocation(argument, origin, host);
            }
            const Span root = origins.empty() ? node.span : origins.back().span;
            if (const auto same = std::ranges::find(roots, root); same != roots.end()) {
                argument.sameAs = same - roots.begin();
            }
            roots.push_back(root);
            written.arguments.push_back(std::move(argument));
        }
        return written;
    }

private:
    /// What the first caller passes to the parameter `local` of the function around `position`.
    [[nodiscard]] std::optional<Node> passedTo(const Local& local, std::size_t position) const {
        const Declaration* const function = m_functions.around(position);
        const std::optional<Call> call = function != nullptr ? m_functions.firstCallOf(*function) : std::nullopt;
        if (!call) {
            return std::nullopt;
        }
        const std::vector<Node> arguments = expressionsIn(call->arguments);
        const std::vector<ParameterTokens> parameters = parametersIn(*function);
        for (std::size_t i = 0; i < std::min(arguments.size(), parameters.size()); ++i) {
            if (parameters[i].name != nullptr && parameters[i].name->span == local.span) {
                return arguments[i];
            }
        }
        return std::nullopt;
    }

    /// The variables and parameters that a value was copied through on its way to `node`, from the last to the first.
    [[nodiscard]] std::vector<Local> originsOf(const Node& node, std::size_t position) const {
        std::vector<Local> origins;
        for (std::optional<Node> next = node; next && origins.size() < maxOrigins;) {
            const Node& name = withoutConversions(*next);
            const std::vector<Local> locals = m_host.localsAround(position);
            const Local* const local =
                name.kind == NodeKind::Name && !name.isAddress ? lookUp(locals, name.text, position) : nullptr;
            if (local == nullptr || local->kind != Local::Kind::Variable) {
                break;
            }
            origins.push_back(*local);
            const bool isCopy = local->value != nullptr &&
                                (local->lastChange == 0 || hasAny(m_unit.tokensIn(local->type), "device_vector"));
            next = local->statement == nullptr ? passedTo(*local, position) : std::nullopt;
            if (isCopy) {
                next = *local->value;
            }
            position = next ? next->span.begin : position;
        }
        return origins;
    }

    void give(const Node& node, std::size_t position, std::int64_t value) {
        const std::vector<Local> origins = originsOf(node, position);
        for (const Local& origin : origins) {
            m_pinned.push_back({origin.name, origin.span, value});
        }
        // A caller that passes a product has sized its allocations by the factors.
        m_areCallersStale = m_areCallersStale || (!origins.empty() && origins.back().statement == nullptr);
    }

    /// Looks for the variable around the launch, and then around the calls that lead there.
    bool giveHostVariable(const std::string& name, std::int64_t value) {
        std::optional<Call> call = m_launch;
        for (std::size_t depth = 0; call && depth < maxOrigins; ++depth) {
            const std::vector<Local> locals = m_host.localsAround(call->position);
            const Local* const local = lookUp(locals, name, call->position);
            if (local != nullptr && local->kind == Local::Kind::Variable &&
                !hasAny(m_unit.tokensIn(local->type), "__constant__ __device__ __managed__")) {
                give({NodeKind::Name, local->span, name}, call->position, value);
                m_hostNames.push_back(name);
                return true;
            }
            const Declaration* const function = m_functions.around(call->position);
            call = function != nullptr ? m_functions.firstCallOf(*function) : std::nullopt;
        }
        return false;
    }

    void readAllocation(WrittenArgument& argument, const Local& pointer, HostCode& host) const {
        const Node* const value = pointer.value;
        if (value != nullptr && value->kind == NodeKind::Call && value->children.size() > 1 &&
            value->children.front().text.ends_with("vector")) {
            argument.elements = host.sizeOf(value->children[1], pointer.span.begin).value_or(0);
        }
        const TokenSpan tokens = m_unit.tokensIn(pointer.visibleIn);
        for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
            const bool allocates =
                isAny(tokens[at], "cudaMalloc cudaMallocManaged cudaMallocAsync cudaMallocHost cudaHostAlloc");
            const bool fills = isAny(tokens[at], "cudaMemset cudaMemsetAsync");
            if ((!allocates && !fills) || !tokens[at + 1].is("(") || closing(tokens, at + 1) <= at + 2) {
                continue;
            }
            const TokenSpan inside = tokens.subspan(at + 2, closing(tokens, at + 1) - at - 2);
            const std::vector<Node> given = expressionsIn(inside);
            if (given.size() < 2 || withoutConversions(given[0]).text != pointer.name ||
                withoutConversions(given[0]).kind != NodeKind::Name) {
                continue;
            }
            if (allocates && argument.bytes == 0) {
                argument.bytes = host.sizeOf(given[1], tokens[at].span.begin).value_or(0);
            }
            argument.isZeroed =
                argument.isZeroed || (fills && given[1].kind == NodeKind::Number && given[1].number.number() == 0);
        }
    }

    const Call& m_launch;
    const Functions& m_functions;
    const TranslationUnit& m_unit;
    const HostCode& m_host;
    std::vector<Node> m_arguments;
    std::vector<PinnedValue> m_pinned;
    std::vector<std::string> m_hostNames;
    bool m_areCallersStale = false;
};

} // namespace

std::vector<std::vector<std::int64_t>> configurationOf(const Call& launch, HostCode& host) {
    std::vector<std::vector<std::int64_t>> sides;
    for (const Node& argument : expressionsIn(launch.configuration)) {
        sides.push_back(sidesOf(host.valueOf(argument, launch.position)));
    }
    return sides;
}

WrittenLaunch writtenLaunchOf(const KernelLaunch& launch, const LaunchText& given, const Functions& functions,
                              const TranslationUnit& unit, const HostCode& host, const Catalogue& catalogue) {
    LaunchReader reader(launch.call, functions, unit, host);
    if (const Declaration* kernel = functions.kernelNamed(launch.kernel)) {
        reader.giveArguments(given.arguments, *kernel);
    }
    if (!given.block.empty()) {
        reader.giveBlock(trace::parseDim3(given.block));
    }
    return reader.read(catalogue);
}

} // namespace warplens::frontend
