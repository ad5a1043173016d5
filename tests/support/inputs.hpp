#pragma once

#include "core/lang/eval/evaluator.hpp"
#include "core/views/value/build_figure.hpp"

#include <optional>
#include <string>

namespace warplens {

inline const std::string f16Atom = "SM80_16x8x16_F16F16F16F16_TN";

/// As CuTe 4.3.5 prints f16Atom.
inline const std::string f16Block = "MMA_Atom\n"
                                    "  ThrID:      _32:_1\n"
                                    "  Shape_MNK:  (_16,_8,_16)\n"
                                    "  LayoutA_TV: ((_4,_8),(_2,_2,_2)):((_32,_1),(_16,_8,_128))\n"
                                    "  LayoutB_TV: ((_4,_8),(_2,_2)):((_16,_1),(_8,_64))\n"
                                    "  LayoutC_TV: ((_4,_8),(_2,_2)):((_32,_1),(_16,_8))";

inline const std::string s4Atom = "SM80_16x8x32_S32S4S4S32_TN";

/// As CuTe 4.3.5 prints s4Atom, with its wrong B.
inline const std::string s4BlockOfCute = "MMA_Atom\n"
                                         "  ThrID:      _32:_1\n"
                                         "  Shape_MNK:  (_16,_8,_32)\n"
                                         "  LayoutA_TV: ((_4,_8),(_8,_2)):((_128,_1),(_16,_8))\n"
                                         "  LayoutB_TV: ((_4,_8),(_8)):((_32,_1),(_8))\n"
                                         "  LayoutC_TV: ((_4,_8),(_2,_2)):((_32,_1),(_16,_8))";

[[nodiscard]] inline std::string replaced(std::string text, const std::string& part, const std::string& by) {
    return text.replace(text.find(part), part.size(), by);
}

inline const std::string swappedBlock = replaced(f16Block, "(_16,_8,_128)", "(_16,_128,_8)");

/// The 16×8×16 atom on 2×2 warps, over `tile`.
[[nodiscard]] inline std::string tiledMma(const std::string& tile) {
    return "make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN{}, Layout<Shape<_2,_2,_1>>{}, " + tile + "{})";
}

[[nodiscard]] inline const Catalogue& catalogue() {
    static const Catalogue builtIn;
    return builtIn;
}

[[nodiscard]] inline Value valueOf(const std::string& source) {
    return evaluate(source, catalogue()).subject;
}

[[nodiscard]] inline Layout layoutOf(const std::string& source) {
    return asLayout(valueOf(source));
}

[[nodiscard]] inline Figure figureOf(const std::string& source, const FigureOptions& options = {}) {
    return buildFigure(evaluate(source, catalogue()), options, catalogue());
}

/// Returns the value of `select` as CuTe prints it, or else the error.
[[nodiscard]] inline std::string valueOrCause(const std::string& source, const std::string& select,
                                              std::vector<std::string> definitions = {}) {
    try {
        return toString(
            evaluate(source, catalogue(), {.definitions = std::move(definitions), .select = select}).subject);
    } catch (const InputError& error) {
        return describe(error.diagnostic());
    }
}

/// The error that `work` throws; its message is "no error" if it throws none.
template <class Work>
[[nodiscard]] Diagnostic errorOf(const Work& work) {
    try {
        static_cast<void>(work());
    } catch (const InputError& error) {
        return error.diagnostic();
    }
    return {"no error"};
}

} // namespace warplens
