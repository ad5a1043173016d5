#include "core/kernel/replay/filled_index.hpp"

#include "core/base/words.hpp"
#include "core/kernel/frontend/source_file.hpp"
#include "core/lang/syntax/arithmetic.hpp"
#include "core/lang/syntax/cpp_parser.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

class IndexFiller {
public:
    explicit IndexFiller(const NameValues& valueOf) : m_valueOf(valueOf) {}

    /// Throws InputError if the node has no value.
    Integer evaluate(const Node& node) {
        const std::vector<Node>& parts = node.children;
        if (node.isAddress) {
            throw InputError("an address is no index");
        }
        switch (node.kind) {
        case NodeKind::Number:
            return node.number;
        case NodeKind::Name:
        case NodeKind::Member:
            return lookUp(node);
        case NodeKind::Group:
        case NodeKind::Cast:
            return evaluate(parts.back());
        case NodeKind::Unary:
            return calculate(node.op, evaluate(parts.front()));
        case NodeKind::Binary:
            return calculate(node.op, evaluate(parts.front()), evaluate(parts.back()));
        case NodeKind::Conditional: {
            const std::array values{evaluate(parts[0]), evaluate(parts[1]), evaluate(parts[2])};
            return values[values[0].value() != 0 ? 1 : 2];
        }
        case NodeKind::Call:
            return call(node);
        default:
            throw InputError("this is not arithmetic");
        }
    }

    void addFactors(std::vector<std::int64_t>& factors, const Node& node, bool isInProduct) {
        const bool isSum = node.kind == NodeKind::Binary && node.op == Operator::Add && !isInProduct;
        const bool isProduct = node.kind == NodeKind::Binary && node.op == Operator::Multiply;
        if (isSum || isProduct || (node.kind == NodeKind::Group && !isInProduct)) {
            std::ranges::for_each(node.children, [&](const Node& part) { addFactors(factors, part, isProduct); });
        } else if (isInProduct) {
            factors.push_back(evaluate(node).value());
        }
    }

    /// Writes `expression`, which has been evaluated, with its names replaced.
    void write(FilledIndex& filled, std::string_view expression) const {
        std::size_t done = 0;
        for (const auto& [begin, use] : m_uses) {
            filled.text.append(expression.substr(done, begin - done));
            filled.text += use.value < 0 ? fmt::format("({})", use.value) : std::to_string(use.value);
            filled.names.push_back(use.name);
            done = use.end;
        }
        filled.text.append(expression.substr(done));
    }

private:
    struct Use {
        std::size_t end = 0;
        std::string name;
        std::int64_t value = 0;
    };

    Integer lookUp(const Node& node) {
        const std::string name = pathOf(node);
        const std::optional<std::int64_t> value = name.empty() || node.hasAngles ? std::nullopt : m_valueOf(name);
        if (!value) {
            throw InputError("a name has no value");
        }
        m_uses[node.span.begin] = {node.span.end, name, *value};
        return Integer::dynamic(*value);
    }

    Integer call(const Node& node) {
        const std::vector<Node>& parts = node.children;
        const std::string path = pathOf(parts.front());
        const std::string_view name = unqualified(path);
        if (parts.size() == 2 && isAmong(name, "static_cast int unsigned uint size_t int64_t uint32_t uint64_t")) {
            return evaluate(parts[1]);
        }
        if (parts.size() == 3 && isAmong(name, "min max")) {
            return (name == "min" ? minimum : maximum)(evaluate(parts[1]), evaluate(parts[2]));
        }
        throw InputError("a call has no value");
    }

    const NameValues& m_valueOf;
    std::map<std::size_t, Use> m_uses; ///< By where they begin.
};

} // namespace

std::optional<FilledIndex> filledIn(std::string_view expression, const NameValues& valueOf) {
    try {
        const frontend::LexedFile file(expression);
        if (frontend::hasAny(file.tokens(), "++ --")) {
            return std::nullopt;
        }
        const Node tree = parseCppExpression(file.tokens());
        IndexFiller filler(valueOf);
        FilledIndex filled{.value = filler.evaluate(tree).value()};
        filler.addFactors(filled.factors, tree, false);
        filler.write(filled, expression);
        return filled;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

} // namespace warplens::trace
