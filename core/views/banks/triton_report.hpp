#pragma once

#include "core/lang/value/value.hpp"
#include "core/linear/shared_access.hpp"
#include "core/views/banks/memory_report.hpp"

namespace warplens {

struct TritonQuestion {
    std::vector<Value> layouts;     ///< The buffer, and then each tensor that is moved to or from it.
    std::vector<std::string> names; ///< Those of the tensors.
    std::string elementBits;        ///< The width that the user has given, for layouts that have no element type.
    int sm = 0;                     ///< The compute capability, unless the module names one.
    bool seeksFixes = false;
};

/// Counts the bank conflicts of Triton's accesses. Throws InputError, also for AMD's GPUs.
///
/// Where a tensor does not say how it is moved, a `dot_op` reads, and the first of the others writes unless there is a
/// writer already. If Gluon's `bank_conflicts` would give another count for such a tensor than its instructions have,
/// that count comes first, and the one of its instructions after all the others.
[[nodiscard]] MemoryReport reportOn(const TritonQuestion& question);

/// How `tensor` is moved to or from `buffer`. `elementBits` and `sm` hold where the types do not say. Throws InputError
/// for AMD's GPUs, and if the width of the elements is not known.
[[nodiscard]] linear::AccessRequest requestFor(const linear::TritonType& tensor, const linear::TritonType& buffer,
                                               int elementBits, int sm);

/// What sets a swizzle apart from others, such as "vec 8, perPhase 2, maxPhase 4".
[[nodiscard]] std::string swizzleText(const linear::Encoding& swizzle);

} // namespace warplens
