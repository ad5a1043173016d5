#pragma once

#include "core/cute/analysis/memory_tile.hpp"
#include "gpu/kernels/target.hpp"

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

class Kernel;

/// A 32-bit unsigned number in a generated kernel, which is either a constant or a register. Doing arithmetic on Words
/// appends the PTX instruction for it to the kernel.
struct Word {
    Word(std::int64_t constant) : text(std::to_string(static_cast<std::uint32_t>(constant))) {}
    Word(Kernel& owner, std::string name) : kernel(&owner), text(std::move(name)) {}

    Kernel* kernel = nullptr;
    std::string text;
};

// In each of these operators, at least one side must be a register.
Word operator+(const Word& left, const Word& right);
Word operator*(const Word& left, const Word& right);
Word operator/(const Word& left, const Word& right);
Word operator%(const Word& left, const Word& right);
Word operator&(const Word& left, const Word& right);
Word operator|(const Word& left, const Word& right);
Word operator^(const Word& left, const Word& right);
Word operator<<(const Word& left, const Word& right);
Word operator>>(const Word& left, const Word& right);
/// These comparisons give 1 for true and 0 for false.
[[nodiscard]] Word isBelow(const Word& left, const Word& right);
[[nodiscard]] Word isSame(const Word& left, const Word& right);

/// Writes the code that computes `layout(index)`. `index` must be a register, and less than the layout's size.
[[nodiscard]] Word offsetIn(const FlatLayout& layout, const Word& index);
[[nodiscard]] Word offsetIn(const MemoryTile& tile, const Word& row, const Word& col);

/// An address in a generated kernel.
struct Pointer {
    Kernel* kernel;
    std::string_view space; ///< The state space: "global", "shared" or "local".
    std::string address;

    [[nodiscard]] Pointer operator+(const Word& bytes) const;
    /// Loads entry `index` of an array of 8-, 16- or 32-bit numbers.
    [[nodiscard]] Word load(const Word& index, int bits = 32) const;
    void store(const Word& index, const Word& value, int bits = 32) const;
    /// Atomically combines `value` with entry `index`. `operation` is "add" or "max".
    void reduce(std::string_view operation, const Word& index, const Word& value) const;
};

/// Element `index` of an array whose elements are packed from the low bits up.
struct PackedElement {
    Pointer array;
    Word index;
};

/// Copies one element of `bits` bits. If that is less than 8, no other thread may write to the same byte.
void copyElement(const PackedElement& from, const PackedElement& to, int bits);
/// Makes one thread copy `bytes` bytes. Unless that is a multiple of 4, it must be small.
void copyBytes(const Pointer& from, const Pointer& to, std::int64_t bytes);

/// Writes the PTX of one kernel, named `probe`, whose parameters are buffers.
class Kernel {
public:
    Kernel() = default;
    Kernel(const Kernel&) = delete;
    Kernel& operator=(const Kernel&) = delete;

    void write(std::string_view instruction);
    /// Declares a register and returns its name. `type` is a PTX type such as "b32", "b64" or "f64".
    [[nodiscard]] std::string newRegister(std::string_view type);
    /// Declares a register that starts with `value`, which may be a special register such as `%tid.x`.
    [[nodiscard]] Word variable(const std::string& value);
    void assign(const Word& variable, const Word& value);

    // The next three functions must be called outside any loop or branch.
    [[nodiscard]] Pointer nextBuffer();
    [[nodiscard]] Pointer localArray(std::int64_t bytes);
    /// The launch's shared memory, aligned to sharedAlignment. The launch must ask for that many bytes more than it
    /// uses.
    [[nodiscard]] Pointer sharedMemory();
    static constexpr std::int64_t sharedAlignment = 1024;

    void repeat(const Word& count, const std::function<void(const Word& index)>& body) { repeat(0, count, 1, body); }
    void repeat(const Word& first, const Word& end, const Word& step,
                const std::function<void(const Word& index)>& body);
    void when(const Word& condition, const std::function<void()>& body);
    void barrier() { write("bar.sync 0"); }

    [[nodiscard]] std::string finish(const Target& target, std::int64_t threads) const;

private:
    [[nodiscard]] std::string newLabel() { return "L" + std::to_string(m_labels++); }
    void jumpUnless(std::string_view comparison, const Word& left, const Word& right, const std::string& label);

    std::string m_declarations;
    std::string m_body;
    std::vector<std::string> m_parameters;
    int m_registers = 0;
    int m_labels = 0;
};

/// The registers of one operand of an instruction.
class Registers {
public:
    /// `type` is "b32" or "f64".
    Registers(Kernel& kernel, std::int64_t bytes, std::string_view type = "b32");

    /// Loads all the registers. The address must be aligned to 16 bytes, or to their total size if that is less.
    void load(const Pointer& from) const { transfer(from, true); }
    void store(const Pointer& to) const { transfer(to, false); }
    /// The registers as a PTX vector, such as `{%r1, %r2}`.
    [[nodiscard]] std::string list() const;
    [[nodiscard]] const std::string& first() const { return m_names.front(); }

private:
    void transfer(const Pointer& memory, bool isLoad) const;

    std::string_view m_type;
    std::vector<std::string> m_names;
};

} // namespace warplens
