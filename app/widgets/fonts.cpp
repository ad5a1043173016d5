#include "app/widgets/fonts.hpp"

#include <QFontDatabase>
#include <QStringList>

#include <array>

namespace warplens {

QFont embeddedFont(Font face, int sizePx) {
    static const auto families = [] {
        const auto load = [](const char* path) {
            return QFontDatabase::applicationFontFamilies(QFontDatabase::addApplicationFont(path)).value(0);
        };
        return std::array{load(":/fonts/regular"), load(":/fonts/bold"), load(":/fonts/mono")};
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
