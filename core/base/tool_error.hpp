#pragma once

#include <stdexcept>

namespace warplens {

/// Something outside warplens, such as a compiler or a GPU, is missing or has failed. The user's input may be fine.
class ToolError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

} // namespace warplens
