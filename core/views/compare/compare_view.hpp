#pragma once

#include "core/views/common/view_type.hpp"
#include "core/views/compare/operand_handover.hpp"

namespace warplens {

/// The two fragments that are compared, each as NAME:OPERAND or as a tensor of Triton's.
struct CompareOptions {
    std::string from;
    std::string to;

    bool operator==(const CompareOptions&) const = default;
};

extern const OptionsType compareOptionsType;

/// Draws the threads that hold each element beside those that need it.
extern const ViewType compareView;

/// Null unless the result is of that view.
[[nodiscard]] std::shared_ptr<const OperandHandover> handoverOf(const Result& result);

/// "mma:A", "mma:B" and so on, for every MMA and copy, and Triton's tensors. Those of a last statement without a name
/// are "A", "B" and "C".
[[nodiscard]] std::vector<std::string> operandsIn(const Outline& outline);

} // namespace warplens
