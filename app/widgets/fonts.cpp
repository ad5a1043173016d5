#include "app/widgets/fonts.hpp"

#include <QFontDatabase>
#include <QStringList>

#include <array>

namespace warplens {

const char* resourceOf(Font face) {
    return std::array{":/fonts/regular", ":/fonts/bold", ":/fonts/mono"}[static_cast<std::size_t>(face)];
}

QFont embeddedFont(Font face, int sizePx) {
    static const auto families = [] {
        const auto load = [](Font font) {
            return QFontDatabase::applicationFontFamilies(QFontDatabase::addApplicationFont(resourceOf(font))).value(0);
        };
        return std::array{load(Font::Regular), load(Font::Bold), load(Font::Mono)};
    }();
    QFont font(families[static_cast<std::size_t>(face)]);
    font.setPixelSize(sizePx);
    font.setWeight(face == Font::Bold ? QFont::DemiBold : QFont::Normal);
    font.setHintingPreference(QFont::PreferVerticalHinting);
    // No ligatures or substitutions: Inter would turn the x of `16x8` into a multiplication sign.
    font.setStyleStrategy(QFont::PreferNoShaping);
    return font;
}

} // namespace warplens
