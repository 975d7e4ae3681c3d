#include "app/cli/coverage_report.h"

#include "app/cli/terminal.h"
#include "core/text/json_text.h"
#include "core/text/text.h"

#include <algorithm>

namespace tg::cli {

std::string asJson(const std::vector<Unread>& unread) {
    std::vector<std::string> objects(unread.size());
    std::ranges::transform(unread, objects.begin(), [](const Unread& one) {
        return jsonObject({{"name", one.array.empty() ? "null" : jsonString(one.array)},
                           {"error", jsonString(one.error.message())}});
    });
    return jsonArray(objects);
}

JsonMembers membersOf(const Coverage& coverage) {
    JsonMembers members;
    if (!coverage.isWhole())
        members.emplace_back("unread", asJson(coverage.unread));
    JsonMembers kinds;
    for (const auto& [kind, count] : coverage.passedOver)
        kinds.emplace_back(kind, std::to_string(count));
    if (!kinds.empty())
        members.emplace_back("passed_over", jsonObject(kinds));
    return members;
}

void printPassedOver(const Coverage& coverage) {
    if (!coverage.passedOver.empty())
        printLine("passed over " + describeFiles(coverage.passedOver));
}

void printWarnings(const Source& source, Job& job) {
    for (const Error& warning : source.warnings(job))
        printDiagnostic("warning: " + warning.message());
}

void printNotes(const Array& array) {
    for (const std::string& note : array.notes)
        printDiagnostic(fmt::format("warning: {}: {}", array.place(), note));
}

ExitStatus conclude(const Coverage& coverage, Verdict verdict) {
    const std::vector<Unread>& unread = coverage.unread;
    auto cause = std::ranges::find_if(unread, [](const Unread& one) {
        return !one.array.empty() && one.error.kind() != ErrorKind::Unsupported;
    });
    const bool isFault = cause != unread.end();
    if (!isFault && verdict == Verdict::AllClear)
        cause = unread.begin();

    constexpr int64_t mostTold = 20;
    int64_t others = 0;
    for (auto one = unread.begin(); one != unread.end(); ++one) {
        const bool isListed = verdict == Verdict::Figures && !one->array.empty();
        if (one != cause && !isListed && others++ < mostTold)
            printDiagnostic("warning: not read: " + one->error.message());
    }
    if (others > mostTold)
        printDiagnostic(
            fmt::format("warning: not read: {} more, which --json lists", formatCount(others - mostTold)));
    if (cause != unread.end())
        throw isFault ? cause->error : cause->error.within("not everything was read");
    return verdict == Verdict::Found ? ExitStatus::Found : ExitStatus::Success;
}

} // namespace tg::cli
