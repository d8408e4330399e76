// Has the console of Windows show the program's output as UTF-8, for as long as the program runs.
#include <windows.h>

namespace {

class Utf8Console {
public:
    Utf8Console() { SetConsoleOutputCP(CP_UTF8); }
    ~Utf8Console() { SetConsoleOutputCP(saved_); }
    Utf8Console(const Utf8Console&) = delete;
    Utf8Console& operator=(const Utf8Console&) = delete;

private:
    UINT saved_ = GetConsoleOutputCP();
};

const Utf8Console console;

}  // namespace
