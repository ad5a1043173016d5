#include "app/platform/process/own_program.hpp"

#include <QCoreApplication>

namespace warplens {
namespace {

bool& isWarplensItself() {
    static bool isItself = false;
    return isItself;
}

} // namespace

void noteThatThisIsWarplens() {
    isWarplensItself() = true;
}

QString warplensProgram() {
    return isWarplensItself() ? QCoreApplication::applicationFilePath()
                              : QCoreApplication::applicationDirPath() + "/warplens";
}

} // namespace warplens
