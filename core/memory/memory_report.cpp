#include "core/memory/memory_report.hpp"

#include "core/atoms/copy_recognition.hpp"
#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace warplens {
namespace {

constexpr std::size_t mostCopies = 16;

/// What kind of instruction a copy has.
struct Mover {
    AccessKind kind;
    bool isAsync = false;
    bool isPlain = false; ///< A load or a store: nothing says which side is in shared memory.
    std::int64_t autoVectorBits = 0;
};

Mover moverOf(const std::string& name, const CopyAtom& atom, const Catalogue& catalogue) {
    const bool isOneThread = size(atom.layouts.threadIds).value() == 1;
    const auto bitsOf = [&](Side side) {
        return checkedProduct(size(atom.layouts.of(side).shape()[1]).value(), atom.valueBits);
    };
    if (!std::has_single_bit(static_cast<unsigned>(atom.valueBits)) || atom.valueBits > 8 * widestVectorBytes) {
        throw InputError(fmt::format("{} moves elements of {} bits, which have no addresses", name, atom.valueBits));
    }
    std::string ptx = atom.instruction ? atom.instruction->ptx : "ld, st";
    if (!isOneThread) {
        ptx = instructionOf(atom, {}, catalogue).ptx;
    }
    if (const bool isStore = ptx.starts_with("stmatrix");
        (isStore || ptx.starts_with("ldmatrix")) && ptx.ends_with(".b16")) {
        const auto matrices = static_cast<int>(bitsOf(isStore ? Side::Source : Side::Destination) / 32);
        return {{isStore, static_cast<int>(widestVectorBytes), matrices}};
    }
    const std::int64_t bits = bitsOf(Side::Source);
    if (!isOneThread || bits > 8 * widestVectorBytes || !std::has_single_bit(static_cast<std::uint64_t>(bits)) ||
        bits != bitsOf(Side::Destination)) {
        throw InputError(fmt::format("the bank model does not cover the instruction of {}", name),
                         "it covers loads and stores of 1 to 16 bytes, cp.async, and ldmatrix and stmatrix on b16");
    }
    const bool isAsync = ptx.starts_with("cp.async");
    return {{isAsync, static_cast<int>(std::max<std::int64_t>(1, bits / 8))},
            isAsync,
            !isAsync,
            atom.instruction ? atom.instruction->autoVectorBits : 0};
}

/// A plain copy writes if it was made for C, and reads if it was made for A or B or takes an element twice. Of the
/// others the first writes, unless there is a writer already.
void assignRoles(std::span<const std::pair<std::string, TiledCopy>> copies, std::span<Mover> movers) {
    std::vector<Mover*> open;
    for (std::size_t i = 0; i < copies.size(); ++i) {
        const TiledCopy& copy = copies[i].second;
        if (movers[i].isPlain && copy.purpose) {
            movers[i].kind.isStore = copy.purpose->operand == Operand::C;
        } else if (movers[i].isPlain && size(copy.tv).value() <= size(shapeOf(copy.tiler)).value()) {
            open.push_back(&movers[i]);
        }
    }
    if (!open.empty() && std::ranges::none_of(movers, [](const Mover& mover) { return mover.kind.isStore; })) {
        open.front()->kind.isStore = true;
    }
}

Usage usageOn(const MemoryTile& tile, Window window, const TiledCopy& copy, Side side, const Mover& mover) {
    Traffic traffic(copy, side, window, mover.kind);
    WidestVector widest = widestVector(traffic, tile);
    return {std::move(traffic), std::move(widest)};
}

/// Costs repeat within a few tiles, and a matrix in global memory may be huge.
Window cornerOf(const MemoryTile& tile, const TiledCopy& copy) {
    constexpr std::int64_t mostForSeveral = std::int64_t{1} << 15;
    const Extent period = periodOf(copy);
    const std::int64_t tiles = checkedProduct(period.rows, period.cols) <= mostForSeveral ? 4 : 1;
    return {{std::min(tile.extent().rows, tiles * period.rows), std::min(tile.extent().cols, tiles * period.cols)}};
}

void finish(CopyReport& report, const Mover& mover, const MemoryReport& whole) {
    std::int64_t joined = mover.autoVectorBits / report.copy.atom.valueBits;
    for (const std::optional<Usage>* usage : {&report.shared, &report.global}) {
        joined = usage->has_value() ? std::min(joined, (*usage)->widest.values) : joined;
    }
    const auto count = [&](std::optional<Usage>& usage, const std::optional<MemoryTile>& tile, auto cost) {
        if (usage && tile) {
            usage->traffic.setWidth(std::max(joined, usage->traffic.width()));
            usage->tally = tallyOf(usage->traffic, Offsets(*tile, usage->traffic.window()), cost);
            const AccessKind& kind = usage->traffic.kind();
            const std::string_view verb = mover.isAsync ? "cp.async" : "ld/st";
            const bool isNamedByKind = !mover.isAsync && whole.shared;
            report.instruction =
                isNamedByKind ? toString(kind) : fmt::format("{} of {}", verb, counted(kind.bytes, "byte"));
        }
    };
    count(report.global, whole.global, sectorsOf);
    count(report.shared, whole.shared, costOf);
}

void checkOverhang(const CopyReport& report, std::vector<Diagnostic>& warnings) {
    if (!report.shared || !report.shared->traffic.overhangs()) {
        return;
    }
    const Extent tile = periodOf(report.copy);
    const Extent whole = report.shared->traffic.window().extent;
    const std::string what = fmt::format("the layout is {}×{}, which is no multiple of {}'s {}×{}", whole.rows,
                                         whole.cols, report.name, tile.rows, tile.cols);
    if (report.shared->traffic.kind().matrices > 0) {
        throw InputError(what, "a layout atom is repeated with tile_to_shape");
    }
    warnings.push_back({what, "the lanes outside it count as inactive"});
}

void requireAnswerable(const MemoryQuestion& question) {
    requireCopyCount(question.copies.size());
    if (!question.shared && (!question.global || question.seeksFixes)) {
        throw InputError("choose a shared-memory layout");
    }
    const auto& [firstName, first] = question.copies.front();
    for (const auto& [name, copy] : question.copies) {
        if (copy.atom.valueBits != first.atom.valueBits) {
            throw InputError(fmt::format("{} moves {}-bit elements and {} {}-bit ones, but a tile has one type",
                                         firstName, first.atom.valueBits, name, copy.atom.valueBits));
        }
    }
}

void addCopies(MemoryReport& report, const MemoryQuestion& question, std::span<const Mover> movers) {
    bool isFilledFromRegisters = false;
    for (std::size_t i = 0; i < movers.size(); ++i) {
        const bool isFromRegisters =
            movers[i].kind.matrices > 0 || (movers[i].isPlain && question.copies[i].second.purpose);
        isFilledFromRegisters = isFilledFromRegisters || (movers[i].kind.isStore && isFromRegisters);
    }
    for (std::size_t i = 0; i < movers.size(); ++i) {
        const Mover& mover = movers[i];
        const auto& [name, copy] = question.copies[i];
        if (!report.shared && mover.kind.matrices > 0) {
            throw InputError(
                fmt::format("{} is an {}, which needs a shared-memory layout", name, toString(mover.kind)));
        }
        CopyReport& own = report.copies.emplace_back(CopyReport{name, copy, {}, mover.kind.isStore});
        own.touchesGlobal = mover.isAsync || !report.shared ||
                            (mover.isPlain && !copy.purpose && (own.isWriter || isFilledFromRegisters));
        if (const std::optional<MemoryTile>& tile = report.shared) {
            own.shared = usageOn(*tile, {tile->extent(), tile->stages().size()}, copy,
                                 own.isWriter ? Side::Destination : Side::Source, mover);
        }
        if (const std::optional<MemoryTile>& tile = report.global; tile && own.touchesGlobal) {
            own.global = usageOn(*tile, cornerOf(*tile, copy), copy, Side::Source, mover);
        }
        checkOverhang(own, report.warnings);
        finish(own, mover, report);
    }
}

} // namespace

MemoryTile MemoryReport::tileOf(std::size_t layout) const {
    if (!shared) {
        throw InputError("choose a shared-memory layout");
    }
    return fix(layout) != nullptr ? memoryTileOf({Iterator(), fix(layout)->layout}, shared->elementBits()) : *shared;
}

const Usage& MemoryReport::usageOf(std::size_t copy) const {
    const std::optional<Usage>& usage = copies[copy].shared;
    if (!usage) {
        throw InputError("choose a shared-memory layout");
    }
    return *usage;
}

const Tally& MemoryReport::tallyOf(std::size_t layout, std::size_t copy) const {
    return fix(layout) != nullptr ? fix(layout)->tallies[copy] : usageOf(copy).tally;
}

WarpAccess MemoryReport::accessOf(const InstructionRef& which) const {
    const Traffic& traffic = usageOf(which.copy).traffic;
    return traffic.accessOf(which.instruction, Offsets(tileOf(which.layout), traffic.window()));
}

std::string MemoryReport::textOf(std::size_t layout) const {
    return fix(layout) != nullptr ? toString(fix(layout)->layout) : sharedText;
}

std::string MemoryReport::misfit(bool inGlobal) const {
    for (const CopyReport& copy : copies) {
        if (const std::optional<Usage>& usage = inGlobal ? copy.global : copy.shared; usage && !usage->fits()) {
            return fmt::format("{} ({}) needs {} side by side and aligned, but {} memory allows {}: {}", copy.name,
                               copy.instruction, counted(usage->traffic.width(), "value"),
                               inGlobal ? "global" : "shared", usage->widest.values, usage->widest.limit);
        }
    }
    return {};
}

void requireCopyCount(std::size_t copies) {
    if (copies == 0 || copies > mostCopies) {
        throw InputError(copies == 0 ? "choose a tiled copy"
                                     : fmt::format("{} copies are past the limit of {}", copies, mostCopies));
    }
}

MemoryReport reportOn(const MemoryQuestion& question, const Catalogue& catalogue) {
    requireAnswerable(question);
    std::vector<Mover> movers;
    movers.reserve(question.copies.size());
    for (const auto& [name, copy] : question.copies) {
        movers.push_back(moverOf(name, copy.atom, catalogue));
    }
    assignRoles(question.copies, movers);
    const int bits = question.copies.front().second.atom.valueBits;
    MemoryReport report;
    if (question.shared) {
        report.shared = memoryTileOf(*question.shared, bits);
        const std::optional<Swizzle>& onBytes = question.shared->iterator.swizzle;
        report.sharedText = (onBytes ? toString(*onBytes) + " on bytes o " : "") + toString(question.shared->layout);
    }
    if (question.global) {
        report.global = memoryTileOf(*question.global, bits);
    }
    addCopies(report, question, movers);
    if (report.global && std::ranges::none_of(report.copies, &CopyReport::touchesGlobal)) {
        report.warnings.push_back({"none of these copies touches global memory"});
    }
    if (const std::string misfit = report.misfit(true); !misfit.empty()) {
        report.warnings.push_back({misfit});
    }
    if (question.seeksFixes && question.shared) {
        std::vector<NamedTraffic> traffic(report.copies.size());
        for (std::size_t copy = 0; copy < traffic.size(); ++copy) {
            traffic[copy] = {report.copies[copy].name, &report.usageOf(copy).traffic};
        }
        const FixSearch& search = report.search.emplace(searchFixes(*question.shared, traffic));
        const std::optional<Swizzling>& swizzling = question.shared->layout.swizzling;
        if (!search.fixes.empty() && (question.shared->iterator.swizzle || (swizzling && swizzling->elementBits > 0))) {
            report.warnings.push_back(
                {"the fixes suit these copies only", "wgmma and TMA take only their own swizzles"});
        }
    }
    return report;
}

} // namespace warplens
