#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

namespace tg::os {

/// Of the running program, with links resolved.
std::string programPath();

bool isStandardErrorATerminal();
/// Whether it was typed at a shell's prompt. There a command leads a process group of its own, as one in a
/// script does not.
bool isTypedAtPrompt();

/// The count of bytes, which is 0 at the end and -1 on a failure. Nothing if none came in time.
std::optional<int64_t> readStandardInput(std::span<std::byte> out, std::chrono::milliseconds within);

/// Runs `work` with UTF-8 as this thread's C encoding. False if the system lacks the locale C.UTF-8.
bool withUtf8Locale(const std::function<void()>& work);

// What follows changes the whole process. So only a program calls it, and never the core, which may be
// a guest in another's process.

/// The settings under which the core works best, for the start of a main function: freed memory is kept
/// for reuse, many files may be open, and passing a limit on file size is an error instead of a signal.
void configureProcess();
/// Gives the heap's free pages back to the system. It takes a few milliseconds, and later work faults them in
/// again, so it is for quiet moments.
void releaseFreeHeap();

/// Takes it out of the environment. Only while there is one thread.
void forgetVariable(const char* name);

/// As many as the system allows. The usual soft limit is only 1,024.
void allowOpeningFiles();
void forbidOpeningFiles();
void forbidCoreDump();
void limitMemory(int64_t bytes);
/// The process is killed once it has worked for so long from now. Zero lifts the limit.
void limitProcessorTime(std::chrono::seconds time);

} // namespace tg::os
