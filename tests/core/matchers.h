#pragma once

#include "tests/support/reading.h"

#include <gmock/gmock.h>

namespace tg::test {

/// EXPECT_THAT(errorOf([&] { ... }), isError(ErrorKind::Damaged, "words of the message"))
inline testing::Matcher<const Error&> isError(ErrorKind kind, const std::string& words = {}) {
    return testing::AllOf(testing::Property("kind", &Error::kind, kind),
                          testing::Property("message", &Error::message, testing::HasSubstr(words)));
}

/// With one unit for each kind of time.
inline std::vector<DType> allDTypes() {
    std::vector<DType> all;
    for (int i = 0; i < static_cast<int>(DType::DateTime); ++i)
        all.push_back(static_cast<DType>(i));
    for (const char* name : {"datetime64[ns]", "timedelta64[s]", "string"})
        all.push_back(dtypeNamed(name).value_or(DType::String));
    return all;
}

} // namespace tg::test

namespace tg {

inline void PrintTo(const Error& error, std::ostream* out) {
    *out << "kind " << static_cast<int>(error.kind()) << ": " << error.message();
}

} // namespace tg
