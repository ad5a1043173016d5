#include "core/kernel/checks/taint.hpp"

namespace warplens::trace {

Taint LaneTaints::at(std::size_t entry, int lane) const {
    const Entry& held = m_entries[entry];
    if ((held.stored & maskOf(lane)) != 0) {
        return m_rows[held.row - 1][lane];
    }
    return {(held.tainted & maskOf(lane)) != 0 ? ~Bits{0} : 0};
}

void LaneTaints::set(std::size_t entry, int lane, Taint taint) {
    clear(entry, maskOf(lane));
    if (!taint) {
        return;
    }
    Entry& held = m_entries[entry];
    held.tainted |= maskOf(lane);
    if (held.row == 0 && m_rows.size() < maxRows) {
        m_rows.emplace_back();
        held.row = static_cast<std::uint32_t>(m_rows.size());
    }
    if (held.row != 0) {
        held.stored |= maskOf(lane);
        m_rows[held.row - 1][lane] = taint;
    }
}

void LaneTaints::reset(std::size_t first, std::size_t end, Mask lanes, bool isUnwritten) {
    m_entries.resize(std::max(m_entries.size(), end));
    for (Entry& entry : std::span(m_entries).subspan(first, end - first)) {
        entry.tainted = isUnwritten ? entry.tainted | lanes : entry.tainted & ~lanes;
        entry.stored &= ~lanes;
    }
}

void LaneTaints::copy(std::size_t to, std::size_t from, Mask lanes) {
    const Entry source = m_entries[from];
    if (to != from) {
        clear(to, lanes);
        m_entries[to].tainted |= source.tainted & lanes;
        forEachLane(source.stored & lanes, [&](int lane) { set(to, lane, at(from, lane)); });
    }
}

Taint ByteTaints::at(std::size_t offset) const {
    if (isClean(offset, 1)) {
        return {};
    }
    const std::size_t page = offset / bytesInPage;
    return {m_bits[offset], page < m_tags.size() && m_tags[page] ? (*m_tags[page])[offset % bytesInPage] : 0};
}

void ByteTaints::set(std::size_t offset, Taint taint) {
    if (!taint) {
        clear(offset, 1);
        return;
    }
    const std::size_t page = offset / bytesInPage;
    m_bits.resize(std::max(m_bits.size(), offset + 1));
    m_tags.resize(std::max(m_tags.size(), page + 1));
    if (!m_tags[page]) {
        m_tags[page] = std::make_unique<std::array<Tag, bytesInPage>>();
    }
    m_bits[offset] = static_cast<std::uint8_t>(taint.bits);
    (*m_tags[page])[offset % bytesInPage] = taint.tag;
}

} // namespace warplens::trace
