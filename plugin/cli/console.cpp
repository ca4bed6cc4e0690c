#include "plugin/cli/console.hpp"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>
#else
#include <unistd.h>
#endif

#include <cstdlib>
#include <initializer_list>

namespace cesium_terrain {

bool is_a_terminal(std::FILE* stream) {
    return isatty(fileno(stream)) != 0;
}

void prepare_console() {
#ifdef _WIN32
    for (std::FILE* stream : {stdin, stdout}) {
        if (!is_a_terminal(stream)) {
            _setmode(fileno(stream), _O_BINARY);
        }
    }
    // The console outlives the program, so it gets its code page back.
    static const UINT code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    std::atexit([] { SetConsoleOutputCP(code_page); });
    const HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    if (DWORD mode = 0; GetConsoleMode(errors, &mode)) {
        SetConsoleMode(errors, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
#endif
}

}  // namespace cesium_terrain
