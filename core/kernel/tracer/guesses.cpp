#include "core/kernel/tracer/guesses.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/trace/template_arguments.hpp"

#include <fmt/ranges.h>

#include <numeric>
#include <ranges>

namespace warplens::trace {
namespace {

using Shape = std::vector<std::int64_t>;

// The sizes of a matrix product in a trial. They differ, which shows whether the result is row-major.
constexpr std::int64_t trialM = 640;
constexpr std::int64_t trialN = 512;
constexpr std::int64_t trialK = 32;
/// No guess is larger, so that the sizes that a user gives cannot overflow one.
constexpr std::int64_t maxGuessedElements = std::int64_t{1} << 24;

std::int64_t elementsIn(const Shape& shape) {
    return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, [](std::int64_t product, std::int64_t side) {
        return std::min(product * std::min(side, maxGuessedElements), maxGuessedElements);
    });
}

bool countsBatchesOrHeads(const std::string& name) {
    const std::string lower = lowercase(name);
    return isAmong(lower, "b nh") || holds(lower, "batch") || lower.ends_with("heads") || lower == "n_head";
}

/// The rows and columns that ascending indices reach from the first one, in a matrix with rows of that length.
Extent boxOf(std::span<const std::int64_t> indices, std::int64_t pitch) {
    Extent box{1, 1};
    for (const std::int64_t index : indices) {
        box = {index / pitch - indices.front() / pitch + 1,
               std::max(box.cols, index % pitch - indices.front() % pitch + 1)};
    }
    return box;
}

/// The blocks that are so wide. One of two dimensions may be lower than it is wide, if each thread takes several rows.
std::vector<std::string> blocksWith(const std::set<std::int64_t>& widths, std::size_t rank) {
    std::vector<std::string> blocks;
    for (const std::int64_t width : widths) {
        for (const std::int64_t rowsEach : {8, 4, 2}) {
            if (rank > 1 && width * (width / rowsEach) >= warpSize) {
                blocks.push_back(fmt::format("{},{}", width, width / rowsEach));
            }
        }
        blocks.push_back(rank > 1 ? fmt::format("{0},{0}", width) : std::to_string(width));
    }
    return blocks;
}

/// The smallest product of up to four sizes that a buffer of which `span` elements were touched may be meant to have.
/// A product that the kernel overruns by up to a quarter still counts, since that is what a faulty index looks like.
Shape productFor(std::int64_t span, std::span<const std::int64_t> sizes) {
    constexpr std::size_t maxFactors = 4;
    std::vector<std::vector<std::size_t>> choices{{}};
    Shape best;
    for (std::size_t next = 0; next < choices.size(); ++next) {
        const std::vector<std::size_t> choice = choices[next];
        Shape shape(choice.size());
        std::ranges::transform(choice, shape.begin(), [&](std::size_t size) { return sizes[size]; });
        const std::int64_t elements = elementsIn(shape);
        if (!shape.empty() && 4 * span <= 5 * elements) {
            best = best.empty() || elements < elementsIn(best) ? shape : best;
            continue;
        }
        for (std::size_t size = choice.empty() ? 0 : choice.back(); size < sizes.size() && choice.size() < maxFactors;
             ++size) {
            choices.push_back(choice);
            choices.back().push_back(size);
        }
    }
    return best;
}

class Guesser {
public:
    explicit Guesser(const GuessedKernel& kernel) : m_kernel(kernel), m_usual(kernel.formWith({})) {
        const ptx::Function& function = kernel.module.functions[kernel.kernel];
        for (const auto& [name, type] : parametersOf(function, kernel.info)) {
            const ptx::Field* const field = type.fields.size() == 1 ? type.fields.data() : nullptr;
            if (field != nullptr && field->isPointer) {
                m_buffers.push_back(name);
            } else if (field != nullptr && !field->type.isFloat() && field->type.bits >= 16) {
                m_sizes.push_back(name);
            }
        }
        for (const Array& array : variablesOf(kernel.module, kernel.kernel, kernel.info)) {
            if (array.space == Space::Shared && !array.isInternal && array.elements() > m_tileElements) {
                m_tile = array.name;
                m_tileElements = array.elements();
            }
        }
    }

    [[nodiscard]] Guesses guess() && {
        const bool isWritten = m_kernel.written.size() > 1 && !m_kernel.written[1].empty();
        if (m_kernel.given.block.empty() && !isWritten) {
            guessBlock();
        }
        if (!isMatrixProduct() || !guessMatrixProduct()) {
            parseDim3(m_usual.filled.grid).rank() == 2 ? guessSquareSide() : guessSizes();
        }
        guessBuffers();
        return std::move(m_guesses);
    }

private:
    /// The name of the size that is `letter` in either case. Empty if there is none.
    [[nodiscard]] std::string sizeNamed(std::string_view letter) const {
        const auto found = std::ranges::find(m_sizes, letter, lowercase);
        return found != m_sizes.end() ? *found : "";
    }

    [[nodiscard]] bool isMatrixProduct() const {
        return !sizeNamed("m").empty() && !sizeNamed("n").empty() && !sizeNamed("k").empty() && m_buffers.size() >= 3;
    }

    [[nodiscard]] const Question& questionOn(const std::string& name) const {
        return *std::ranges::find(m_usual.questions, name, &Question::name);
    }

    /// The value that the user has given to a size, or else `guess`.
    [[nodiscard]] std::int64_t givenOr(const std::string& name, std::int64_t guess) const {
        return std::clamp<std::int64_t>(parseNumber(questionOn(name).given).value_or(guess), 1, maxGuessedElements);
    }

    [[nodiscard]] static bool isLeadingDimension(const std::string& name) { return lowercase(name).starts_with("ld"); }

    /// What one block touches. Matrices are made large for that, whatever the user has given.
    [[nodiscard]] std::vector<Footprint> tryBlock(const std::string& block, std::int64_t number = 0) const {
        GuessedKernel kernel = m_kernel;
        Guesses guesses{.block = block};
        if (isMatrixProduct() || number > 0) {
            kernel.given.arguments.clear();
            kernel.given.grid.clear();
            for (const std::string& name : m_sizes) {
                guesses.arguments[name] = std::to_string(countsBatchesOrHeads(name) ? 1 : trialN);
            }
        }
        if (isMatrixProduct()) {
            guesses.arguments[sizeNamed("m")] = std::to_string(trialM);
            guesses.arguments[sizeNamed("k")] = std::to_string(trialK);
        }
        return footprintsOf(kernel, guesses, number);
    }

    /// Takes the smallest block whose threads fill the largest shared array, apart from any padding.
    void guessBlock() {
        const std::optional<std::int64_t> bounds = m_kernel.module.functions[m_kernel.kernel].maxThreads;
        const Dim3 usual = parseDim3(m_usual.filled.block);
        if (usual.rank() > 2 || (usual.rank() == 1 && bounds)) {
            return;
        }
        if (m_tileElements <= warpSize) {
            guessFlattenedBlock(usual);
            return;
        }
        const std::int64_t most = std::min(bounds.value_or(nvidia.maxThreadsPerBlock), m_tileElements);
        std::set<std::int64_t> sides{usual.sides[0]};
        for (std::int64_t side = usual.rank() == 1 ? warpSize : 8; side <= most; side *= 2) {
            sides.insert(side);
        }
        const auto fillsTile = [&](const Footprint& footprint) {
            return footprint.name == m_tile && 4 * std::ssize(footprint.written) > 3 * footprint.elements;
        };
        for (const std::string& block : blocksWith(sides, usual.rank())) {
            if (parseDim3(block).count() <= most && std::ranges::any_of(tryBlock(block), fillsTile)) {
                m_guesses.block = block;
                return;
            }
        }
    }

    /// A row of threads in a grid of two dimensions is a square tile that is laid out flat. Its side is the only
    /// template argument.
    void guessFlattenedBlock(const Dim3& usual) {
        const std::vector<std::string> arguments = templateArgumentsOf(m_kernel.given.kernel);
        const std::int64_t side = arguments.size() == 1 ? parseNumber(arguments.front()).value_or(0) : 0;
        if (usual.rank() == 1 && parseDim3(m_usual.filled.grid).rank() == 2 && side > 1 && side <= warpSize) {
            m_guesses.block = std::to_string(side * side);
        }
    }

    /// How far the kernel advances along K at a time. That is a template argument named after K, or else what its
    /// shared tile holds for each row of the result.
    [[nodiscard]] std::int64_t stepAlongK(Extent tile) const {
        constexpr std::int64_t usual = 8;
        const std::int64_t side = std::max(tile.rows, tile.cols);
        std::int64_t step = m_tileElements / side;
        step = step == side ? step : static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(step)));
        for (const Question& parameter : m_kernel.templateParameters) {
            const std::int64_t value =
                parseNumber(parameter.given.empty() ? parameter.guess : parameter.given).value_or(0);
            const std::string& name = parameter.name;
            const bool isOfK = name.ends_with('K') && !name.ends_with("BLOCK") && !name.ends_with("CHUNK");
            step = isOfK && value > 0 && value <= 256 ? std::lcm(std::max<std::int64_t>(step, 1), value) : step;
        }
        return step > 0 ? step : usual;
    }

    /// Gives C = A × B two tiles along each of M, N and K. Returns false if the kernel does not write a tile.
    [[nodiscard]] bool guessMatrixProduct() {
        const std::vector<Footprint> footprints = tryBlock(m_guesses.block);
        const auto result = std::ranges::find_if(footprints, [&](const Footprint& footprint) {
            return !footprint.written.empty() && std::ranges::count(m_buffers, footprint.name) > 0;
        });
        if (result == footprints.end()) {
            return false;
        }
        const Extent byRows = boxOf(result->written, trialN);
        const Extent byColumns = boxOf(result->written, trialM);
        const bool isRowMajor = byRows.rows * byRows.cols <= byColumns.rows * byColumns.cols;
        Extent tile = isRowMajor ? byRows : Extent{byColumns.cols, byColumns.rows};
        // A block that reaches this far loops over the whole matrix, so any size suits it.
        tile = {tile.rows < trialN / 2 + 1 ? tile.rows : 8, tile.cols < trialN / 2 + 1 ? tile.cols : 8};
        const Dim3 grid = parseDim3(m_usual.filled.grid);
        const std::int64_t tiles = grid.rank() > 1 ? std::max(grid.sides[0], grid.sides[1]) : 2;
        std::array sizes{tiles * tile.rows, tiles * tile.cols, 2 * stepAlongK(tile)};
        // Square matrices suit a leading dimension whichever way they lie.
        if (std::ranges::any_of(m_sizes, isLeadingDimension)) {
            sizes.fill(std::ranges::max(sizes));
        }
        const auto [m, n, k] = std::array{givenOr(sizeNamed("m"), sizes[0]), givenOr(sizeNamed("n"), sizes[1]),
                                          givenOr(sizeNamed("k"), sizes[2])};
        for (const std::string& name : m_sizes) {
            m_guesses.arguments[name] = std::to_string(countsBatchesOrHeads(name) ? 1 : std::max({m, n, k}));
        }
        for (const auto& [letter, size] : {std::pair("m", m), {"n", n}, {"k", k}}) {
            m_guesses.arguments[sizeNamed(letter)] = std::to_string(size);
        }
        shapeOperands(footprints, result->name, {Shape{m, k}, Shape{k, n}, Shape{m, n}}, isRowMajor);
        guessGridOver({(m + tile.rows - 1) / tile.rows, (n + tile.cols - 1) / tile.cols}, *result, isRowMajor);
        return true;
    }

    /// A and B are the first two buffers that are only read.
    void shapeOperands(std::span<const Footprint> footprints, const std::string& result, std::array<Shape, 3> shapes,
                       bool isRowMajor) {
        std::vector<std::string> names;
        std::ranges::copy_if(m_buffers, std::back_inserter(names), [&](const std::string& name) {
            const auto found = std::ranges::find(footprints, name, &Footprint::name);
            return found != footprints.end() && found->written.empty();
        });
        names.resize(2);
        names.push_back(result);
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (!isRowMajor) {
                std::ranges::reverse(shapes[i]);
            }
            if (!names[i].empty()) {
                setShape(names[i], shapes[i]);
            }
        }
    }

    /// Gives the grid a block for each of the result's tiles, but at most two along each axis.
    void guessGridOver(Extent tiles, const Footprint& ofFirstBlock, bool isRowMajor) {
        tiles = {std::min<std::int64_t>(tiles.rows, 2), std::min<std::int64_t>(tiles.cols, 2)};
        const Dim3 usual = parseDim3(m_usual.filled.grid);
        if (usual.rank() == 1) {
            m_guesses.grid = std::to_string(usual.count() > 1 ? tiles.rows * tiles.cols : 1);
            return;
        }
        bool isXAlongN = true;
        for (const Footprint& next :
             tiles.rows != tiles.cols ? tryBlock(m_guesses.block, 1) : std::vector<Footprint>()) {
            if (next.name == ofFirstBlock.name && !next.written.empty()) {
                isXAlongN = (next.written.front() - ofFirstBlock.written.front() < trialN) == isRowMajor;
            }
        }
        m_guesses.grid = fmt::format("{},{}", isXAlongN ? tiles.cols : tiles.rows, isXAlongN ? tiles.rows : tiles.cols);
    }

    /// Tries block 3 with large sizes. One that a loop runs along may then keep the trial from its writes, so failing
    /// that, each size in turn is the only large one.
    [[nodiscard]] std::vector<Footprint> tryDiagonalBlock() const {
        const auto writesRow = [](const Footprint& one) {
            return one.space == Space::Global && !one.written.empty() && one.written.front() >= trialN &&
                   one.written.front() % trialN == one.written.front() / trialN;
        };
        const auto writesResult = [](const Footprint& one) {
            return one.space == Space::Global && !one.written.empty();
        };
        std::vector<Footprint> footprints = tryBlock(m_guesses.block, 3);
        const bool wasCutShort = std::ranges::none_of(footprints, writesResult);
        for (std::size_t large = 0; wasCutShort && large < std::min<std::size_t>(m_sizes.size(), 4) &&
                                    std::ranges::none_of(footprints, writesRow);
             ++large) {
            Guesses guesses{.block = m_guesses.block};
            for (const std::string& name : m_sizes) {
                guesses.arguments[name] = std::to_string(name == m_sizes[large] ? trialN : trialK);
            }
            footprints = footprintsOf(m_kernel, guesses, 3);
        }
        return footprints;
    }

    /// If neighbouring blocks write further apart than a block is wide, the matrices must be larger than the launch.
    void guessSquareSide() {
        constexpr std::int64_t maxStride = 128;
        const auto isGiven = [&](const std::string& name) { return !questionOn(name).given.empty(); };
        if (m_sizes.empty() || std::ranges::any_of(m_sizes, isGiven) || !m_kernel.given.grid.empty()) {
            return;
        }
        const std::int64_t width = std::ranges::max(parseDim3(m_kernel.formWith(m_guesses).filled.block).sides);
        // Block 3 is the first tile's diagonal neighbour, so its first element is as far down as it is across.
        for (const Footprint& footprint : tryDiagonalBlock()) {
            const std::int64_t first =
                footprint.space == Space::Global && !footprint.written.empty() ? footprint.written.front() : 0;
            if (const std::int64_t stride = first % trialN;
                stride == first / trialN && stride > width && stride <= maxStride) {
                std::ranges::for_each(
                    m_sizes, [&](const std::string& name) { m_guesses.arguments[name] = std::to_string(2 * stride); });
                std::ranges::for_each(m_buffers,
                                      [&](const std::string& name) { setShape(name, {2 * stride, 2 * stride}); });
                return;
            }
        }
    }

    /// Several sizes multiply, so they cannot all be as large as a launch of one dimension.
    void guessSizes() {
        if (m_sizes.size() < 2 || parseDim3(m_usual.filled.block).rank() > 1 ||
            parseDim3(m_usual.filled.grid).rank() > 1) {
            return;
        }
        bool isInnermost = true;
        for (const std::string& name : std::views::reverse(m_sizes)) {
            std::int64_t size =
                std::min<std::int64_t>(parseNumber(questionOn(name).guess).value_or(1), 2 * std::int64_t{warpSize});
            if (countsBatchesOrHeads(name)) {
                size = 2;
            } else if (m_sizes.size() > 2) {
                size = std::exchange(isInnermost, false) ? warpSize : 8;
            }
            m_guesses.arguments[name] = std::to_string(size);
        }
    }

    void setShape(const std::string& buffer, const Shape& shape) {
        if (const std::string_view type = openBufferType(questionOn(buffer)); !type.empty()) {
            m_guesses.arguments[buffer] = fmt::format("{}[{}]", type, fmt::join(shape, ","));
        }
    }

    /// A buffer keeps one element for each thread, unless the kernel clearly takes it for something else.
    void guessBuffers() {
        constexpr std::int64_t maxThreadsTried = 1 << 14;
        const LaunchForm form = m_kernel.formWith(m_guesses);
        std::map<std::string, std::int64_t> usualLengths;
        std::vector<std::int64_t> sizes;
        for (const Question& question : form.questions) {
            if (!openBufferType(question).empty() && !m_guesses.arguments.contains(question.name)) {
                usualLengths[question.name] = parseDim3(split(question.guess, "[]").back()).count();
            }
            const std::int64_t size = parseNumber(question.given.empty() ? question.guess : question.given).value_or(0);
            if (size > 1 && std::ranges::count(m_sizes, question.name) > 0) {
                sizes.push_back(size);
            }
        }
        sizes.resize(std::min<std::size_t>(sizes.size(), 12));
        if (usualLengths.empty() ||
            parseDim3(form.filled.grid).count() > maxThreadsTried / parseDim3(form.filled.block).count()) {
            return;
        }
        for (const Footprint& footprint : footprintsOf(m_kernel, m_guesses, std::nullopt)) {
            if (const auto usual = usualLengths.find(footprint.name); usual != usualLengths.end()) {
                if (const Shape shape = shapeFor(footprint, usual->second, sizes); !shape.empty()) {
                    setShape(footprint.name, shape);
                }
            }
        }
    }

    /// It is empty if the usual length should stay.
    [[nodiscard]] static Shape shapeFor(const Footprint& footprint, std::int64_t usual,
                                        std::span<const std::int64_t> sizes) {
        const std::int64_t span = footprint.touched.back() + 1;
        Shape product = productFor(span, sizes);
        const std::int64_t elements = product.empty() ? 0 : elementsIn(product);
        if (4 * span <= 5 * usual) {
            return span < usual && span == elements ? product : Shape();
        }
        // With one size, a power of it is believed only if the kernel reaches most of that.
        if (elements > 0 && (sizes.size() > 1 || product.size() == 1 || 2 * span > elements)) {
            return product;
        }
        // Each thread has several elements. With a gap among them it would more likely be a faulty stride.
        return span % usual == 0 && span == std::ssize(footprint.touched) && span < footprint.elements ? Shape{span}
                                                                                                       : Shape();
    }

    const GuessedKernel& m_kernel;
    LaunchForm m_usual;
    std::vector<std::string> m_sizes;   ///< The names of the integer parameters.
    std::vector<std::string> m_buffers; ///< The names of the pointer parameters.
    std::string m_tile;                 ///< The name of the largest static array in shared memory.
    std::int64_t m_tileElements = 0;
    Guesses m_guesses;
};

} // namespace

Guesses guessesFor(const GuessedKernel& kernel) {
    return Guesser(kernel).guess();
}

} // namespace warplens::trace
