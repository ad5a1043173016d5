#pragma once

// The values that arguments are written as: numbers, and buffers with their contents. `docs/tracing.md` has the
// notation. Each function throws InputError for a text that does not fit.

#include "core/kernel/trace/data_files.hpp"

namespace warplens::trace {

/// The limit on the size of one buffer, which is more than any GPU's memory.
inline constexpr std::int64_t maxBufferBytes = std::int64_t{256} << 30;
/// The limit on bytes that must all be in memory at once: a kernel's variables, or one period of random contents.
inline constexpr std::int64_t maxEagerBytes = std::int64_t{64} << 20;

[[nodiscard]] std::optional<ptx::Type> numberTypeNamed(std::string_view name);
[[nodiscard]] bool isBufferType(std::string_view name);

[[nodiscard]] Bits numberOf(std::string_view given, ptx::Type type);
/// Stores a number, unless it would lie outside `bytes`.
void putNumber(std::vector<std::uint8_t>& bytes, std::int64_t offset, ptx::Type type, Bits value);

/// The file of that name, which must have as many numbers as the array.
[[nodiscard]] std::shared_ptr<const NpyArray> fileFor(const Array& array, std::string_view name,
                                                      const DataFiles& files);

/// `rule` is empty, "iota", "random", numbers that repeat, or the name of a file.
void fill(Array& array, std::string_view rule, const DataFiles& files);

/// `text` is "float[8,8]" or "float[8][8]", and after a colon or an equals sign its contents. Or it names a file.
[[nodiscard]] Array bufferOf(std::string name, std::string_view text, const ptx::Field& pointer,
                             const DataFiles& files);

} // namespace warplens::trace
