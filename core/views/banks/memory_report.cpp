#include "core/views/banks/memory_report.hpp"

#include "core/base/text.hpp"
#include "core/cute/atoms/copy_checks.hpp"
#include "core/cute/layout/rearrange.hpp"
#include "core/views/banks/candidates.hpp"
#include "core/views/banks/copy_kind.hpp"
#include "core/views/banks/layout_source.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::size_t maxCopies = 16;
constexpr int globalLog2Reach = 48;

/// Says why CuTe would refuse to partition or copy `tensor`, which the addresses alone do not show. It is empty if CuTe
/// accepts both.
std::string refusalOf(const TiledCopy& copy, Side side, const Tensor& tensor, bool isTransposed) {
    std::vector<Layout> modes = padded(tensor.layout.layout, std::max<std::size_t>(2, copy.tiler.rank())).modes();
    if (isTransposed) {
        std::swap(modes[0], modes[1]);
    }
    std::optional<Tensor> part;
    try {
        part = partition({copy, Integer::dynamic(0)}, side, {Iterator(), {concatenate(modes)}});
    } catch (const InputError& error) {
        return fmt::format("it cannot partition the layout by the copy's tile {}: {}", toString(copy.tiler),
                           error.diagnostic().message);
    }
    return faultOfVectors(copy.atom, side, *part).value_or("");
}

AccessPattern patternOn(const Tensor& tensor, const MemoryTile& tile, TileRegion region, const TiledCopy& copy,
                        Side side, const CopyKind& copyKind) {
    Traffic traffic = copyTraffic(copy, side, region, copyKind.access);
    WidestVector widest = widestVector(traffic, tile);
    AccessPattern pattern{std::move(traffic), std::move(widest)};
    pattern.refusal = pattern.fits() ? refusalOf(copy, side, tensor, region.isTransposed) : "";
    if (!pattern.refusal.empty()) {
        pattern.widest = {1, copy.atom.valueBits, "CuTe does not compile the copy: " + pattern.refusal};
    }
    return pattern;
}

/// The first few tiles of a matrix in global memory. The matrix may be huge, but its costs repeat within those.
TileRegion cornerOf(const MemoryTile& tile, const TiledCopy& copy) {
    constexpr std::int64_t maxForSeveral = std::int64_t{1} << 15;
    const Extent period = periodOf(copy);
    const std::int64_t tiles = checkedProduct(period.rows, period.cols) <= maxForSeveral ? 4 : 1;
    return {{std::min(tile.extent().rows, tiles * period.rows), std::min(tile.extent().cols, tiles * period.cols)}};
}

/// CuTe joins elements only where it knows at compile time that they are neighbours.
bool hasStaticRun(const std::optional<Tensor>& tensor) {
    return !tensor || std::ranges::any_of(flatModes(tensor->layout.layout), [](const Mode& mode) {
        return mode.stride.isStatic(1) && mode.extent.isStatic() && mode.extent.value() > 1;
    });
}

/// Gives an auto-vectorizing copy the vectors that the given layouts allow, and those that a fix can allow.
void joinVectors(CopyReport& report, const CopyKind& copyKind, const MemoryQuestion& question) {
    const int bits = report.copy->atom.valueBits;
    std::int64_t values = copyKind.autoVectorBits / bits;
    if (report.global) {
        values = hasStaticRun(question.global) ? std::min(values, report.global->widest.values) : 1;
    }
    if (values <= 1) {
        return;
    }
    if (report.shared && question.shared) {
        Traffic& traffic = report.shared->traffic;
        const std::vector<Candidate> packed = stripCandidates(allStatic(question.shared->layout.layout), 1, 0);
        const std::int64_t possible = std::min(
            values, packed.empty()
                        ? 1
                        : widestVector(traffic, memoryTileOf({Iterator(), ComposedLayout{packed.front().layout}}, bits))
                              .values);
        values = hasStaticRun(question.shared) ? std::min(values, report.shared->widest.values) : 1;
        traffic.setWidth(values);
        if (possible > values) {
            report.widened.emplace(traffic).setWidth(possible);
        }
    }
    if (report.global) {
        report.global->traffic.setWidth(values);
    }
}

void count(CopyReport& report, const CopyKind& copyKind, const MemoryReport& whole) {
    const auto summarize = [&](std::optional<AccessPattern>& pattern, const std::optional<MemoryTile>& tile,
                               auto cost) {
        if (pattern && tile) {
            pattern->costs = summarizeCosts(pattern->traffic, tileOffsets(*tile, pattern->traffic.region()), cost);
            const AccessKind& kind = pattern->traffic.kind();
            const std::string_view verb = copyKind.isAsync ? "cp.async" : "ld/st";
            report.instruction = !copyKind.isAsync && whole.shared
                                     ? toString(kind)
                                     : fmt::format("{} of {}", verb, counted(kind.bytes, "byte"));
        }
    };
    summarize(report.global, whole.global, sectorsOf);
    summarize(report.shared, whole.shared, costOf);
    report.instruction += copyKind.transposes ? ".trans" : "";
}

/// A kernel may read a tile through a transposed view, as attention does with V.
void tryTransposed(MemoryReport& report, const Tensor& shared, const MemoryTile& tile,
                   std::span<const CopyKind> kinds) {
    const auto fits = [](const CopyReport& copy) { return copy.shared && copy.shared->fits(); };
    for (std::size_t i = 0; i < kinds.size() && std::ranges::any_of(report.copies, fits); ++i) {
        CopyReport& own = report.copies[i];
        if (kinds[i].access.matrices == 0 || fits(own)) {
            continue;
        }
        AccessPattern pattern = patternOn(shared, tile, {tile.extent(), tile.stages().size(), true}, *own.copy,
                                          own.isWriter ? Side::Destination : Side::Source, kinds[i]);
        if (pattern.fits() && !pattern.traffic.overhangs()) {
            own.shared = std::move(pattern);
            report.warnings.push_back(
                {own.name + " fits only a transposed view of the layout, so it is counted on that view",
                 kinds[i].transposes ? "without such a view, use the atom that does not transpose"
                                     : "without such a view, use the atom that transposes"});
        }
    }
}

void warnOfSurprises(MemoryReport& report, const Tensor& shared, std::span<const CopyKind> kinds) {
    const Traffic& first = report.patternOf(0).traffic;
    if (std::ranges::any_of(report.copies, &CopyReport::isWriter) &&
        tileOffsets(report.tileOf(0), first.region()).overlap()) {
        report.warnings.push_back({"elements of the layout share an address, so writing one overwrites another"});
    }
    const IntTuple& start = shared.iterator.position;
    if (start.isLeaf() && start.leaf().isKnown() &&
        start.leaf().number() % (8 * nvidia.maxVectorBytes / first.elementBits()) != 0) {
        report.warnings.push_back({"the tensor does not start on a multiple of 16 bytes, so a wide access may fault",
                                   "it is counted as if it started at 0"});
    }
    for (std::size_t i = 0; i < kinds.size(); ++i) {
        const AccessPattern& pattern = report.patternOf(i);
        if (!report.copies[i].copy->atom.instruction && pattern.traffic.width() == 1 && pattern.widest.values > 1) {
            report.warnings.push_back(
                {report.copies[i].name + " is counted one element at a time",
                 "a printed copy does not say whether it is vectorized automatically, so give its source instead"});
        }
    }
}

void addFixes(MemoryReport& report, const Tensor& shared) {
    std::vector<SearchedCopy> copies(report.copies.size());
    for (std::size_t i = 0; i < copies.size(); ++i) {
        const AccessPattern& pattern = report.patternOf(i);
        copies[i] = {shortened(report.copies[i].name, 48), report.copies[i].copy.get(), &report.trafficOf(1, i),
                     pattern.fits() ? std::optional(pattern.costs) : std::nullopt};
    }
    const FixSearch& search = report.search.emplace(searchFixes(shared, copies));
    const std::optional<Swizzling>& swizzling = shared.layout.swizzling;
    if (!search.fixes.empty() && (shared.iterator.swizzle || (swizzling && swizzling->elementBits > 0))) {
        report.warnings.push_back(
            {"the fixes were checked only against these copies", "wgmma and TMA accept only their own swizzles"});
    }
}

void checkOverhang(const CopyReport& report, std::vector<Diagnostic>& warnings) {
    if (!report.shared || !report.shared->traffic.overhangs()) {
        return;
    }
    const Extent tile = periodOf(*report.copy);
    const Extent whole = report.shared->traffic.region().extent;
    const std::string what = fmt::format("the layout is {}×{}, which is not a multiple of {}'s {}×{}", whole.rows,
                                         whole.cols, report.name, tile.rows, tile.cols);
    if (report.shared->traffic.kind().matrices > 0) {
        throw InputError(what, "if this is a layout atom, repeat it to the whole tile with tile_to_shape");
    }
    warnings.push_back({what, "the lanes that fall outside the layout count as inactive"});
}

void requireAnswerable(const MemoryQuestion& question) {
    requireCopyCount(question.copies.size());
    if (!question.shared && (!question.global || question.seeksFixes)) {
        throw InputError("choose a shared-memory layout");
    }
    const auto& [firstName, first] = question.copies.front();
    for (const auto& [name, copy] : question.copies) {
        const std::string amdName =
            copy.purpose ? copy.purpose->mma.atom.instruction.value_or(MmaInstruction()).amdName : "";
        if (!amdName.empty()) {
            refuseBanksOf(amdName);
        }
        if (copy.atom.valueBits != first.atom.valueBits) {
            throw InputError(fmt::format(
                "{} moves {}-bit elements and {} moves {}-bit ones, but all elements of a tile have one type",
                firstName, first.atom.valueBits, name, copy.atom.valueBits));
        }
    }
}

void addCopies(MemoryReport& report, const MemoryQuestion& question, std::span<const CopyKind> kinds) {
    bool isFilledFromRegisters = false;
    for (std::size_t i = 0; i < kinds.size(); ++i) {
        const bool isFromRegisters =
            kinds[i].access.matrices > 0 || (kinds[i].isPlain && question.copies[i].second.purpose);
        isFilledFromRegisters = isFilledFromRegisters || (kinds[i].access.isStore && isFromRegisters);
    }
    for (std::size_t i = 0; i < kinds.size(); ++i) {
        const CopyKind& copyKind = kinds[i];
        const auto& [name, copy] = question.copies[i];
        if (!report.shared && copyKind.access.matrices > 0) {
            throw InputError(
                fmt::format("{} is an {}, which needs a shared-memory layout", name, toString(copyKind.access)));
        }
        CopyReport& own = report.copies.emplace_back(
            CopyReport{name, std::make_shared<const TiledCopy>(copy), {}, copyKind.access.isStore});
        own.touchesGlobal = copyKind.isAsync || !report.shared ||
                            (copyKind.isPlain && !copy.purpose && (own.isWriter || isFilledFromRegisters));
        if (const std::optional<MemoryTile>& tile = report.shared; tile && question.shared) {
            own.shared = patternOn(*question.shared, *tile, {tile->extent(), tile->stages().size()}, copy,
                                   own.isWriter ? Side::Destination : Side::Source, copyKind);
        }
        if (const std::optional<MemoryTile>& tile = report.global; tile && question.global && own.touchesGlobal) {
            own.global = patternOn(*question.global, *tile, cornerOf(*tile, copy), copy, Side::Source, copyKind);
        }
        joinVectors(own, copyKind, question);
    }
    if (report.shared && question.shared) {
        tryTransposed(report, *question.shared, *report.shared, kinds);
    }
    for (std::size_t i = 0; i < kinds.size(); ++i) {
        checkOverhang(report.copies[i], report.warnings);
        count(report.copies[i], kinds[i], report);
    }
}

} // namespace

MemoryTile MemoryReport::tileOf(std::size_t layout) const {
    if (!shared) {
        throw InputError("choose a shared-memory layout");
    }
    return fix(layout) != nullptr ? memoryTileOf({Iterator(), fix(layout)->layout}, shared->elementBits()) : *shared;
}

Offsets MemoryReport::offsetsOf(std::size_t layout, TileRegion region) const {
    return buffers.empty() ? tileOffsets(tileOf(layout), region) : buffers[layout].offsets;
}

std::string MemoryReport::instructionOf(std::size_t layout, std::size_t copy) const {
    if (!buffers.empty()) {
        return buffers[layout].instructions[copy];
    }
    return layout > 0 && copies[copy].widened ? toString(trafficOf(layout, copy).kind()) : copies[copy].instruction;
}

const AccessPattern& MemoryReport::patternOf(std::size_t copy) const {
    const std::optional<AccessPattern>& pattern = copies[copy].shared;
    if (!pattern) {
        throw InputError("choose a shared-memory layout");
    }
    return *pattern;
}

const Traffic& MemoryReport::trafficOf(std::size_t layout, std::size_t copy) const {
    if (!buffers.empty()) {
        return buffers[layout].traffics[copy];
    }
    const std::optional<Traffic>& widened = copies[copy].widened;
    return layout > 0 && widened ? *widened : patternOf(copy).traffic;
}

const CostSummary& MemoryReport::costsOf(std::size_t layout, std::size_t copy) const {
    return fix(layout) != nullptr ? fix(layout)->costs[copy] : patternOf(copy).costs;
}

WarpAccess MemoryReport::accessOf(const InstructionRef& which) const {
    const Traffic& traffic = trafficOf(which.layout, which.copy);
    return traffic.accessOf(which.instruction, offsetsOf(which.layout, traffic.region()));
}

std::string MemoryReport::textOf(std::size_t layout) const {
    if (!buffers.empty()) {
        return toString(buffers[layout].type.encoding());
    }
    return fix(layout) != nullptr ? toString(fix(layout)->layout) : sharedText;
}

std::array<Spelling, 2> MemoryReport::spellingsOf(std::size_t layout) const {
    if (!buffers.empty()) {
        return {{{"TTGIR", "ttgir", textOf(layout)}, {"Gluon", "gluon", toGluon(buffers[layout].type.encoding())}}};
    }
    return {{{"C++", "cpp", toCpp(fix(layout)->layout)}, {"Python", "python", toPython(fix(layout)->layout)}}};
}

std::string MemoryReport::misfit(bool inGlobal) const {
    for (const CopyReport& copy : copies) {
        if (const std::optional<AccessPattern>& pattern = inGlobal ? copy.global : copy.shared;
            pattern && !pattern->fits()) {
            if (!pattern->refusal.empty()) {
                return fmt::format("CuTe does not compile {} ({}) on the layout in {} memory: {}", copy.name,
                                   copy.instruction, inGlobal ? "global" : "shared", pattern->refusal);
            }
            return fmt::format(
                "{} ({}) needs {} side by side and aligned, but the layout in {} memory allows only {}: {}", copy.name,
                copy.instruction, counted(pattern->traffic.width(), "value"), inGlobal ? "global" : "shared",
                pattern->widest.values, pattern->widest.limit);
        }
    }
    return {};
}

void requireCopyCount(std::size_t copies) {
    if (copies == 0 || copies > maxCopies) {
        throw InputError(copies == 0 ? "choose a tiled copy"
                                     : fmt::format("{} copies are past the limit of {}", copies, maxCopies));
    }
}

MemoryReport reportOn(MemoryQuestion question, const Catalogue& catalogue) {
    requireAnswerable(question);
    const std::vector<CopyKind> kinds = copyKindsOf(question.copies, catalogue);
    const int bits = question.copies.front().second.atom.valueBits;
    MemoryReport report;
    if (question.shared) {
        question.shared = withElementBits(*question.shared, bits);
        report.shared = memoryTileOf(*question.shared, bits);
        const std::optional<Swizzle>& onBytes = question.shared->iterator.swizzle;
        report.sharedText = (onBytes ? toString(*onBytes) + " on bytes o " : "") + toString(question.shared->layout);
    }
    if (question.global) {
        report.global = memoryTileOf(*question.global, bits, globalLog2Reach);
    }
    addCopies(report, question, kinds);
    if (report.global && std::ranges::none_of(report.copies, &CopyReport::touchesGlobal)) {
        report.warnings.push_back({"none of these copies touches global memory"});
    }
    if (const std::string misfit = report.misfit(true); !misfit.empty()) {
        report.warnings.push_back({misfit});
    }
    if (question.shared) {
        warnOfSurprises(report, *question.shared, kinds);
    }
    if (question.seeksFixes && question.shared) {
        addFixes(report, *question.shared);
    }
    return report;
}

} // namespace warplens
