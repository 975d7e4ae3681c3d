#include "app/cli/coverage_report.h"
#include "app/cli/ls_rows.h"
#include "app/cli/source_arguments.h"
#include "app/cli/terminal.h"
#include "core/source/records.h"
#include "core/text/json_text.h"
#include "core/text/text.h"

#include <algorithm>

namespace tg::cli {
namespace {

/// What is printed: the arrays, and whatever says that they are not all.
struct Listing {
    std::vector<ArrayPtr> arrays;
    JsonMembers members;
    std::string heading;
    std::string footing;
    std::vector<ColumnSummary> features;
    std::vector<GroupSummary> groups;
    /// If set, all its arrays are listed in place of `arrays`, and are not held together.
    const Source* whole = nullptr;

    void forEachArray(Job& job, const std::function<void(const Array&)>& visit) const {
        for (const ArrayPtr& array : arrays)
            visit(*array);
        if (whole)
            whole->forEachArray(job, [&](const ArrayPtr& array) {
                visit(*array);
                return true;
            });
    }
};

constexpr int64_t mostArraysListed = 100'000;
/// Beyond this they are made again for each walk over them, which costs less than their memory.
constexpr int64_t mostArraysHeld = 20'000;
constexpr int64_t recordsInPage = 100;

Listing listPage(const Source& source, int64_t first, int64_t limit, Job& job) {
    Listing listing{source.arraysOfRows(first, limit, job)};
    const RowCount count = source.rowCount();
    const int64_t listed = std::clamp<int64_t>(count.rows - first, 0, limit);
    const bool hasMore = !count.isFinal || first + listed < count.rows;
    listing.members = {{"records", count.isFinal ? std::to_string(count.rows) : "null"},
                       {"from", std::to_string(first)},
                       {"next", hasMore ? std::to_string(first + listed) : "null"}};
    listing.heading = fmt::format("{} from record {}", formatCount(listed, "record"), first);
    if (hasMore)
        listing.footing = fmt::format("For the next page, pass --from {}.", first + listed);
    return listing;
}

Listing listRecords(const Source& source, Job& job) {
    source.index(job);
    const RowCount count = source.rowCount();
    const bool summarises = count.rows > mostRecordsListed || count.arrays > mostArraysListed;
    Listing listing{.arrays = source.arraysOfRows(0, summarises ? 1 : count.rows, job),
                    .heading = formatCount(count.rows, "record"),
                    .features = source.columnSummaries()};
    for (const Entry& group : source.children("", 0, INT64_MAX, job).entries) {
        if (group.array || group.name == recordsGroup)
            continue;
        for (const Entry& entry : source.children(group.name, 0, INT64_MAX, job).entries)
            listing.arrays.push_back(entry.array);
    }
    std::vector<std::string> features;
    for (const ColumnSummary& feature : listing.features)
        features.push_back(asJson(feature));
    listing.members = {{"records", std::to_string(count.rows)},
                       {"summarised", summarises ? "true" : "false"},
                       {"features", jsonArray(features)}};
    if (summarises)
        listing.footing =
            fmt::format("This is a summary: beyond {} records or {} arrays in them, only record 0 is "
                        "listed. For others, pass --from N and --limit N.",
                        formatCount(mostRecordsListed), formatCount(mostArraysListed));
    return listing;
}

class Ls final : public Command {
public:
    Description describe() const override {
        return {"ls", "List the arrays of a source, reading only its headers (records are scanned)",
                "  tensorglass-cli ls model.hpt\n  tensorglass-cli ls data.npz --json\n"
                "  tensorglass-cli ls part-00000.gz --names data_spec.json --from 5000 --limit 10"};
    }

    void declare(Arguments& arguments) override {
        m_source.declare(arguments);
        arguments.optional("--from", "N", m_first, "List a page that begins at record N, or else at array N");
        arguments.optional(
            "--limit", "N", m_limit,
            fmt::format("How many a page has (default: {}). Without either option, more than {} "
                        "records are summarised",
                        recordsInPage, formatCount(mostRecordsListed)));
        arguments.flag("--json", m_json, R"(Print {"format", "arrays": [{"name", "dtype", "shape"}]})");
        arguments.flag("-l,--long", m_long, "Add header fields and attributes, and the totals of each group");
    }

    ExitStatus run(Job& job) override {
        if (m_first.value_or(0) < 0 || m_limit.value_or(1) < 1)
            fail(ErrorKind::Usage, "--from must be at least 0, and --limit at least 1");
        // Never freed: the process is about to end, and freeing would take an eighth of a long listing.
        static const SourcePtr& source = *new SourcePtr(m_source.open(job));
        Listing listing = list(*source, job);
        if (m_long && !source->traits().hasRowGroups)
            listing.groups = summariseGroups(*source, job);
        const Coverage coverage = Coverage::of(*source, job);
        if (m_json) {
            printJson(*source, listing, coverage, job);
        } else {
            printText(*source, listing, job);
            printPassedOver(coverage);
        }
        printWarnings(*source, job);
        if (!m_source.nameFiles.empty() && !listing.features.empty() &&
            std::ranges::all_of(listing.features,
                                [](const ColumnSummary& one) { return one.name == one.id; }))
            printDiagnostic("warning: none of the names has the id of a feature");
        return conclude(coverage, Verdict::Figures);
    }

private:
    Listing list(const Source& source, Job& job) const {
        const bool pages = m_first || m_limit;
        const int64_t first = m_first.value_or(0);
        const int64_t limit = m_limit.value_or(recordsInPage);
        if (source.traits().hasRowGroups)
            return pages ? listPage(source, first, limit, job) : listRecords(source, job);
        const int64_t begin = pages ? first : 0;
        // A second walk would survey them again, or find others.
        const int64_t most = pages ? limit : m_long || source.traits().isLive ? INT64_MAX : mostArraysHeld;
        Listing listing;
        int64_t count = 0;
        source.forEachArray(job, [&](const ArrayPtr& array) {
            if (count >= begin && count - begin < most)
                listing.arrays.push_back(array);
            return ++count <= most || pages;
        });
        if (!pages)
            return count <= most ? std::move(listing) : Listing{.whole = &source};
        const int64_t end = first + std::ssize(listing.arrays);
        listing.members = {{"from", std::to_string(first)},
                           {"next", end < count ? std::to_string(end) : "null"}};
        listing.heading = fmt::format("from array {} of {}", first, formatCount(count));
        return listing;
    }

    void printJson(const Source& source, const Listing& listing, Coverage coverage, Job& job) const {
        // Whatever may fail or take time comes before the first byte is printed.
        std::vector<Attributes> surveys;
        listing.forEachArray(job, [&](const Array& array) {
            if (m_long)
                surveys.push_back(surveyOf(array, job));
            if (const Error* problem = array.problem())
                coverage.unread.push_back({array.name, problem->within(array.place())});
        });
        JsonPrinter out;
        out.open('{');
        out.members({{"format", jsonString(source.format())}});
        out.key("arrays");
        out.open('[');
        size_t row = 0;
        listing.forEachArray(
            job, [&](const Array& array) { printArray(out, array, m_long ? &surveys.at(row++) : nullptr); });
        out.close(']');
        out.members(listing.members);
        if (!listing.groups.empty()) {
            printGroupMembers(out, listing.groups.front());
            out.key("groups");
            out.open('[');
            for (const GroupSummary& group : std::span(listing.groups).subspan(1)) {
                out.open('{');
                out.members({{"name", jsonString(group.name)}});
                printGroupMembers(out, group);
                out.close('}');
            }
            out.close(']');
        }
        out.members(membersOf(coverage));
        out.close('}');
        out.finish();
    }

    void printText(const Source& source, const Listing& listing, Job& job) const {
        std::vector<std::vector<std::string>> rows;
        for (const ArrayPtr& array : listing.arrays)
            rows.push_back(asRow(*array, m_long, job));
        const int64_t count = listing.whole ? listing.whole->totalsOf("", job).arrays : std::ssize(rows);
        printLine(fmt::format("{}, {}{}", source.format(),
                              listing.heading.empty() ? "" : listing.heading + ", ",
                              formatCount(count, "array")));
        if (!listing.whole)
            printTable(rows);
        else
            printTable([&](const RowVisitor& visit) {
                listing.forEachArray(job, [&](const Array& array) { visit(asRow(array, false, job)); });
            });
        if (!listing.features.empty()) {
            printLine("");
            printFeatures(listing.features, source.rowCount().rows);
        }
        if (!listing.groups.empty()) {
            printLine("");
            printGroups(listing.groups);
        }
        if (!listing.footing.empty())
            printLine("\n" + listing.footing);
    }

    SourceArguments m_source;
    std::optional<int64_t> m_first;
    std::optional<int64_t> m_limit;
    bool m_json = false;
    bool m_long = false;
};

} // namespace

std::unique_ptr<Command> lsCommand() {
    return std::make_unique<Ls>();
}

} // namespace tg::cli
