#pragma once

// PTX as the source of a trace, from whichever compiler.

#include "core/base/file_access.hpp"
#include "core/kernel/ptx/debug_info.hpp"

#include <span>

namespace warplens::trace {

/// True for a file of the toolkit, of a device library, or of Triton's own language.
[[nodiscard]] bool isPathOfLibrary(const std::string& path);

/// A kernel's name in the source, without its parameters.
[[nodiscard]] std::string plainNameOf(const ptx::Function& kernel);

/// In code that warplens has not prepared, nothing tells an early `return` from a branch around a barrier. So no
/// barrier is to wait for a thread that has left.
void treatReturnsAsExits(ptx::Module& module);

/// Parses PTX with the lines of the files that it names, apart from those of libraries. If it names none, its own lines
/// count. The files' texts are read if they lie where it says, or beside it. Throws InputError.
[[nodiscard]] ptx::Module givenModuleOf(const std::string& text, const FileAccess& access, const ReadText& readText);

/// The names of a module's kernels, without their parameters.
[[nodiscard]] std::vector<std::string> kernelsIn(const ptx::Module& module);

/// The index in ptx::Module::functions of the kernel with that name or symbol, or of the only one if `wanted` is empty.
/// Throws InputError.
[[nodiscard]] std::size_t kernelIn(const ptx::Module& module, const std::string& wanted);

/// The module's debug data. A kernel's parameter that it does not describe gets a field that tells whether the code
/// seems to take it for a pointer or a float, but no size, so that its argument may say otherwise.
[[nodiscard]] ptx::DebugInfo givenInfoOf(const ptx::Module& module, std::size_t kernel);

/// What the kernel says about its launch, in the form of a source's `<<<…>>>`. It does not tell how much dynamic shared
/// memory it needs, so it gets as much as any kernel may have unasked.
[[nodiscard]] std::vector<std::vector<std::int64_t>> launchBoundsOf(const ptx::Function& kernel);

/// The lines of the module's own text whose instructions touch memory and belong to one of the source's `lines`.
[[nodiscard]] std::vector<std::int32_t> linesOfPtxFor(const ptx::Module& module, std::span<const std::int32_t> lines);

} // namespace warplens::trace
