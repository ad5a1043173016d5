#pragma once

#include "core/cute/atoms/copy_atom.hpp"
#include "gpu/kernels/kernel.hpp"

namespace warplens {

/// One copy instruction. It knows how many bytes its source and its destination have, but not their layouts.
class CopyOperation {
public:
    enum class Kind : std::uint8_t { Vector, Async, MatrixLoad, MatrixStore, Transpose };

    /// Takes the sizes from `atom`. Throws NoProbe for an instruction that cannot be measured.
    CopyOperation(const CopyInstruction& instruction, const CopyAtom& atom);

    [[nodiscard]] Kind kind() const { return m_kind; }
    /// A short name for messages, such as "ldmatrix" or "vectors".
    [[nodiscard]] std::string_view name() const;
    /// Names the instruction together with its width.
    [[nodiscard]] std::string description() const;
    [[nodiscard]] std::int64_t threads() const {
        return m_kind == Kind::Vector || m_kind == Kind::Async ? 1 : warpSize;
    }
    /// How many bytes one thread holds in registers on that side, or gives the address of.
    [[nodiscard]] std::int64_t bytes(Side side) const {
        return side == Side::Source ? m_sourceBytes : m_destinationBytes;
    }
    /// True if, on that side, a thread gives an address rather than registers.
    [[nodiscard]] bool isAddressed(Side side) const;
    [[nodiscard]] bool needsShared(Side side) const {
        return isAddressed(side) && m_kind != Kind::Vector && (m_kind != Kind::Async || side == Side::Destination);
    }
    [[nodiscard]] Target target() const;

    /// Writes the code of one copy. A side that is in registers is loaded from `from` or stored to `to`. After that
    /// code, this thread's part of the copy is complete.
    void issue(const Pointer& from, const Pointer& to) const;

private:
    std::string m_ptx;
    Kind m_kind = Kind::Vector;
    bool m_takesSize = false; ///< True for the form of cp.async that can fill up with zeros.
    std::int64_t m_sourceBytes;
    std::int64_t m_destinationBytes;
};

} // namespace warplens
