#pragma once

#include "core/linear/encoding.hpp"

namespace warplens::linear {

/// A layout that is being built, and is not yet fitted to a tensor. Each new basis continues its dimension where the
/// last one stopped.
class Pattern {
public:
    struct Basis {
        std::string_view input;
        Coordinate coordinate;
    };

    /// `repeated` is the input that repeats the pattern over a larger tensor.
    Pattern(std::size_t rank, std::string_view repeated) : m_reach(rank, 1), m_repeated(repeated) {}

    /// Lets `count` more values of the input step along `dim`. A count of 0 adds nothing.
    void step(std::string_view input, std::size_t dim, std::int64_t count);
    /// Lets `count` more values of the input hold the same elements.
    void copy(std::string_view input, std::int64_t count);
    void add(std::string_view input, Coordinate basis);

    [[nodiscard]] std::size_t rank() const { return m_reach.size(); }
    [[nodiscard]] std::span<const Basis> bases() const { return m_bases; }
    /// The smallest shape that holds the pattern.
    [[nodiscard]] const Shape& reach() const { return m_reach; }

    /// The dimensions along which it is repeated, the first one first.
    std::vector<std::int64_t> repeatOrder;
    /// The bases of the CTAs in a cluster, in units of one CTA's part of the tensor.
    std::vector<Coordinate> cluster;

    /// Into how many parts the cluster splits each dimension.
    [[nodiscard]] Shape parts() const;
    [[nodiscard]] Shape shapePerCta(const Shape& shape) const;

    /// Repeats the pattern until it covers a CTA's part of `shape`, and turns the bases outside that into zeros.
    [[nodiscard]] LinearLayout fittedTo(const Shape& shape) const;

private:
    std::vector<Basis> m_bases;
    Shape m_reach;
    std::string_view m_repeated;
};

/// Reads the encoding's `CGALayout`. Throws InputError unless it gives each part of the tensor to some CTA.
[[nodiscard]] std::vector<Coordinate> clusterOf(const Encoding& encoding);

/// The dimensions from the last to the first.
[[nodiscard]] std::vector<std::int64_t> rowMajorOrder(std::size_t rank);

/// The pattern whose bases the encoding lists under the names of `inputs`. Throws InputError if they leave elements
/// out.
[[nodiscard]] Pattern listedPattern(const Encoding& encoding, std::span<const char* const> inputs);

} // namespace warplens::linear
