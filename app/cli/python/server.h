#pragma once

#include <string_view>

namespace tg::cli {

/// The argument with which the Python package starts this program, to read for its `open`. That keeps Qt, our
/// threads and any crash out of the user's process.
inline constexpr std::string_view serveFlag = "--serve-python";

/// Takes a socket for each of Python's threads through `control`, and answers on it. It ends the process
/// once `control` is closed. app/python/tensorglass/_server.py is the other side.
[[noreturn]] void servePython(int control);

} // namespace tg::cli
