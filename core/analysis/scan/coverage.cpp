#include "core/analysis/scan/coverage.h"

#include "core/text/text.h"

#include <algorithm>

namespace tg {

Coverage Coverage::of(const Source& source, Job& job) {
    Coverage coverage{.passedOver = source.passedOver()};
    for (const Error& problem : source.problems(job))
        coverage.unread.push_back({{}, problem});
    // In a folder of nothing but pictures or text, those are the data.
    if (coverage.isWhole() && !coverage.passedOver.empty() && !source.firstUseful(job))
        coverage.unread.push_back(
            {{}, {ErrorKind::Unsupported, "none of its files is in a supported format"}});
    return coverage;
}

Coverage Coverage::of(const Array& array) {
    if (array.omission.empty())
        return {};
    return {
        {{{}, Error(ErrorKind::Damaged, array.omission + "; run check to see why").within(array.place())}}};
}

Coverage Coverage::of(const std::vector<ArrayPtr>& arrays) {
    Coverage coverage;
    for (const ArrayPtr& array : arrays)
        std::ranges::move(of(*array).unread, std::back_inserter(coverage.unread));
    return coverage;
}

void Coverage::add(const Coverage& other, std::string_view place) {
    for (const auto& [array, error] : other.unread)
        unread.push_back({array, error.within(place)});
    for (const auto& [kind, count] : other.passedOver)
        passedOver[kind] += count;
}

std::string describeFiles(const FileKinds& kinds) {
    constexpr size_t mostKinds = 8;
    std::vector<std::pair<std::string, int64_t>> commonest(kinds.begin(), kinds.end());
    std::ranges::stable_sort(commonest, std::greater(), [](const auto& kind) { return kind.second; });
    std::string list;
    int64_t total = 0;
    for (size_t place = 0; const auto& [kind, count] : commonest) {
        total += count;
        if (place++ < mostKinds)
            list += fmt::format("{}{} {}", list.empty() ? "" : ", ", formatCount(count), kind);
    }
    return fmt::format("{} without tensors: {}{}", formatCount(total, "file"), list,
                       kinds.size() > mostKinds ? " and more" : "");
}

std::string describeUnread(const std::vector<Unread>& unread) {
    if (unread.empty())
        return {};
    return unread.front().error.message() +
           (unread.size() > 1 ? fmt::format(" (and {} more)", formatCount(std::ssize(unread) - 1)) : "");
}

} // namespace tg
