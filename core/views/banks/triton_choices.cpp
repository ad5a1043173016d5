#include "core/views/banks/triton_choices.hpp"

#include "core/linear/triton_type.hpp"
#include "core/views/common/expressions.hpp"

#include <algorithm>

namespace warplens {
namespace {

constexpr std::size_t maxAccesses = 16;

bool haveSameLayout(const std::optional<Value>& left, const std::optional<Value>& right) {
    if (!left || !right) {
        return false;
    }
    const auto& one = left->as<linear::TritonType>();
    const auto& other = right->as<linear::TritonType>();
    return &one == &other || (one.shape() == other.shape() && one.facts.element == other.facts.element &&
                              one.facts.use == other.facts.use && one.facts.allocation == other.facts.allocation &&
                              one.encoding() == other.encoding());
}

} // namespace

std::string accessNameOf(const Transfer& transfer) {
    return std::array{"", "load ", "store ", "copy "}[static_cast<std::size_t>(transfer.kind)] + transfer.tensor().name;
}

std::vector<const Transfer*> transfersOn(const Value& buffer, const Outline& outline) {
    std::vector<const Transfer*> found;
    for (const Transfer& transfer : outline.transfers) {
        const auto isAlike = [&](const Transfer* other) {
            return haveSameLayout(other->tensor().value, transfer.tensor().value);
        };
        if (found.size() < maxAccesses && transfer.kind != Transfer::Kind::Conversion && transfer.tensor().value &&
            haveSameLayout(transfer.buffer().value, buffer) && std::ranges::none_of(found, isAlike)) {
            found.push_back(&transfer);
        }
    }
    return found;
}

BanksOptions optionsFor(const Transfer& transfer, const Outline& outline) {
    BanksOptions options{.smem = transfer.buffer().name, .copies = {accessNameOf(transfer)}, .copy = 0};
    const std::optional<Value>& buffer = transfer.buffer().value;
    for (const Transfer* other : buffer ? transfersOn(*buffer, outline) : std::vector<const Transfer*>()) {
        if (!haveSameLayout(other->tensor().value, transfer.tensor().value) && options.copies.size() < maxAccesses) {
            options.copies.push_back(accessNameOf(*other));
        }
    }
    return options;
}

std::vector<CopyChoice> tritonChoices(const BanksOptions& options, const Outline& outline) {
    const auto tile = std::ranges::find(outline.names, options.smem, &NamedValue::name);
    const std::optional<Value> buffer = tile != outline.names.end() ? tile->value : std::nullopt;
    std::vector<CopyChoice> choices;
    if (!buffer || !isTritonBuffer(*buffer)) {
        return choices;
    }
    const auto isChosenAs = [&](const Transfer& listed) {
        return std::ranges::any_of(outline.transfers, [&](const Transfer& other) {
            return haveSameLayout(other.tensor().value, listed.tensor().value) &&
                   std::ranges::count(options.copies, accessNameOf(other)) > 0;
        });
    };
    for (const Transfer* transfer : transfersOn(*buffer, outline)) {
        if (!isChosenAs(*transfer)) {
            choices.push_back(
                {accessNameOf(*transfer), accessNameOf(*transfer), transfer->kind != Transfer::Kind::Load});
        }
    }
    for (const std::string& name :
         outline.transfers.empty() ? namesThatFit(outline, isTritonTensor) : std::vector<std::string>()) {
        if (choices.size() < maxAccesses) {
            choices.push_back({name, name});
        }
    }
    return choices;
}

std::optional<BanksOptions> guessTritonOptions(const Outline& outline) {
    for (const Transfer::Kind kind : {Transfer::Kind::Load, Transfer::Kind::Store, Transfer::Kind::AsyncCopy}) {
        if (const auto found = std::ranges::find(outline.transfers, kind, &Transfer::kind);
            found != outline.transfers.end()) {
            return optionsFor(*found, outline);
        }
    }
    const std::vector<std::string> buffers = namesThatFit(outline, isTritonBuffer);
    const std::vector<std::string> tensors = namesThatFit(outline, isTritonTensor);
    if (buffers.empty() || tensors.empty()) {
        return std::nullopt;
    }
    BanksOptions options{.smem = buffers.front(), .copies = {tensors.front()}};
    if (tensors.size() > 1) {
        options.copies.push_back(tensors.back());
    }
    return options;
}

} // namespace warplens
