#pragma once

#include <atomic>

namespace tg::os {

/// A library that is loaded when it is first used, so that it does not slow the start of every command.
/// It then stays loaded. Several threads may use it at once.
class SharedLibrary {
public:
    /// `purpose` begins the error for a missing library, as in "reading a zip archive needs libzip.so.4".
    constexpr SharedLibrary(const char* fileName, const char* purpose)
        : m_fileName(fileName), m_purpose(purpose) {}

    /// A symbol of the library or of one that it needs, or null. Throws Io if it cannot be loaded.
    void* find(const char* symbol);
    /// The same, but a missing symbol is an error too.
    void* require(const char* symbol);

private:
    const char* m_fileName;
    const char* m_purpose;
    std::atomic<void*> m_handle{nullptr};
};

/// A function of a SharedLibrary. It is called, and passed, as a pointer to that function is.
template <typename Function> class LazyFunction {
public:
    constexpr LazyFunction(SharedLibrary& library, const char* name) : m_library(library), m_name(name) {}

    operator Function*() const {
        if (!m_address)
            m_address = reinterpret_cast<Function*>(m_library.require(m_name));
        return m_address;
    }

private:
    SharedLibrary& m_library;
    const char* m_name;
    mutable std::atomic<Function*> m_address{nullptr};
};

} // namespace tg::os

/// Hides a C function that a header has declared behind a LazyFunction of the same name, so that the calls
/// in this namespace read as usual. A call of a function that is not listed so fails to link.
#define TENSORGLASS_LAZY_FUNCTION(library, name)                                                             \
    inline constinit ::tg::os::LazyFunction<decltype(::name)> name {                                         \
        library, #name                                                                                       \
    }
