// Atoms and tilings that are given by their layouts: in a printed block, or in a project's own traits.

#include "core/cute/algebra/recast.hpp"
#include "core/cute/atoms/instantiate.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/cute/layout/flat_layout.hpp"
#include "core/lang/library/printed_forms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

PerAxis<std::int64_t> shapeOf(const Value& value) {
    const auto& shape = value.as<IntTuple>();
    if (shape.rank() != 3) {
        throw InputError("Shape_MNK has three modes: M, N and K");
    }
    requireExtents(shape);
    static_cast<void>(size(shape).value());
    return {{size(shape[0]).value(), size(shape[1]).value(), size(shape[2]).value()}};
}

Layout threadIdsOf(const Value& value) {
    constexpr std::int64_t maxThreads = 1024;
    const FlatLayout ids(asLayout(value));
    if (ids.size() > maxThreads || ids.lowest() < 0 || ids.highest() >= maxThreads) {
        throw InputError(fmt::format("ThrID must name threads from 0 to {}", maxThreads - 1));
    }
    std::vector<std::int64_t> sorted = ids.offsets();
    std::ranges::sort(sorted);
    if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
        throw InputError(fmt::format("ThrID names thread {} twice", *twice));
    }
    return asLayout(value);
}

Layout threadValueLayoutOf(const Value& value, std::int64_t threads) {
    const Layout& layout = asLayout(value);
    if (layout.rank() != 2) {
        throw InputError(fmt::format("a TV layout has two modes, thread and value, but this has {}", layout.rank()));
    }
    const std::int64_t found = FlatLayout(layout).size() / FlatLayout(layout[1]).size();
    if (found != threads) {
        throw InputError(fmt::format("this layout has {} threads, but ThrID has {}", found, threads));
    }
    return layout;
}

/// Gives access to the lines of one printed block.
class Lines {
public:
    Lines(const Node& block, PrintedReader& reader) : m_block(block), m_reader(reader) {}

    [[nodiscard]] bool has(std::string_view key) const {
        return std::ranges::count(m_block.children, key, &Node::text) > 0;
    }

    /// Evaluates the line `key` and passes it through `read`, whose errors point at that line's value.
    template <class Read>
    [[nodiscard]] auto read(std::string_view key, const Read& reading) const {
        if (!has(key)) {
            throw lack(key);
        }
        const Node& value = std::ranges::find(m_block.children, key, &Node::text)->children.front();
        return at(value.span, [&] { return reading(m_reader.evaluate(value)); });
    }

    template <Held T>
    [[nodiscard]] T inner() const {
        return read("inner", [](const Value& value) { return value.as<T>(); });
    }

    [[nodiscard]] Layout threadValue(std::string_view key, const Layout& threadIds) const {
        return read(key, [&](const Value& value) { return threadValueLayoutOf(value, size(threadIds).value()); });
    }

    /// Returns the block's ThrID. If that line is missing, the threads are those of the first of `layouts` that is
    /// present.
    [[nodiscard]] Layout threadIds(std::initializer_list<std::string_view> layouts) const {
        const auto* const given = std::ranges::find_if(layouts, [&](std::string_view key) { return has(key); });
        if (has("ThrID") || given == layouts.end()) {
            return read("ThrID", threadIdsOf);
        }
        const Layout ids = threadIdsOf(Layout(size(read(*given, asLayout)[0])));
        assume("ThrID", toString(ids));
        return ids;
    }

    void assume(std::string_view key, const std::string& what) const {
        m_reader.warnings.push_back(
            {fmt::format("the {} block has no {} line, so that is taken as {}", m_block.text, key, what),
             {},
             m_block.span});
    }

    [[nodiscard]] InputError lack(std::string_view key) const {
        return {m_block.span,
                fmt::format("the {} block has no {}", m_block.text,
                            key == "inner" ? "atom block after it" : std::string(key) + " line"),
                "paste all that CuTe printed"};
    }

    [[nodiscard]] const Catalogue& catalogue() const { return m_reader.context.catalogue; }

private:
    const Node& m_block;
    PrintedReader& m_reader;
};

constexpr PerOperand<std::string_view> operandKeys{{"LayoutA_TV", "LayoutB_TV", "LayoutC_TV"}};

/// The tiles have M·K, N·K and M·N elements.
PerAxis<std::int64_t> shapeFromLayouts(const Lines& lines, const Layout& threadIds) {
    if (!std::ranges::all_of(operandKeys.items, [&](std::string_view key) { return lines.has(key); })) {
        throw lines.lack("Shape_MNK");
    }
    const auto cells = [&](Operand operand) {
        return std::max<std::int64_t>(1, cosize(lines.threadValue(operandKeys[operand], threadIds)).value());
    };
    const std::int64_t m = std::max<std::int64_t>(
        1, std::llround(std::sqrt(checkedProduct(cells(Operand::A), cells(Operand::C)) / cells(Operand::B))));
    const PerAxis<std::int64_t> shape{{m, cells(Operand::C) / m, cells(Operand::A) / m}};
    if (cells(Operand::A) % m != 0 || cells(Operand::C) % m != 0 ||
        checkedProduct(shape[Axis::N], shape[Axis::K]) != cells(Operand::B)) {
        throw lines.lack("Shape_MNK");
    }
    lines.assume("Shape_MNK", shapeText(shape));
    return shape;
}

/// Returns the layout that all atoms with the block's other lines have for `missing`.
Layout layoutFromCatalogue(const Lines& lines, Operand missing, const PerAxis<std::int64_t>& shape,
                           const Layout& threadIds) {
    const std::string size = fmt::format("_{}x{}x{}_", shape[Axis::M], shape[Axis::N], shape[Axis::K]);
    std::optional<Layout> found;
    for (const CatalogueEntry& entry : lines.catalogue().entries()) {
        if (entry.kind != AtomKind::Mma || entry.name.find(size) == std::string::npos) {
            continue;
        }
        const MmaLayouts layouts = mmaAtomOf(entry).layouts;
        const bool fits = std::ranges::all_of(mmaOperands, [&](Operand operand) {
            return !lines.has(operandKeys[operand]) ||
                   lines.threadValue(operandKeys[operand], threadIds) == layouts.tv[operand];
        });
        if (fits && layouts.threadIds == threadIds) {
            if (found && *found != layouts.tv[missing]) {
                throw lines.lack(operandKeys[missing]);
            }
            found = layouts.tv[missing];
        }
    }
    if (!found) {
        throw lines.lack(operandKeys[missing]);
    }
    lines.assume(operandKeys[missing], "in every atom that has the other lines");
    return *found;
}

MmaAtom mmaAtomOf(const Lines& lines) {
    const Layout threadIds = lines.threadIds({"LayoutC_TV", "LayoutA_TV", "LayoutB_TV"});
    const PerAxis<std::int64_t> shape =
        lines.has("Shape_MNK") ? lines.read("Shape_MNK", shapeOf) : shapeFromLayouts(lines, threadIds);
    const auto tv = [&](Operand operand) {
        return lines.has(operandKeys[operand]) ? lines.threadValue(operandKeys[operand], threadIds)
                                               : layoutFromCatalogue(lines, operand, shape, threadIds);
    };
    Layout a = tv(Operand::A);
    Layout b = tv(Operand::B);
    Layout c = tv(Operand::C);
    return MmaAtom{{shape, threadIds, {{std::move(a), std::move(b), std::move(c)}}}, std::nullopt};
}

/// The DSL prints no reference layout. It is that of the catalogue's atom with the same two sides.
Layout referenceFromCatalogue(const Lines& lines, const CopyLayouts& sides, int bits) {
    for (const CatalogueEntry& entry : lines.catalogue().entries()) {
        const std::optional<CopyInstruction> instruction =
            entry.kind == AtomKind::Copy ? copyAtomOf(entry).instruction : std::nullopt;
        if (!instruction ||
            size(instruction->inBits.source).value() != checkedProduct(size(sides.source).value(), bits)) {
            continue;
        }
        const auto isAlike = [&](const Layout& inBits, const Layout& side) {
            return FlatLayout(upcast(inBits, bits)).offsets() == FlatLayout(side).offsets();
        };
        if (isAlike(instruction->inBits.source, sides.source) &&
            isAlike(instruction->inBits.destination, sides.destination)) {
            return instruction->inBits.reference == instruction->inBits.source ? sides.source : sides.destination;
        }
    }
    throw lines.lack("ValLayoutRef");
}

CopyAtom copyAtomOf(const Lines& lines) {
    const Layout threadIds = lines.threadIds({"ValLayoutSrc"});
    const Layout source = lines.threadValue("ValLayoutSrc", threadIds);
    CopyAtom atom{{threadIds, source, lines.threadValue("ValLayoutDst", threadIds), source}};
    atom.valueBits = lines.read("ValueType", [](const Value& value) {
        return static_cast<int>(std::clamp<std::int64_t>(asInteger(value).value(), 1, 4096));
    });
    if (lines.has("ValLayoutRef")) {
        atom.layouts.reference = lines.threadValue("ValLayoutRef", threadIds);
    } else if (source != atom.layouts.destination) {
        atom.layouts.reference = referenceFromCatalogue(lines, atom.layouts, atom.valueBits);
    }
    return atom;
}

TiledMma tiledMmaOf(const Lines& lines) {
    auto atom = lines.inner<MmaAtom>();
    Layout threads = lines.read("ThrLayoutVMNK", [&](const Value& value) {
        const Layout& layout = asLayout(value);
        if (layout.rank() != 4 || size(layout[0]).value() != size(atom.layouts.threadIds).value()) {
            throw InputError("ThrLayoutVMNK has four modes, and the first holds the atom's threads");
        }
        return layout;
    });
    if (!lines.has("PermutationMNK")) {
        lines.assume("PermutationMNK", "(_,_,_)");
        return {std::move(atom), std::move(threads), underscores(3)};
    }
    Tiler permutation = lines.read("PermutationMNK", [](const Value& value) {
        if (asTiler(value).rank() != 3) {
            throw InputError("PermutationMNK has three modes: M, N and K");
        }
        return asTiler(value);
    });
    return {std::move(atom), std::move(threads), std::move(permutation)};
}

} // namespace

Value valueOfBlock(const Node& block, PrintedReader& reader) {
    const Lines lines(block, reader);
    if (block.text.ends_with("_Atom")) {
        return block.text == "MMA_Atom" ? Value(mmaAtomOf(lines)) : Value(copyAtomOf(lines));
    }
    if (block.text == "TiledMMA") {
        return tiledMmaOf(lines);
    }
    if (block.text == "TiledCopy") {
        auto atom = lines.inner<CopyAtom>();
        Layout tv = lines.read("TiledLayout_TV", asLayout);
        return makeTiledCopy(std::move(atom), std::move(tv), lines.read("Tiler_MN", asTiler));
    }
    if (block.text == "ThrCopy") {
        return ThreadCopy{lines.inner<TiledCopy>(), lines.read("ThrIdx", asInteger)};
    }
    const auto mma = lines.inner<TiledMma>();
    return lines.read("ThrVMNK", [&](const Value& value) {
        static_cast<void>(valueAt(mma.threads, tilerOf(value.as<IntTuple>())));
        return ThreadMma{mma, value.as<IntTuple>()};
    });
}

MmaAtom mmaAtomOfTraits(std::span<const Value> members) {
    const Layout threadIds = threadIdsOf(members[0]);
    const auto tv = [&](std::size_t index) { return threadValueLayoutOf(members[index], size(threadIds).value()); };
    const PerAxis<std::int64_t> shape = shapeOf(members[1]);
    Layout a = tv(2);
    Layout b = tv(3);
    Layout c = tv(4);
    return MmaAtom{{shape, threadIds, {{std::move(a), std::move(b), std::move(c)}}}, std::nullopt};
}

CopyAtom copyAtomOfTraits(const std::string& name, std::span<const Value> members) {
    const Layout threadIds = threadIdsOf(members[0]);
    const auto tv = [&](std::size_t index) { return threadValueLayoutOf(members[index], size(threadIds).value()); };
    return copyAtomFor({.name = name, .inBits = {threadIds, tv(1), tv(2), tv(3)}}, elementNamed("b1"));
}

} // namespace warplens
