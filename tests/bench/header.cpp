#include "core/base/examples.hpp"
#include "core/lang/eval/evaluator.hpp"
#include "tests/bench/bench.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

/// The traits example again and again, each time in its own namespace and with other sizes.
std::string headerOf(std::int64_t lines) {
    const std::vector<Example> examples = builtInExamples();
    const std::string traits(std::ranges::find(examples, "A traits header", &Example::title)->source);
    const std::string body = traits.substr(0, traits.rfind("print("));
    std::string header;
    int copies = 0;
    for (; std::ranges::count(header, '\n') < lines; ++copies) {
        header += fmt::format("namespace k{} {{\n{}using Used = Traits<{}, {}>;\n}}\n", copies, body,
                              32 * (1 + copies % 8), 64 * (1 + copies / 8));
    }
    return header + fmt::format("k{}::Used::ReadQ\n", copies - 1);
}

/// So many specialisations of one template, each of which is used once.
std::string specialisationsOf(int count, bool arePartial) {
    std::string source = "template <int N, class T> struct Config;\n";
    for (int i = 1; i <= count; ++i) {
        source += fmt::format("template <{}> struct Config<{}, {}> {{ using Tile = Layout<Shape<Int<{}>, _8>>; }};\n",
                              arePartial ? "class T" : "", i, arePartial ? "T" : "half_t", i);
    }
    for (int i = 1; i <= count; ++i) {
        source += fmt::format("using Tile{0} = Config<{0}, half_t>::Tile;\n", i);
    }
    return source;
}

template <class Work>
double medianOf(const Work& work) {
    std::vector<double> times(31);
    std::ranges::generate(times, [&] { return millisecondsOf(work); });
    return quantile(times);
}

} // namespace

void reportSpecialisations() {
    const Catalogue catalogue;
    fmt::print("{:<16} {:>9} {:>9} {:>7}\n", "Specialisations", "200, ms", "2,000, ms", "ratio");
    for (const bool arePartial : {false, true}) {
        const auto timeFor = [&](int count) {
            const std::string source = specialisationsOf(count, arePartial);
            return medianOf([&] { static_cast<void>(Evaluator(source, catalogue).outline()); });
        };
        const double few = timeFor(200);
        const double many = timeFor(2000);
        fmt::print("  {:<14} {:>9.1f} {:>9.1f} {:>7.1f}\n", arePartial ? "partial" : "full", few, many, many / few);
    }
}

void reportHeaders() {
    const Catalogue catalogue;
    fmt::print("A header of traits, from text to values\n\n{:>7} {:>7} {:>13} {:>15} {:>21}\n", "lines", "names",
               "subject, ms", "all names, ms", "a line vs first row");
    double firstPerLine = 0;
    for (const std::int64_t lines : {2000, 8000, 32000}) {
        const std::string header = headerOf(lines);
        const double subject = medianOf([&] { static_cast<void>(evaluate(header, catalogue)); });
        std::int64_t names = 0;
        const double all = medianOf([&] {
            names = std::ranges::count_if(Evaluator(header, catalogue).outline().names,
                                          [](const NamedValue& named) { return named.value.has_value(); });
        });
        const double perLine = all / static_cast<double>(lines);
        firstPerLine = firstPerLine == 0 ? perLine : firstPerLine;
        fmt::print("{:>7} {:>7} {:>13.1f} {:>15.1f} {:>21.2f}\n", std::ranges::count(header, '\n'), names, subject, all,
                   perLine / firstPerLine);
    }
}

} // namespace warplens
