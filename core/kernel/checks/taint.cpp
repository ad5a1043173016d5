#include "core/kernel/checks/taint.hpp"

namespace warplens::trace {

Taint LaneTaints::at(std::size_t entry, Mask tainted, int lane) const {
    if ((tainted & maskOf(lane)) == 0) {
        return {};
    }
    const Entry& held = m_entries[entry];
    return (held.stored & maskOf(lane)) != 0 ? m_rows[held.row - 1][lane] : Taint{~Bits{0}};
}

void LaneTaints::set(std::size_t entry, Mask& tainted, int lane, Taint taint) {
    if (!taint) {
        tainted &= ~maskOf(lane);
        return;
    }
    tainted |= maskOf(lane);
    Entry& held = m_entries[entry];
    if (held.row == 0 && m_rows.size() < maxRows) {
        m_rows.emplace_back();
        held.row = static_cast<std::uint32_t>(m_rows.size());
    }
    if (held.row != 0) {
        held.stored |= maskOf(lane);
        m_rows[held.row - 1][lane] = taint;
    }
}

void LaneTaints::forget(std::size_t first, std::size_t end, Mask lanes) {
    m_entries.resize(std::max(m_entries.size(), end));
    for (Entry& entry : std::span(m_entries).subspan(first, m_rows.empty() ? 0 : end - first)) {
        entry.stored &= ~lanes;
    }
}

Taint ByteTaints::at(Offset offset) {
    if (isSurelyClean() || isClean(offset, 1)) {
        return {};
    }
    const auto* const tags = m_tags.find(offset / tagsInPage);
    return {*m_bits.toRead(offset), tags != nullptr ? (*tags)[offset % tagsInPage] : 0};
}

void ByteTaints::set(Offset offset, Taint taint) {
    clear(offset, 1);
    if (taint) {
        *m_bits.toWrite(offset) = static_cast<std::uint8_t>(taint.bits);
        m_tags.own(offset / tagsInPage)[offset % tagsInPage] = taint.tag;
        ++m_maxTainted;
    }
}

void ByteTaints::clear(Offset offset, int bytes) {
    if (!isSurelyClean() && !isClean(offset, bytes)) {
        for (std::uint8_t& bits : std::span(m_bits.toWrite(offset), bytes)) {
            m_maxTainted -= std::exchange(bits, 0) != 0 ? 1 : 0;
        }
    }
}

} // namespace warplens::trace
