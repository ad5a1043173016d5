#pragma once

#include "core/cute/atoms/copy_atom.hpp"
#include "gpu/kernels/kernel.hpp"

namespace warplens {

/// A copying instruction, with the sizes of its two sides and neither of their layouts.
class CopyOperation {
public:
    enum class Kind : std::uint8_t { Vector, Async, MatrixLoad, MatrixStore, Transpose };

    /// `atom` gives the sizes. Throws NoProbe.
    CopyOperation(const CopyInstruction& instruction, const CopyAtom& atom);

    [[nodiscard]] Kind kind() const { return m_kind; }
    /// "ldmatrix", "vectors".
    [[nodiscard]] std::string_view name() const;
    /// The instruction and its width.
    [[nodiscard]] std::string description() const;
    [[nodiscard]] std::int64_t threads() const {
        return m_kind == Kind::Vector || m_kind == Kind::Async ? 1 : warpSize;
    }
    /// What one thread holds, or gives the address of.
    [[nodiscard]] std::int64_t bytes(Side side) const {
        return side == Side::Source ? m_sourceBytes : m_destinationBytes;
    }
    /// True if on that side a thread gives an address, and not registers.
    [[nodiscard]] bool isAddressed(Side side) const;
    [[nodiscard]] bool needsShared(Side side) const {
        return isAddressed(side) && m_kind != Kind::Vector && (m_kind != Kind::Async || side == Side::Destination);
    }
    [[nodiscard]] Target target() const;

    /// Registers are loaded from `from` or stored to `to`. The copy is complete afterwards, for this thread.
    void issue(const Pointer& from, const Pointer& to) const;

private:
    std::string m_ptx;
    Kind m_kind = Kind::Vector;
    bool m_takesSize = false; ///< The form of cp.async that can fill with zeros.
    std::int64_t m_sourceBytes;
    std::int64_t m_destinationBytes;
};

} // namespace warplens
