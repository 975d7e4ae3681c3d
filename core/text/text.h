#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tg {

bool isUtf8(std::string_view text);
size_t characterCount(std::string_view utf8);

/// Text from a file, made safe to show: control characters, direction overrides and bytes that
/// are not UTF-8 become backslash escapes.
std::string printable(std::string_view text);

/// `printable`, in single quotes, for a name inside a message.
std::string inQuotes(std::string_view text);

bool containsIgnoringCase(std::string_view text, std::string_view part);
/// Orders runs of digits by their value, so that "layers.2" comes before "layers.10".
bool naturallyBefore(std::string_view a, std::string_view b);

/// A float as Python prints it: "1.0", "1e+20", "nan".
std::string formatFloat(float value);
std::string formatFloat(double value);
/// "60,000"
std::string formatCount(int64_t count);
/// "1 chunk", "60,000 chunks"
std::string formatCount(int64_t count, std::string_view noun);
/// "44.9 MiB"
std::string formatBytes(int64_t bytes);

/// Reads "256MiB", "1.5 GB" or "4096". K, M, G and T count in powers of 1024, however spelt.
int64_t parseByteSize(std::string_view text);

} // namespace tg
