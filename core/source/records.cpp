#include "core/source/records.h"

#include <fmt/format.h>

#include <charconv>

namespace tg {
namespace {
constexpr std::string_view recordPrefix = "records/";
}

std::optional<RecordName> RecordName::parse(std::string_view name) {
    if (!name.starts_with(recordPrefix))
        return std::nullopt;
    name.remove_prefix(recordPrefix.size());
    const std::string_view number = name.substr(0, name.find('/'));
    int64_t record = -1;
    std::from_chars(number.begin(), number.end(), record);
    if (record < 0 || std::to_string(record) != number)
        return std::nullopt;
    return RecordName{record, std::string(name.substr(std::min(name.size(), number.size() + 1)))};
}

std::string RecordName::text() const {
    return fmt::format("{}{}{}{}", recordPrefix, record, feature.empty() ? "" : "/", feature);
}

std::string featureIn(const std::string& arrayName) {
    const auto inRecord = RecordName::parse(arrayName);
    return inRecord ? inRecord->feature : arrayName.substr(arrayName.find('/') + 1);
}

std::string formatShare(int64_t part, int64_t whole) {
    if (part == 0 || part == whole)
        return part == 0 ? "0 %" : "100 %";
    const double percent = 100.0 * static_cast<double>(part) / static_cast<double>(whole);
    return percent < 0.1 ? "<0.1 %" : percent > 99.9 ? ">99.9 %" : fmt::format("{:.1f} %", percent);
}

} // namespace tg
