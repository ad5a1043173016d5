#pragma once

#include "core/kernel/frontend/calls.hpp"
#include "core/kernel/frontend/device_source.hpp"
#include "core/kernel/frontend/host_code.hpp"

namespace warplens::frontend {

/// True if a launch leaves some of its kernel's template arguments to be deduced, or writes them with `decltype`.
[[nodiscard]] bool needsDeduction(const KernelLaunch& launch, const Functions& functions, const TranslationUnit& unit);

/// Writes code with which the compiler works out the instance that a launch runs. It returns nothing if the launch is
/// in a class, or in a template that the source never uses.
///
/// Each function from the kernel up to the first caller that is no template gets a stand-in, which keeps only the
/// declarations that the types depend on. None is ever run. For `void start(float* p) { twice<<<1, 4>>>(p); }` it is:
///
///     template <class T> struct instance { static constexpr auto kernel = &twice<T>; };
///     template <class T> instance<T> call0(T* data);
///     auto call1() { float* p = *(float**)nullptr; return decltype(call0(p))(); }
[[nodiscard]] std::optional<Wanted> instantiationOf(const KernelLaunch& launch, const Functions& functions,
                                                    const TranslationUnit& unit, HostCode& host);

} // namespace warplens::frontend
