#pragma once

#include "core/base/diagnostic.hpp"
#include "core/cute/atoms/catalogue.hpp"
#include "core/figure/model/evidence.hpp"
#include "core/linear/triton_type.hpp"
#include "core/views/banks/fixes.hpp"
#include "core/views/banks/vectors.hpp"

namespace warplens {

/// How one copy accesses one layout, and what that costs.
struct AccessPattern {
    Traffic traffic;
    WidestVector widest;
    CostSummary costs; ///< The wavefronts or sectors that it takes. They mean nothing unless fits() is true.
    /// Says why CuTe does not compile the copy, even though its addresses are fine. It is empty if CuTe does compile
    /// it.
    std::string refusal;

    /// False if the layout splits or misaligns the instruction's vectors, or if CuTe refuses it.
    [[nodiscard]] bool fits() const { return refusal.empty() && widest.values >= traffic.width(); }
};

struct CopyReport {
    std::string name;
    std::shared_ptr<const TiledCopy> copy; ///< Null for an access of Triton's.
    std::string instruction;               ///< Its instruction, such as "cp.async of 16 bytes" or "ldmatrix.x4".
    bool isWriter = false;                 ///< True if it writes shared memory.
    bool touchesGlobal = false;
    std::optional<AccessPattern> shared;
    std::optional<AccessPattern> global;
    /// Its instructions on the fixes, if it vectorizes itself and gets wider vectors there.
    std::optional<Traffic> widened;
};

struct MemoryQuestion {
    std::optional<Tensor> shared;
    std::optional<Tensor> global;
    std::vector<std::pair<std::string, TiledCopy>> copies;
    bool seeksFixes = false;
};

/// A layout of Triton's in shared memory. Triton chooses its instructions anew for each layout.
struct TritonBuffer {
    linear::TritonType type;
    Offsets offsets;
    std::vector<Traffic> traffics;         ///< Those of each copy.
    std::vector<std::string> instructions; ///< The same.
};

/// A layout as it is written in some language.
struct Spelling {
    std::string_view language; ///< Such as "C++".
    std::string_view key;      ///< Its name in JSON.
    std::string text;
};

/// What some copies cost on a layout in shared memory, on one in global memory, or on both.
struct MemoryReport {
    std::optional<MemoryTile> shared;
    std::optional<MemoryTile> global;
    std::vector<TritonBuffer> buffers; ///< In place of `shared`, a layout of Triton's and then its fixes.
    std::string sharedText;
    std::vector<CopyReport> copies;
    std::optional<FixSearch> search;
    std::vector<Diagnostic> warnings;

    [[nodiscard]] bool hasShared() const { return shared || !buffers.empty(); }

    /// How many layouts there are. The given one has the number 0, and the fixes follow it.
    [[nodiscard]] std::size_t layouts() const { return 1 + (search ? search->fixes.size() : 0); }
    /// The fix with that number among the layouts, or null for the given layout.
    [[nodiscard]] const Fix* fix(std::size_t layout) const {
        return search && layout > 0 ? &search->fixes[layout - 1] : nullptr;
    }
    // These throw InputError if there is no layout in shared memory.
    [[nodiscard]] MemoryTile tileOf(std::size_t layout) const;
    [[nodiscard]] Offsets offsetsOf(std::size_t layout, TileRegion region) const;
    [[nodiscard]] std::string instructionOf(std::size_t layout, std::size_t copy) const;
    [[nodiscard]] const AccessPattern& patternOf(std::size_t copy) const;
    [[nodiscard]] const Traffic& trafficOf(std::size_t layout, std::size_t copy) const;
    [[nodiscard]] const CostSummary& costsOf(std::size_t layout, std::size_t copy) const;
    [[nodiscard]] WarpAccess accessOf(const InstructionRef& which) const;
    /// One of the layouts, written as CuTe or Triton prints it.
    [[nodiscard]] std::string textOf(std::size_t layout) const;
    /// The layout of a fix, in the two languages in which it may be pasted.
    [[nodiscard]] std::array<Spelling, 2> spellingsOf(std::size_t layout) const;

    /// Says why a copy does not fit the given layout in global or in shared memory. It is empty if every copy fits.
    [[nodiscard]] std::string misfit(bool inGlobal) const;
};

/// Throws InputError if there are no copies, or more than the limit.
void requireCopyCount(std::size_t copies);

/// Analyses the copies on the layouts. Throws InputError for a copy that cannot be used with them at all. A copy whose
/// vectors merely do not fit is part of the report.
[[nodiscard]] MemoryReport reportOn(MemoryQuestion question, const Catalogue& catalogue);

} // namespace warplens
