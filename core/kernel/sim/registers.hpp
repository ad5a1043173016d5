#pragma once

#include "core/kernel/sim/lanes.hpp"

namespace warplens::trace {

/// A warp's registers. Most hold the same value in all lanes, such as a loop's counter, and are then only that value.
class RegisterFile {
public:
    // The first rows belong to no function.
    static constexpr std::uint32_t zeroRow = 0;
    static constexpr std::uint32_t threadIndexRows = 1; ///< x, y and z.
    static constexpr std::uint32_t blockIndexRows = 4;
    static constexpr std::uint32_t fixedRows = 7;

    struct Head {
        /// The value of a uniform register. Of any other, it is a number that changes with each write.
        Bits value = 0;
        /// The lanes that a TaintTracker follows. An instruction whose sources have none clears its targets' without
        /// telling the tracker.
        Mask tainted = 0;
        bool isVarying = false; ///< False if the register is uniform.
        bool hasLanes = false;  ///< True if the value of each lane is stored, as it is for any varying register.
    };

    /// The computation that gave a varying register its value. A loop often repeats it, which can then be left out.
    struct Origin {
        const void* step = nullptr;
        std::array<Bits, 3> sources{}; ///< Their Head::value.
        unsigned varyingSources = 0;
    };

    [[nodiscard]] std::size_t size() const { return m_heads.size(); }
    void grow(std::size_t rows) {
        if (rows > size()) {
            m_heads.resize(rows);
            m_rows.resize(rows);
            m_origins.resize(rows);
        }
    }

    [[nodiscard]] Head* heads() { return m_heads.data(); }
    [[nodiscard]] Origin& originOf(std::size_t row) { return m_origins[row]; }
    [[nodiscard]] Mask& tainted(std::size_t row) { return m_heads[row].tainted; }
    [[nodiscard]] const Lanes& lanes(std::size_t row) const {
        if (Head& head = m_heads[row]; !head.hasLanes) {
            fillLanes(m_rows[row].lanes, head.value);
            head.hasLanes = true;
        }
        return m_rows[row].lanes;
    }

    void setUniform(std::size_t row, Bits value) { m_heads[row] = {value, m_heads[row].tainted}; }
    /// The lanes of a register that the caller will overwrite in full.
    [[nodiscard]] Lanes& toOverwrite(std::size_t row) {
        m_heads[row] = {++m_writes, m_heads[row].tainted, true, true};
        m_origins[row].step = nullptr;
        return m_rows[row].lanes;
    }
    /// The lanes of a register that the caller will change in part.
    [[nodiscard]] Lanes& toChange(std::size_t row) {
        std::ignore = lanes(row);
        return toOverwrite(row);
    }
    /// Writes `values` in the lanes `some`. The register becomes uniform if those are all the `live` lanes, and agree.
    void write(std::size_t row, const Lanes& values, Mask some, Mask live);

private:
    struct alignas(64) Row {
        Lanes lanes;
    };

    // Reading the lanes of a uniform register stores them.
    mutable std::vector<Head> m_heads;
    mutable std::vector<Row> m_rows;
    std::vector<Origin> m_origins;
    Bits m_writes = 0;
};

} // namespace warplens::trace
