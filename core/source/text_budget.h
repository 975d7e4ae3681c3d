#pragma once

#include "core/base/error.h"
#include "core/base/limits.h"

namespace tg {

/// Bounds the text that is made from a header. A small one can put one long name before any number of
/// others, so its own size is no bound.
class TextBudget {
public:
    /// `what` is a literal in the plural, such as "the names of its fields".
    explicit TextBudget(std::string_view what) : m_what(what) {}

    void spend(size_t characters) {
        constexpr int64_t forEachString = 8;
        if ((m_spent += static_cast<int64_t>(characters) + forEachString) > limits::headerBytes)
            fail(ErrorKind::OverLimit, "{} are over the limit of 256 MiB", m_what);
    }

private:
    std::string_view m_what;
    int64_t m_spent = 0;
};

} // namespace tg
