#include "app/cli/commands.hpp"

int main(int argc, char** argv) {
    return static_cast<int>(warplens::runCommandLine(argc, argv));
}
