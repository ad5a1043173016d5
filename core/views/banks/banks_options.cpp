#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/document/study_choices.hpp"
#include "core/views/banks/memory_report.hpp"
#include "core/views/common/route.hpp"

#include <algorithm>
#include <cctype>

namespace warplens {
namespace {

/// Goes by CUTLASS's habits: `SmemLayoutA` or `sA`, but `SmemLayoutAtom` for a part.
bool isNamedAsShared(const std::string& name) {
    const std::string_view own = unqualified(name);
    const std::string lower = lowercase(own);
    const bool hasPrefix = own.size() > 1 && own[0] == 's' && std::isupper(static_cast<unsigned char>(own[1])) != 0;
    return (hasPrefix || lower.find("smem") != std::string::npos) && lower.find("atom") == std::string::npos;
}

void guessLayouts(Study& study, const Outline& outline) {
    const std::vector<std::string> layouts = namesThatFit(outline, isRouteLayout);
    if (layouts.empty()) {
        return;
    }
    const auto named = std::ranges::find_if(layouts, isNamedAsShared);
    study.smem = named != layouts.end() ? *named : layouts.front();
    // `gA` goes with `sA`, if all its strides are known.
    std::string global = study.smem;
    global[global.size() - unqualified(global).size()] = 'g';
    const auto partner = std::ranges::find(outline.names, global, &NamedValue::name);
    const std::optional<Value> value = partner != outline.names.end() ? partner->value : std::nullopt;
    if (global != study.smem && value && isRouteLayout(*value) && toString(*value).find('?') == std::string::npos) {
        study.gmem = global;
    }
}

/// The first copy that was made for no operand, and the first that was made for one.
std::vector<std::string> firstCopiesIn(const Outline& outline) {
    std::vector<std::string> copies(2);
    int bits = 0;
    for (const NamedValue& named : outline.names) {
        if (const TiledCopy* const copy = named.value ? named.value->get<TiledCopy>() : nullptr) {
            bits = bits == 0 ? copy->atom.valueBits : bits;
            std::string& slot = copies[copy->purpose ? 1 : 0];
            slot = slot.empty() && copy->atom.valueBits == bits ? named.name : slot;
        }
    }
    std::erase(copies, "");
    return copies;
}

} // namespace

std::vector<std::string> namesThatFit(const Outline& outline, bool (*fits)(const Value&)) {
    std::vector<std::string> names;
    for (const NamedValue& named : outline.names) {
        if (named.value && fits(*named.value)) {
            names.push_back(named.name);
        }
    }
    return names;
}

std::vector<std::string> operandsIn(const Outline& outline) {
    std::vector<std::string> operands;
    for (const NamedValue& named : outline.names) {
        for (const char operand : named.value ? operandsOf(*named.value) : "") {
            operands.push_back(named.name + ':' + operand);
        }
    }
    return operands.empty() ? std::vector<std::string>{"A", "B", "C"} : operands;
}

std::vector<std::string> copiesOnOffer(const Study& study, const Outline* outline) {
    const auto isTiled = [](const Value& value) { return value.get<TiledCopy>() != nullptr; };
    std::vector<std::string> names = outline != nullptr ? namesThatFit(*outline, isTiled) : std::vector<std::string>();
    for (const std::string& copy : study.copies) {
        if (std::ranges::count(names, copy) == 0) {
            names.push_back(copy);
        }
    }
    return names;
}

void toggleCopy(Study& study, const std::string& name) {
    if (std::erase(study.copies, name) == 0) {
        study.copies.push_back(name);
    }
    study.preview = 0;
    study.goTo(std::nullopt);
}

std::size_t copyToDraw(const MemoryReport& report, const Study& study) {
    std::size_t worst = 0;
    for (std::size_t copy = 1; report.shared && copy < report.copies.size(); ++copy) {
        worst = report.tallyOf(0, copy).total.excess() >= report.tallyOf(0, worst).total.excess() ? copy : worst;
    }
    return std::min(study.copy.value_or(worst), report.copies.size() - 1);
}

Study withGuesses(Study study, const Outline& outline) {
    if (study.kind == Study::Kind::Handover && study.from.empty() && study.to.empty()) {
        const std::vector<std::string> tiled =
            namesThatFit(outline, [](const Value& value) { return value.get<TiledMma>() != nullptr; });
        const std::vector<std::string> mmas =
            tiled.empty() ? namesThatFit(outline, [](const Value& value) { return value.get<MmaAtom>() != nullptr; })
                          : tiled;
        study.from = mmas.empty() ? "C" : mmas.front() + ":C";
        study.to = mmas.empty() ? "A" : mmas[std::min<std::size_t>(1, mmas.size() - 1)] + ":A";
    }
    const bool isAboutMemory = study.kind == Study::Kind::Banks || study.kind == Study::Kind::Way;
    if (isAboutMemory && study.smem.empty() && study.gmem.empty() && study.copies.empty()) {
        guessLayouts(study, outline);
        study.copies = firstCopiesIn(outline);
    }
    return study;
}

} // namespace warplens
