#pragma once

#include "core/base/diagnostic.hpp"
#include "core/cute/atoms/catalogue.hpp"
#include "core/figure/model/evidence.hpp"
#include "core/views/banks/fixes.hpp"
#include "core/views/banks/vectors.hpp"

namespace warplens {

/// A copy on one layout.
struct AccessPattern {
    Traffic traffic;
    WidestVector widest;
    CostSummary costs;   ///< Of wavefronts or sectors. Without meaning unless it fits.
    std::string refusal; ///< Why CuTe does not compile the copy, although its addresses would do. Empty if it does.

    /// False if the layout tears or misaligns the instruction's vectors, or CuTe refuses it.
    [[nodiscard]] bool fits() const { return refusal.empty() && widest.values >= traffic.width(); }
};

struct CopyReport {
    std::string name;
    TiledCopy copy;
    std::string instruction; ///< "cp.async of 16 bytes", "ldmatrix.x4".
    bool isWriter = false;   ///< Of shared memory.
    bool touchesGlobal = false;
    std::optional<AccessPattern> shared;
    std::optional<AccessPattern> global;
    std::optional<Traffic> widened; ///< On the fixes, if an auto-vectorizing copy has wider vectors there.
};

struct MemoryQuestion {
    std::optional<Tensor> shared;
    std::optional<Tensor> global;
    std::vector<std::pair<std::string, TiledCopy>> copies;
    bool seeksFixes = false;
};

/// What some copies cost on a layout in shared memory, on one in global memory, or on both.
struct MemoryReport {
    std::optional<MemoryTile> shared;
    std::optional<MemoryTile> global;
    std::string sharedText;
    std::vector<CopyReport> copies;
    std::optional<FixSearch> search;
    std::vector<Diagnostic> warnings;

    /// The layouts are numbered from 0 for the given one, and the fixes follow.
    [[nodiscard]] std::size_t layouts() const { return 1 + (search ? search->fixes.size() : 0); }
    /// Null for 0.
    [[nodiscard]] const Fix* fix(std::size_t layout) const {
        return search && layout > 0 ? &search->fixes[layout - 1] : nullptr;
    }
    // These throw InputError if there is no layout in shared memory.
    [[nodiscard]] MemoryTile tileOf(std::size_t layout) const;
    [[nodiscard]] const AccessPattern& patternOf(std::size_t copy) const;
    [[nodiscard]] const Traffic& trafficOf(std::size_t layout, std::size_t copy) const;
    [[nodiscard]] const CostSummary& costsOf(std::size_t layout, std::size_t copy) const;
    [[nodiscard]] WarpAccess accessOf(const InstructionRef& which) const;
    /// As CuTe prints it.
    [[nodiscard]] std::string textOf(std::size_t layout) const;
    /// Empty if every copy fits the given layouts.
    [[nodiscard]] std::string misfit(bool inGlobal) const;
};

/// Throws InputError for none, and past the limit.
void requireCopyCount(std::size_t copies);

/// Throws InputError for a copy that does not go with the layouts at all. One whose vectors do not fit is reported.
[[nodiscard]] MemoryReport reportOn(MemoryQuestion question, const Catalogue& catalogue);

} // namespace warplens
