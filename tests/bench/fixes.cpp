#include "core/base/examples.hpp"
#include "core/document/pipeline.hpp"
#include "core/views/banks/banks_view.hpp"
#include "core/views/banks/memory_report.hpp"
#include "tests/bench/bench.hpp"

#include <fmt/core.h>

namespace warplens {

void reportFixes() {
    const Catalogue catalogue;
    const std::vector<Example> examples = builtInExamples();
    const std::string source = std::ranges::find(examples, "banks", &Example::view)->source + R"(
auto column = make_tiled_copy(Copy_Atom<UniversalCopy<half_t>, half_t>{}, Layout<Shape<_128,_1>>{});)";
    fmt::print("From text to fixes, for a writer and a reader\n\n{:32} {:8} {:>10} {:>15} {:>6}  {}\n", "layout",
               "reader", "count, ms", "with fixes, ms", "ratio", "first fix");
    for (const auto& [layout, reader] :
         {std::pair("sA", "s2r"), {"(256,64,4):(64,1,16384)", "s2r"}, {"sA", "column"}}) {
        BanksOptions options{layout, "", {"g2s", reader}};
        PipelineRequest request{.recipe = {.source = source, .view = "banks"}, .wantsFigure = false};
        Result result;
        const auto median = [&] {
            request.recipe.viewOptions.set(options);
            std::vector<double> times(21);
            std::ranges::generate(times,
                                  [&] { return millisecondsOf([&] { result = resultOf(request, {catalogue}); }); });
            return quantile(times);
        };
        const double counting = median();
        options.seeksFixes = true;
        const double fixing = median();
        const Fix& first = *memoryReportOf(result)->fix(1);
        fmt::print("{:32} {:8} {:>10.1f} {:>15.1f} {:>6.1f}  {}{}\n", memoryReportOf(result)->sharedText, reader,
                   counting, fixing, fixing / counting, first.change,
                   first.isConflictFree() ? "" : ", with conflicts left");
    }
}

} // namespace warplens
