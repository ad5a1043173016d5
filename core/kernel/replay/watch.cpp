#include "core/kernel/replay/watch.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/replay/filled_index.hpp"
#include "core/kernel/trace/addresses.hpp"
#include "core/kernel/trace/template_arguments.hpp"

#include <fmt/core.h>

#include <ranges>

namespace warplens::trace {
namespace {

constexpr std::size_t maxWatchedAccesses = 32;
/// A change is looked for among this many steps before the present one.
constexpr std::size_t maxStepsBack = 64;

/// A place in one of the trace's arrays, with the type that the source takes it for.
struct Pointee {
    std::size_t array = 0;
    std::int64_t offset = 0;
    std::vector<std::int64_t> strides; ///< The bytes by which each pair of brackets advances.
};

std::vector<std::int64_t> stridesOf(std::span<const std::int64_t> innerShape, std::int64_t elementBytes) {
    std::vector strides(innerShape.size() + 1, elementBytes);
    for (std::size_t mode = innerShape.size(); mode-- > 0;) {
        strides[mode] = strides[mode + 1] * innerShape[mode];
    }
    return strides;
}

/// The names that one thread sees at one of its accesses.
class ThreadScope {
public:
    ThreadScope(const Timeline& timeline, std::size_t access, std::int32_t thread)
        : m_trace(timeline.trace()), m_outline(timeline.sequence().outline), m_access(m_trace.accesses[access]),
          m_thread(thread) {
        const VariableLog::Snapshot* const snapshot = timeline.snapshotAt(access);
        if (snapshot == nullptr) {
            return;
        }
        const VariableLog& log = timeline.variables();
        m_site = &log.sites[snapshot->site];
        for (std::size_t next = snapshot->firstRow; const VariableLog::Name& name : m_site->names) {
            if (const VariableLog::Row& row = log.rows[log.rowNumbers[next++]];
                (row.known >> thread % warpSize & 1U) != 0) {
                m_values.emplace_back(&name, row.values[thread % warpSize]);
            }
        }
    }

    [[nodiscard]] std::string_view function() const {
        return m_site != nullptr ? std::string_view(m_site->function) : "";
    }

    [[nodiscard]] std::vector<WatchedVariable> variables() const {
        std::vector<WatchedVariable> variables;
        for (const auto& [name, bits] : m_values) {
            if (std::string text = textOf(name->field, bits); !text.empty()) {
                variables.push_back({name->text, std::move(text)});
            }
        }
        return variables;
    }

    [[nodiscard]] std::optional<std::int64_t> valueOf(const std::string& name) const {
        if (const Value* const value = find(name)) {
            const ptx::Field& field = value->first->field;
            return field.isPointer || field.type.isFloat()
                       ? std::nullopt
                       : std::optional(static_cast<std::int64_t>(field.type.extended(value->second)));
        }
        if (isHidden(name)) {
            return std::nullopt;
        }
        if (const std::optional<std::int64_t> builtIn = builtInValueOf(name)) {
            return builtIn;
        }
        const std::optional<std::string> argument = templateArgumentOf(name);
        return argument ? constantIn(*argument, 0) : constantNamed(name, 0);
    }

    /// What the name before the brackets refers to. That is a pointer, or else the array or SYCL accessor itself.
    [[nodiscard]] std::optional<Pointee> pointeeOf(const Subscript& subscript) const {
        const std::string& name = subscript.base;
        if (const Value* const value = find(name)) {
            const ptx::Field& field = value->first->field;
            std::optional<Pointee> pointee = field.target ? placeOf(value->second) : std::nullopt;
            if (pointee && field.target) {
                pointee->strides = stridesOf(field.target->shape, field.target->elementBytes);
            }
            return pointee;
        }
        const Array& array = m_trace.arrays[m_access.array];
        if (array.name != name || array.type.shape.empty()) {
            return std::nullopt;
        }
        if (array.symbol.empty() && subscript.indices.size() == 1) {
            return Pointee{m_access.array, 0, {array.type.elementBytes}};
        }
        return Pointee{m_access.array, 0, stridesOf(std::span(array.type.shape).subspan(1), array.type.elementBytes)};
    }

private:
    using Value = std::pair<const VariableLog::Name*, Bits>;

    [[nodiscard]] const Value* find(const std::string& name) const {
        const auto found =
            std::ranges::find_if(m_values, [&](const Value& value) { return value.first->text == name; });
        return found != m_values.end() ? &*found : nullptr;
    }

    /// True if the name is, or may be, that of a variable whose value is not known.
    [[nodiscard]] bool isHidden(const std::string& name) const {
        return m_site == nullptr || m_site->inScope.contains(name.substr(0, name.find('.')));
    }

    [[nodiscard]] std::optional<Pointee> placeOf(Bits address) const {
        const std::size_t array = addresses::slotOf(address) - addresses::firstArraySlot;
        if (array >= m_trace.arrays.size() || m_trace.arrays[array].isInternal) {
            return std::nullopt;
        }
        return Pointee{array, addresses::offsetOf(address) - m_trace.arrays[array].sharedOffset};
    }

    /// It is empty for a pointer to anything but an element of an array.
    [[nodiscard]] std::string textOf(const ptx::Field& field, Bits bits) const {
        if (!field.isPointer) {
            return field.spelling == "bool" ? fmt::format("{}", (bits & 1U) != 0) : roundedText(field.type, bits, 7);
        }
        const std::optional<Pointee> place = placeOf(bits);
        if (!place) {
            return bits == 0 ? "null" : "";
        }
        const Array& array = m_trace.arrays[place->array];
        return place->offset % array.type.elementBytes == 0 ? '&' + array.nameAt(place->offset) : "";
    }

    [[nodiscard]] std::optional<std::int64_t> builtInValueOf(std::string_view name) const {
        const std::size_t dot = name.find('.');
        const std::size_t axis = dot + 2 == name.size() ? std::string_view("xyz").find(name.back()) : 3;
        for (const auto& [vector, sides] : {std::pair("threadIdx", m_trace.block.placeOf(m_thread)),
                                            {"blockIdx", m_trace.grid.placeOf(m_access.block)},
                                            {"blockDim", m_trace.block.sides},
                                            {"gridDim", m_trace.grid.sides}}) {
            if (axis < sides.size() && name.substr(0, dot) == vector) {
                return sides[axis];
            }
        }
        return name == "warpSize" ? std::optional<std::int64_t>(warpSize) : std::nullopt;
    }

    /// The argument of the function's template parameter of that name. Nothing if there is no such parameter.
    [[nodiscard]] std::optional<std::string> templateArgumentOf(const std::string& name) const {
        const FunctionOutline* const outline = m_outline.functionAt(m_access.line);
        if (outline == nullptr) {
            return std::nullopt;
        }
        const std::vector<TemplateParameter>& parameters = outline->templateParameters;
        const auto found = std::ranges::find(parameters, name, &TemplateParameter::name);
        if (found == parameters.end()) {
            return std::nullopt;
        }
        const std::vector<std::string> arguments = templateArgumentsOf(function());
        const bool isOwn =
            withoutTemplateArguments(function()) == outline->name && arguments.size() == parameters.size();
        return isOwn ? arguments[found - parameters.begin()] : "";
    }

    [[nodiscard]] std::optional<std::int64_t> constantNamed(const std::string& name, int depth) const {
        constexpr int maxDepth = 6;
        const auto found = m_outline.constants.find(name);
        return found != m_outline.constants.end() && depth < maxDepth ? constantIn(found->second, depth + 1)
                                                                      : std::nullopt;
    }

    [[nodiscard]] std::optional<std::int64_t> constantIn(const std::string& text, int depth) const {
        const auto filled = filledIn(text, [&](const std::string& name) { return constantNamed(name, depth); });
        return filled ? std::optional(filled->value) : std::nullopt;
    }

    const Trace& m_trace;
    const SourceOutline& m_outline;
    const Access& m_access;
    std::int32_t m_thread;
    const VariableLog::Site* m_site = nullptr;
    std::vector<Value> m_values;
};

class Watcher {
public:
    Watcher(const Timeline& timeline, std::size_t step, std::int32_t thread)
        : m_timeline(timeline), m_trace(timeline.trace()), m_step(step), m_watch{thread} {}

    [[nodiscard]] Watch watch() && {
        const std::vector<std::uint32_t> own = accessesIn(m_step);
        m_watch.takesPart = !own.empty();
        for (const std::uint32_t access : std::span(own).first(std::min(own.size(), maxWatchedAccesses))) {
            addAccess(access);
        }
        std::ranges::for_each(m_watch.accesses, [&](WatchedAccess& access) { describe(access); });
        if (m_watch.takesPart) {
            addVariables({m_timeline, own.front(), m_watch.thread});
        }
        return std::move(m_watch);
    }

private:
    [[nodiscard]] std::vector<std::uint32_t> accessesIn(std::size_t step) const {
        std::vector<std::uint32_t> own;
        std::ranges::copy_if(m_timeline.steps()[step].accesses, std::back_inserter(own), [&](std::uint32_t place) {
            const Access& access = m_trace.accesses[place];
            return access.warp == m_watch.thread / warpSize && (access.lanes >> m_watch.thread % warpSize & 1U) != 0;
        });
        return own;
    }

    void addAccess(std::uint32_t place) {
        const Access& access = m_trace.accesses[place];
        if (access.isWarpWide) {
            return;
        }
        const Mask earlier = access.lanes & ((Mask{1} << m_watch.thread % warpSize) - 1);
        const auto offset = static_cast<std::int64_t>(m_trace.offsets[access.firstOffset + std::popcount(earlier)]);
        const auto [first, last] = elementsAt(m_trace.arrays[access.array], access, offset);
        WatchedAccess watched{access.op, {access.array, first}, last - first + 1};
        explain(watched, {m_timeline, place, m_watch.thread}, access.line, offset);
        // Unoptimized code moves a vector or a structure in pieces.
        for (WatchedAccess& before : std::views::reverse(m_watch.accesses)) {
            const std::int64_t end = before.first.index + before.count;
            const bool isAlike = before.op == access.op && before.first.array == access.array;
            if (isAlike && first >= before.first.index && (first < end || (first == end && watched.filled.empty()))) {
                before.count = std::max(end, last + 1) - before.first.index;
                return;
            }
            if (isAlike && last + 1 == before.first.index && before.filled.empty()) {
                watched.count += before.count;
                before = std::move(watched);
                return;
            }
        }
        m_watch.accesses.push_back(std::move(watched));
    }

    /// Looks among the expressions on the line for the one that works out to the byte that was accessed.
    void explain(WatchedAccess& watched, const ThreadScope& scope, std::int32_t line, std::int64_t offset) {
        const FunctionOutline* const function = m_timeline.sequence().outline.functionAt(line);
        if (function == nullptr) {
            return;
        }
        // In `a[i] = a[j]` both work out if i equals j. The first then stands for the write, and the last for the read.
        for (const Subscript& subscript : function->subscripts) {
            const bool isWanted = line >= subscript.firstLine && line <= subscript.lastLine &&
                                  (watched.filled.empty() || watched.op == Op::Read);
            if (const auto pointee = isWanted ? scope.pointeeOf(subscript) : std::nullopt;
                pointee && pointee->array == watched.first.array &&
                subscript.indices.size() <= pointee->strides.size()) {
                tryToFill(watched, subscript, scope, *pointee, offset);
            }
        }
    }

    void tryToFill(WatchedAccess& watched, const Subscript& subscript, const ThreadScope& scope, const Pointee& pointee,
                   std::int64_t offset) {
        constexpr std::int64_t maxIndex = std::int64_t{1} << 30;
        std::string text = subscript.base;
        std::vector<std::string> names{subscript.base};
        std::vector<std::int64_t> factors;
        std::int64_t start = pointee.offset;
        for (std::size_t mode = 0; mode < subscript.indices.size(); ++mode) {
            const auto index =
                filledIn(subscript.indices[mode], [&](const std::string& name) { return scope.valueOf(name); });
            if (!index || index->value > maxIndex || index->value < -maxIndex) {
                return;
            }
            text += subscript.isSum ? " + " + index->text : '[' + index->text + ']';
            start += index->value * pointee.strides[mode];
            names.insert(names.end(), index->names.begin(), index->names.end());
            factors = index->factors;
        }
        const std::int64_t stride = pointee.strides.back();
        if (offset < start || offset >= start + stride) {
            return;
        }
        watched.filled = std::move(text);
        m_used.insert(names.begin(), names.end());
        const Array& array = m_trace.arrays[pointee.array];
        for (const std::int64_t factor : factors) {
            const bool fits = factor > 1 && factor < array.elements() && array.bytes % (factor * stride) == 0;
            watched.rowLength = std::max(watched.rowLength, fits ? factor * stride / array.type.elementBytes : 0);
        }
    }

    void describe(WatchedAccess& watched) const {
        constexpr std::int64_t maxValues = 4;
        const Array& array = m_trace.arrays[watched.first.array];
        watched.element = array.nameAt(watched.first.index * array.type.elementBytes);
        std::vector<std::string> values;
        for (std::int64_t i = 0; i < std::min(watched.count, maxValues); ++i) {
            const Element element{watched.first.array, watched.first.index + i};
            values.push_back(isOnlyValueInStep(element, watched.op) ? m_timeline.valueOf(element, m_step, 7) : "");
        }
        if (std::ranges::count(values, "") == 0) {
            watched.value = join(values, ", ") + (watched.count > maxValues ? ", …" : "");
        }
    }

    /// True if what the element holds after the step is what this access read or wrote. Lining the warps up can reorder
    /// their accesses, so another thread's write since the last barrier leaves that in doubt.
    [[nodiscard]] bool isOnlyValueInStep(Element element, Op op) const {
        const std::uint32_t barriers = m_timeline.steps()[m_step].barriers;
        return op != Op::Atomic && std::ranges::none_of(m_timeline.touchesOf(element), [&](const Touch& touch) {
                   const Access& other = m_trace.accesses[touch.access];
                   const bool isOwn = std::cmp_equal(touch.thread, m_watch.thread);
                   return other.op != Op::Read &&
                          (isOwn ? op == Op::Read && touch.step == m_step : other.barriers == barriers);
               });
    }

    void addVariables(const ThreadScope& scope) {
        std::vector<WatchedVariable> before;
        for (std::size_t step = m_step; step-- > m_step - std::min(m_step, maxStepsBack);) {
            if (const std::vector<std::uint32_t> own = accessesIn(step); !own.empty()) {
                const ThreadScope earlier(m_timeline, own.front(), m_watch.thread);
                before = earlier.function() == scope.function() ? earlier.variables() : before;
                break;
            }
        }
        m_watch.variables = scope.variables();
        for (WatchedVariable& variable : m_watch.variables) {
            const auto old = std::ranges::find(before, variable.name, &WatchedVariable::name);
            variable.hasChanged = old != before.end() && old->value != variable.value;
            variable.isInIndex = m_used.contains(variable.name);
        }
    }

    const Timeline& m_timeline;
    const Trace& m_trace;
    std::size_t m_step;
    Watch m_watch;
    std::set<std::string> m_used; ///< The names in the indices that were filled in.
};

} // namespace

Watch watchOf(const Timeline& timeline, std::size_t step, std::optional<std::int32_t> thread) {
    if (step >= timeline.steps().size()) {
        return {thread.value_or(0)};
    }
    const Access& first = timeline.trace().accesses[timeline.steps()[step].accesses.front()];
    return Watcher(timeline, step, thread.value_or(first.warp * warpSize + std::countr_zero(first.lanes))).watch();
}

} // namespace warplens::trace
