#pragma once

#include <fmt/core.h>

#include <exception>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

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
    OutOfMemory,
    Internal, ///< A bug.
};

/// A failure that a user can read about: its kind, its cause, and the places around it. Core throws it.
class Error : public std::exception {
public:
    /// `cause` is one sentence, in lower case and without the full stop.
    Error(ErrorKind kind, const std::string& cause);
    // A moved-from exception may still be asked for its text, so moves copy.
    Error(const Error&) = default;
    Error& operator=(const Error&) = default;

    ErrorKind kind() const { return m_kind; }
    const std::string& cause() const { return m_details->cause; }
    /// Such as a file, an array in it and a chunk of that, in this order.
    const std::vector<std::string>& places() const { return m_details->places; }
    /// The array whose values are lost, where the thrower's caller cannot know it. Else empty.
    const std::string& array() const { return m_details->array; }
    /// "place: place: cause". It is for people: no code looks into it.
    const std::string& message() const { return m_details->message; }
    const char* what() const noexcept override { return message().c_str(); }

    /// The same error, said of a place around its others.
    Error within(std::string_view place) const;
    Error withKind(ErrorKind kind) const;
    Error withArray(std::string name) const;

    /// Whether the data is at fault, as opposed to the request, the machine or our abilities.
    bool isDamage() const { return m_kind == ErrorKind::Damaged || m_kind == ErrorKind::Truncated; }
    /// Whether the work was stopped, so that nothing has been learnt about the data.
    bool isInterruption() const { return m_kind >= ErrorKind::Cancelled; }

    bool operator==(const Error& other) const {
        return m_kind == other.m_kind && message() == other.message();
    }

private:
    struct Details {
        std::string cause;
        std::vector<std::string> places;
        std::string array;
        std::string message;
    };

    Error(Details details, ErrorKind kind);

    ErrorKind m_kind;
    std::shared_ptr<const Details> m_details;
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

template <typename Work> auto resultOf(Work&& work) {
    if constexpr (std::is_void_v<decltype(work())>) {
        work();
        return Result(Done{});
    } else {
        return Result<decltype(work())>(work());
    }
}

/// Gives the value of `work`, or else what is wrong with the data or the request. An interruption passes
/// through, so that no caller takes it for "not this format" or "no such part".
template <typename Work> auto attempt(Work&& work) -> decltype(resultOf(work)) {
    try {
        return resultOf(work);
    } catch (const Error& error) {
        if (error.isInterruption())
            throw;
        return error;
    }
}

/// Lets nothing through. It is for where a job ends or an array's own error is reported, for destructors,
/// and for callbacks from C.
template <typename Work> auto capture(Work&& work) -> decltype(resultOf(work)) {
    try {
        return resultOf(work);
    } catch (...) {
        return currentError();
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
