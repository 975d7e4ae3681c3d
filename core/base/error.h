#pragma once

#include <fmt/core.h>

#include <exception>
#include <string>
#include <utility>
#include <variant>

namespace tg {

enum class ErrorKind {
    Unrecognised, ///< Not a format that we know.
    Unsupported,  ///< Valid, but beyond what we read or write.
    Damaged,
    Truncated,
    OverLimit,
    Changed, ///< The source changed while it was open.
    Io,
    Usage, ///< The request is wrong, not the data.
    Cancelled,
    Internal,
};

/// A cause that a user can read: one sentence, in lower case and without the full stop.
/// Core throws it; `attempt` turns it into a Result where a job ends.
class Error : public std::exception {
public:
    Error(ErrorKind kind, std::string message) : m_kind(kind), m_message(std::move(message)) {}

    ErrorKind kind() const { return m_kind; }
    const std::string& message() const { return m_message; }
    const char* what() const noexcept override { return m_message.c_str(); }

    /// The same error, said of `place`: "place: message".
    Error within(std::string_view place) const;
    /// Whether the data is at fault, as opposed to the request, the machine or our abilities.
    bool isDamage() const { return m_kind == ErrorKind::Damaged || m_kind == ErrorKind::Truncated; }

private:
    ErrorKind m_kind;
    std::string m_message;
};

template <typename... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
    throw Error(kind, fmt::format(format, std::forward<Args>(args)...));
}

/// The exception being handled, of whatever type, as an Error.
Error currentError();

template <typename T> class Result {
public:
    Result(T value) : m_outcome(std::move(value)) {}
    Result(Error error) : m_outcome(std::move(error)) {}

    explicit operator bool() const { return m_outcome.index() == 0; }
    T& operator*() { return std::get<0>(m_outcome); }
    const T& operator*() const { return std::get<0>(m_outcome); }
    T* operator->() { return &**this; }
    const T* operator->() const { return &**this; }
    const Error& error() const { return std::get<1>(m_outcome); }

private:
    std::variant<T, Error> m_outcome;
};

/// The value of work that has none.
struct Done {};

template <typename Work> auto attempt(Work&& work) {
    using Value = decltype(work());
    using Outcome = Result<std::conditional_t<std::is_void_v<Value>, Done, Value>>;
    try {
        if constexpr (std::is_void_v<Value>) {
            work();
            return Outcome(Done{});
        } else {
            return Outcome(work());
        }
    } catch (...) {
        return Outcome(currentError());
    }
}

/// Runs `work`, and says of any error that it happened in `place`.
template <typename Work> decltype(auto) within(std::string_view place, Work&& work) {
    try {
        return work();
    } catch (const Error& error) {
        throw error.within(place);
    }
}

} // namespace tg
