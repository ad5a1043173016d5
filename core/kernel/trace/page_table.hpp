#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace warplens::trace {

/// A sparse row of pages. A copy shares its pages with the original, until one of the two changes a page.
template <class Page>
class PageTable {
public:
    /// Null if the page was never made.
    [[nodiscard]] const Page* find(std::uint64_t number) const {
        const std::uint64_t place = number / pagesInDirectory;
        return place < m_directories.size() && m_directories[place]
                   ? (*m_directories[place])[number % pagesInDirectory].get()
                   : nullptr;
    }

    /// A page that no copy shares. It stays where it is until the table is copied. A new one is given to `prepare`.
    template <class Prepare>
    [[nodiscard]] Page& own(std::uint64_t number, const Prepare& prepare) {
        const std::uint64_t place = number / pagesInDirectory;
        if (place >= m_directories.size()) {
            m_directories.resize(place + 1);
        }
        std::shared_ptr<Page>& page = unshared(m_directories[place])[number % pagesInDirectory];
        if (!page) {
            prepare(unshared(page));
        }
        return unshared(page);
    }
    [[nodiscard]] Page& own(std::uint64_t number) {
        return own(number, [](const Page&) {});
    }

    /// Calls `visit(number, page)` in ascending order.
    template <class Visit>
    void forEach(const Visit& visit) const {
        for (std::uint64_t place = 0; place < m_directories.size(); ++place) {
            for (std::uint64_t i = 0; m_directories[place] && i < pagesInDirectory; ++i) {
                if (const Page* const page = (*m_directories[place])[i].get()) {
                    visit(place * pagesInDirectory + i, *page);
                }
            }
        }
    }

private:
    static constexpr std::uint64_t pagesInDirectory = 256;
    using Directory = std::array<std::shared_ptr<Page>, pagesInDirectory>;

    template <class Part>
    static Part& unshared(std::shared_ptr<Part>& part) {
        if (part.use_count() != 1) [[unlikely]] {
            part = part ? std::make_shared<Part>(*part) : std::make_shared<Part>();
        }
        return *part;
    }

    std::vector<std::shared_ptr<Directory>> m_directories;
};

} // namespace warplens::trace
