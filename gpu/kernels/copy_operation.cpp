#include "gpu/kernels/copy_operation.hpp"

#include "gpu/kernels/no_probe.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>

namespace warplens {
namespace {

std::int64_t bytesOf(const CopyAtom& atom, Side side) {
    const std::int64_t bits = checkedProduct(size(atom.layouts.of(side).shape()[1]).value(), atom.valueBits);
    return bits % 8 == 0 ? bits / 8 : 0;
}

CopyOperation::Kind kindOf(const std::string& ptx) {
    using Kind = CopyOperation::Kind;
    constexpr auto kinds = std::to_array<std::pair<std::string_view, Kind>>({{"ld, st", Kind::Vector},
                                                                             {"cp.async", Kind::Async},
                                                                             {"ldmatrix", Kind::MatrixLoad},
                                                                             {"stmatrix", Kind::MatrixStore},
                                                                             {"movmatrix", Kind::Transpose}});
    for (const auto& [start, kind] : kinds) {
        if (ptx.starts_with(start) && (kind <= Kind::Async || ptx.ends_with(".b16"))) {
            return kind;
        }
    }
    throw NoProbe(ptx.starts_with("shfl") ? "it is a routine of CuTe's rather than a single instruction"
                                          : "it needs sm_100 or later, and has no probe");
}

} // namespace

CopyOperation::CopyOperation(const CopyInstruction& instruction, const CopyAtom& atom)
    : m_ptx(instruction.ptx), m_kind(kindOf(m_ptx)), m_takesSize(instruction.name.ends_with("_ZFILL")),
      m_sourceBytes(bytesOf(atom, Side::Source)), m_destinationBytes(bytesOf(atom, Side::Destination)) {
    const bool isVector = m_sourceBytes <= 16 && std::has_single_bit(static_cast<std::uint64_t>(m_sourceBytes));
    if (threads() == 1 && (!isVector || m_sourceBytes != m_destinationBytes)) {
        throw NoProbe("a single load or store must move 1, 2, 4, 8 or 16 bytes, and cannot convert them");
    }
    if (m_kind == Kind::Async && m_sourceBytes < (m_ptx.starts_with("cp.async.cg") ? 16 : 4)) {
        throw NoProbe(fmt::format("{} cannot move {} bytes", m_ptx, m_sourceBytes));
    }
}

std::string_view CopyOperation::name() const {
    return m_kind == Kind::Vector ? "vectors"
                                  : std::string_view(m_ptx).substr(0, m_ptx.find('.', std::string_view("cp.").size()));
}

std::string CopyOperation::description() const {
    return threads() == 1 ? fmt::format("{} of {} bytes{}", m_ptx, m_sourceBytes, m_takesSize ? ", with a size" : "")
                          : m_ptx;
}

bool CopyOperation::isAddressed(Side side) const {
    return threads() == 1 || m_kind == (side == Side::Source ? Kind::MatrixLoad : Kind::MatrixStore);
}

Target CopyOperation::target() const {
    const std::array targets{Target(), Target{"7.0", 80}, Target{"6.5", 75}, Target{"7.8", 90}, Target{"7.8", 75}};
    return targets[static_cast<std::size_t>(m_kind)];
}

void CopyOperation::issue(const Pointer& from, const Pointer& to) const {
    Kernel& kernel = *from.kernel;
    if (m_kind == Kind::Async) {
        kernel.write(fmt::format("{} [{}], [{}], {}{}", m_ptx, to.address, from.address, m_sourceBytes,
                                 m_takesSize ? fmt::format(", {}", m_sourceBytes) : ""));
        kernel.write("cp.async.wait_all");
        return;
    }
    if (m_sourceBytes < 4) {
        copyElement({from, 0}, {to, 0}, static_cast<int>(8 * m_sourceBytes));
        return;
    }
    const Registers registers(kernel, m_kind == Kind::MatrixLoad ? m_destinationBytes : m_sourceBytes);
    if (m_kind == Kind::MatrixLoad) {
        kernel.write(fmt::format("{} {}, [{}]", m_ptx, registers.list(), from.address));
    } else {
        registers.load(from);
    }
    if (m_kind == Kind::Transpose) {
        kernel.write(fmt::format("{0} {1}, {1}", m_ptx, registers.first()));
    }
    if (m_kind == Kind::MatrixStore) {
        kernel.write(fmt::format("{} [{}], {}", m_ptx, to.address, registers.list()));
    } else {
        registers.store(to);
    }
}

} // namespace warplens
