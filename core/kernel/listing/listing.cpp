#include "core/kernel/listing/listing.hpp"

#include "core/base/text.hpp"
#include "core/kernel/compiler/compilation.hpp"
#include "core/kernel/ptx/debug_info.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace warplens {

void addLine(Listing& listing, std::string_view line, std::int32_t origin) {
    listing.text.append(line).push_back('\n');
    listing.origins.push_back(origin);
}

Listing cudaListing(const std::string& source) {
    Listing listing{source.ends_with('\n') ? source : source + '\n'};
    listing.origins.resize(std::ranges::count(listing.text, '\n'));
    std::iota(listing.origins.begin(), listing.origins.end(), 1);
    return listing;
}

Listing ptxListing(const ptx::Module& module) {
    std::map<std::size_t, const ptx::Instruction*> byEnd;
    for (const ptx::Function& function : module.functions) {
        for (const ptx::Instruction& instruction : function.instructions) {
            byEnd[instruction.text.end] = &instruction;
        }
    }
    Listing listing;
    for (const std::string_view line : ptx::linesOfCode(module.text)) {
        const auto start = static_cast<std::size_t>(line.data() - module.text.data());
        const auto next = byEnd.upper_bound(start);
        if (!trimmed(line).starts_with("//")) {
            addLine(listing, line,
                    next != byEnd.end() && next->second->text.begin < start + line.size() ? next->second->line : 0);
        }
    }
    return listing;
}

/// nvdisasm puts `//## File "a.cu", line 7` before instructions. For inlined code, the calls follow in turn.
Listing sassListing(std::string_view text) {
    Listing listing;
    std::int32_t origin = 0;
    bool isPlaced = false;
    for (const std::string_view line : split(text, "\n")) {
        const std::string_view code = trimmed(line);
        const std::string mark = fmt::format(R"({}", line )", compiler::mainName);
        if (code.starts_with("//##")) {
            const std::size_t at = code.find(mark);
            const std::string_view rest = at == std::string_view::npos ? "" : code.substr(at + mark.size());
            origin =
                isPlaced ? origin : static_cast<std::int32_t>(parseNumber(rest.substr(0, rest.find(' '))).value_or(0));
            isPlaced = origin > 0;
        } else if (code.starts_with("/*")) {
            const std::size_t end = std::min(code.find("*/"), code.size() - 2);
            const std::string_view instruction = trimmed(code.substr(end + 2));
            addLine(listing, fmt::format("{}  {}", code.substr(2, end - 2), instruction),
                    instruction.starts_with("NOP") ? 0 : origin);
            isPlaced = false;
        } else if (code.ends_with(':') && !code.starts_with(".text")) {
            addLine(listing, code, 0);
        }
    }
    return listing;
}

} // namespace warplens
