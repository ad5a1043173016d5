#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace warplens::trace {

/// A set of blocks or of clusters, by their numbers.
class NumberSet {
public:
    struct Range {
        std::int64_t begin = 0;
        std::int64_t end = 0;
    };

    NumberSet() = default;
    explicit NumberSet(Range range) { insert(range); }

    void insert(Range range);
    void insert(std::int64_t number) { insert({number, number + 1}); }

    [[nodiscard]] std::int64_t size() const { return m_size; }
    [[nodiscard]] bool contains(std::int64_t number) const;
    /// The ranges are ascending, and no two of them touch.
    [[nodiscard]] const std::vector<Range>& ranges() const { return m_ranges; }
    [[nodiscard]] NumberSet without(const NumberSet& other) const;

private:
    std::vector<Range> m_ranges;
    std::int64_t m_size = 0;
};

/// Which blocks of a launch are to be traced.
struct BlockChoice {
    enum class Kind : std::uint8_t {
        Automatic, ///< All blocks, or a sample if that would take more than a few seconds.
        All,
        Sample,
        Listed
    };

    Kind kind = Kind::Automatic;
    NumberSet listed;
};

/// Parses "all", "sample", or a list such as "0,17,40-43". An empty text is Automatic. Throws InputError.
[[nodiscard]] BlockChoice parseBlockChoice(std::string_view text);

} // namespace warplens::trace
