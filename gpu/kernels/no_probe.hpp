#pragma once

#include <stdexcept>

namespace warplens {

/// Thrown when the input is valid, but no kernel can measure it. The message says why.
class NoProbe : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

} // namespace warplens
