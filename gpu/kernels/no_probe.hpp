#pragma once

#include <stdexcept>

namespace warplens {

/// The input is sound, but no kernel can measure it. The message says why.
class NoProbe : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

} // namespace warplens
