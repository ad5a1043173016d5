#include "core/base/words.hpp"
#include "core/kernel/ptx/module.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace warplens::ptx {

std::string demangled(const std::string& name) {
    const std::unique_ptr<char, decltype(&std::free)> plain(
        name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr) : nullptr, &std::free);
    return plain ? plain.get() : name;
}

std::string ownNameOf(const std::string& symbol) {
    const std::string full = demangled(symbol);
    // A function's variable is mangled as _ZZ<function>E<length><name>.
    for (std::size_t length = 1; full.starts_with("_ZZ") && length + 8 < full.size(); ++length) {
        const std::string_view before = std::string_view(full).substr(0, full.size() - length);
        if (!isDigit(full[before.size()]) && before.ends_with('E' + std::to_string(length))) {
            return full.substr(before.size());
        }
    }
    return full.substr(full.rfind(':') + 1);
}

} // namespace warplens::ptx
