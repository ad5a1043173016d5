#include "gpu/kernels/kernel.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace warplens {
namespace {

Word computed(std::string_view operation, const Word& left, const Word& right) {
    Kernel* const kernel = left.kernel != nullptr ? left.kernel : right.kernel;
    if (kernel == nullptr) {
        throw std::logic_error("arithmetic on two constants belongs outside the kernel");
    }
    Word result(*kernel, kernel->newRegister("b32"));
    kernel->write(fmt::format("{} {}, {}, {}", operation, result.text, left.text, right.text));
    return result;
}

Word scaled(const Word& index, std::int64_t factor) {
    return index.kernel != nullptr ? index * factor : Word(std::stoll(index.text) * factor);
}

} // namespace

Word operator+(const Word& left, const Word& right) {
    return computed("add.u32", left, right);
}

Word operator*(const Word& left, const Word& right) {
    return computed("mul.lo.u32", left, right);
}

Word operator/(const Word& left, const Word& right) {
    return computed("div.u32", left, right);
}

Word operator%(const Word& left, const Word& right) {
    return computed("rem.u32", left, right);
}

Word operator&(const Word& left, const Word& right) {
    return computed("and.b32", left, right);
}

Word operator|(const Word& left, const Word& right) {
    return computed("or.b32", left, right);
}

Word operator^(const Word& left, const Word& right) {
    return computed("xor.b32", left, right);
}

Word operator<<(const Word& left, const Word& right) {
    return computed("shl.b32", left, right);
}

Word operator>>(const Word& left, const Word& right) {
    return computed("shr.u32", left, right);
}

Word isBelow(const Word& left, const Word& right) {
    return computed("set.lt.u32.u32", left, right) & 1;
}

Word isSame(const Word& left, const Word& right) {
    return computed("set.eq.u32.u32", left, right) & 1;
}

Word offsetIn(const FlatLayout& layout, const Word& index) {
    Word offset = index.kernel->variable("0");
    std::int64_t period = 1;
    for (const auto& [extent, stride] : layout.runs()) {
        if (stride != 0) {
            offset = offset + index / period % extent * stride;
        }
        period *= extent;
    }
    return offset;
}

Word offsetIn(const MemoryTile& tile, const Word& row, const Word& col) {
    const Word down = offsetIn(tile.down(), row);
    Word offset = down + offsetIn(tile.across(), col);
    if (const std::optional<Swizzle>& swizzle = tile.swizzle()) {
        const Word read = offset & swizzle->readMask();
        offset = offset ^ (swizzle->shift() > 0 ? read >> swizzle->shift() : read << -swizzle->shift());
    }
    return offset;
}

Pointer Pointer::operator+(const Word& bytes) const {
    Pointer moved{kernel, space, kernel->newRegister("b64")};
    kernel->write(fmt::format("mad.wide.u32 {}, {}, 1, {}", moved.address, bytes.text, address));
    return moved;
}

Word Pointer::load(const Word& index, int bits) const {
    const Pointer at = *this + scaled(index, bits / 8);
    Word value(*kernel, kernel->newRegister("b32"));
    kernel->write(fmt::format("ld.{}.u{} {}, [{}]", space, bits, value.text, at.address));
    return value;
}

void Pointer::store(const Word& index, const Word& value, int bits) const {
    const Pointer at = *this + scaled(index, bits / 8);
    const Word held = value.kernel != nullptr ? value : kernel->variable(value.text);
    kernel->write(fmt::format("st.{}.u{} [{}], {}", space, bits, at.address, held.text));
}

void Pointer::reduce(std::string_view operation, const Word& index, const Word& value) const {
    const Pointer at = *this + scaled(index, 4);
    kernel->write(fmt::format("red.{}.{}.u32 [{}], {}", space, operation, at.address, value.text));
}

void copyElement(const PackedElement& from, const PackedElement& to, int bits) {
    if (bits > 32) {
        const Pointer source = from.array + scaled(from.index, bits / 8);
        copyBytes(source, to.array + scaled(to.index, bits / 8), bits / 8);
    } else if (bits >= 8) {
        to.array.store(to.index, from.array.load(from.index, bits), bits);
    } else {
        const std::int64_t perByte = 8 / bits;
        const Word mask = (std::int64_t{1} << bits) - 1;
        const Word byte = from.array.load(from.index / perByte, 8);
        const Word value = (byte >> (from.index % perByte * bits)) & mask;
        const Word shift = to.index % perByte * bits;
        const Word others = (mask << shift) ^ 0xFF;
        const Word kept = to.array.load(to.index / perByte, 8) & others;
        const Word merged = kept | (value << shift);
        to.array.store(to.index / perByte, merged, 8);
    }
}

void copyBytes(const Pointer& from, const Pointer& to, std::int64_t bytes) {
    const int bits = bytes % 4 == 0 ? 32 : 8;
    from.kernel->repeat(bytes * 8 / bits, [&](const Word& index) { to.store(index, from.load(index, bits), bits); });
}

void Kernel::write(std::string_view instruction) {
    m_body.append("    ").append(instruction).append(";\n");
}

std::string Kernel::newRegister(std::string_view type) {
    std::string name = fmt::format("%r{}", m_registers++);
    m_declarations += fmt::format("    .reg .{} {};\n", type, name);
    return name;
}

Word Kernel::variable(const std::string& value) {
    Word word(*this, newRegister("b32"));
    write(fmt::format("mov.u32 {}, {}", word.text, value));
    return word;
}

void Kernel::assign(const Word& variable, const Word& value) {
    write(fmt::format("mov.u32 {}, {}", variable.text, value.text));
}

Pointer Kernel::nextBuffer() {
    Pointer buffer{this, "global", newRegister("b64")};
    write(fmt::format("ld.param.u64 {}, [buffer{}]", buffer.address, m_parameters.size()));
    write(fmt::format("cvta.to.global.u64 {0}, {0}", buffer.address));
    m_parameters.push_back(fmt::format(".param .u64 buffer{}", m_parameters.size()));
    return buffer;
}

Pointer Kernel::localArray(std::int64_t bytes) {
    Pointer array{this, "local", newRegister("b64")};
    m_declarations += fmt::format("    .local .align 16 .b8 array{}[{}];\n", m_registers, (bytes + 15) / 16 * 16);
    write(fmt::format("mov.u64 {}, array{}", array.address, m_registers));
    return array;
}

Pointer Kernel::sharedMemory() {
    Pointer memory{this, "shared", newRegister("b64")};
    write(fmt::format("mov.u64 {}, tiles", memory.address));
    write(fmt::format("add.u64 {0}, {0}, {1}", memory.address, sharedAlignment - 1));
    write(fmt::format("and.b64 {0}, {0}, {1}", memory.address, -sharedAlignment));
    return memory;
}

void Kernel::jumpUnless(std::string_view comparison, const Word& left, const Word& right, const std::string& label) {
    const std::string holds = newRegister("pred");
    write(fmt::format("setp.{}.u32 {}, {}, {}", comparison, holds, left.text, right.text));
    write(fmt::format("@!{} bra {}", holds, label));
}

void Kernel::repeat(const Word& first, const Word& end, const Word& step,
                    const std::function<void(const Word&)>& body) {
    const Word index = variable(first.text);
    const std::string start = newLabel();
    const std::string done = newLabel();
    m_body += start + ":\n";
    write(".pragma \"nounroll\""); // The driver compiles a probe for a single run, so small beats fast.
    jumpUnless("lt", index, end, done);
    body(index);
    assign(index, index + step);
    write("bra " + start);
    m_body += done + ":\n";
}

void Kernel::when(const Word& condition, const std::function<void()>& body) {
    const std::string done = newLabel();
    jumpUnless("ne", condition, 0, done);
    body();
    m_body += done + ":\n";
}

std::string Kernel::finish(const Target& target, std::int64_t threads) const {
    return fmt::format(".version {}\n.target {}\n.address_size 64\n\n.extern .shared .align 16 .b8 tiles[];\n\n"
                       ".visible .entry probe({})\n.maxntid {}, 1, 1\n{{\n{}\n{}    ret;\n}}\n",
                       target.ptxVersion, target.name(), join(m_parameters, ", "), threads, m_declarations, m_body);
}

Registers::Registers(Kernel& kernel, std::int64_t bytes, std::string_view type) : m_type(type) {
    for (std::int64_t held = 0; held < bytes; held += type == "f64" ? 8 : 4) {
        m_names.push_back(kernel.newRegister(type));
    }
}

std::string Registers::list() const {
    return "{" + join(m_names, ", ") + "}";
}

void Registers::transfer(const Pointer& memory, bool isLoad) const {
    const std::size_t bytesEach = m_type == "f64" ? 8 : 4;
    for (std::size_t done = 0, count = 16 / bytesEach; done < m_names.size(); done += count) {
        while (done + count > m_names.size()) {
            count /= 2;
        }
        const std::string form =
            fmt::format("{}{}.{}", memory.space, count > 1 ? fmt::format(".v{}", count) : "", m_type);
        const std::string names = "{" + join(std::span(m_names).subspan(done, count), ", ") + "}";
        const std::string address = fmt::format("[{}+{}]", memory.address, done * bytesEach);
        memory.kernel->write(isLoad ? fmt::format("ld.{} {}, {}", form, names, address)
                                    : fmt::format("st.{} {}, {}", form, address, names));
    }
}

} // namespace warplens
