#include "app/cli/coverage_report.h"
#include "app/cli/match_printer.h"
#include "app/cli/source_arguments.h"
#include "app/cli/terminal.h"
#include "core/analysis/statistics/statistics.h"
#include "core/io/bytes/files_read.h"
#include "core/work/runtime.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

namespace tg::cli {
namespace {

class Find final : public Command {
public:
    Description describe() const override {
        return {"find",
                "List where values are NaN, Inf, extreme or past a threshold (exit status 1 if any are)",
                "  tensorglass-cli find model.safetensors --nan --inf      (every array)\n"
                "  tensorglass-cli find run.npz loss --above 1e4 --limit 10 --json"};
    }

    void declare(Arguments& arguments) override {
        m_source.declare(arguments);
        m_slice.declare(arguments);
        arguments.flag("--nan", m_nan, "Find NaN");
        arguments.flag("--inf", m_inf, "Find Inf of either sign. With --nan, find both");
        arguments.optional("--above", "X", m_above, "Find values greater than X");
        arguments.optional("--below", "X", m_below, "Find values less than X");
        arguments.flag("--min", m_min, "Find the lowest finite value of all that is searched");
        arguments.flag("--max", m_max, "Find the highest finite value of all that is searched");
        arguments.optional("--limit", "N", m_limit, "List only the first N matches. All are still counted");
        arguments.flag("--json", m_json, R"(Print {"total", "matches": [{"name", "index", "value"}]})");
    }

    ExitStatus run(Job& job) override {
        m_query = query();
        if (m_limit.value_or(0) < 0)
            fail(ErrorKind::Usage, "--limit must not be negative");
        FilesRead files;
        const FilesRead::Recorder recorder(files, job);
        m_opened = m_source.open(job);
        listArrays(job);
        if (m_query.seeksExtreme())
            findExtreme(job);
        const int64_t total = count(job);
        files.requireSameBytes(job);
        MatchPrinter printer(total, m_json);
        list(printer, std::min(total, m_limit.value_or(total)), job);

        Coverage coverage = m_slice.name ? Coverage::of(*m_arrays) : Coverage::of(*m_opened, job);
        const auto skipped = std::views::values(m_failures);
        coverage.unread.insert(coverage.unread.begin(), skipped.begin(), skipped.end());
        printer.finish(coverage);
        printMissing(job);
        printWarnings(*m_opened, job);
        return conclude(coverage, total > 0 ? Verdict::Found : Verdict::AllClear);
    }

private:
    /// They never match, but whoever looks for NaN in a table wants to hear of them.
    void printMissing(Job& job) const {
        for (const ArrayPtr& array : m_nan&& m_arrays ? *m_arrays : std::vector<ArrayPtr>()) {
            const Result<int64_t> missing = attempt([&] {
                return array->validity
                           ? computeStatistics(*array->validity, m_slice.sliceOf(*array).box, job).zeros
                           : 0;
            });
            if (missing && *missing > 0)
                printDiagnostic(fmt::format("warning: {} has {}, which --nan does not count", array->place(),
                                            formatCount(*missing, "missing value")));
        }
    }

    Query query() const {
        using enum Query::Kind;
        if (std::ranges::count(std::array{m_nan || m_inf, !!m_above, !!m_below, m_min, m_max}, true) != 1)
            fail(ErrorKind::Usage, "give one of --nan, --inf, --above X, --below X, --min and --max");
        if (m_above)
            return {Above, within("--above", [&] { return Threshold::parse(*m_above); })};
        if (m_below)
            return {Below, within("--below", [&] { return Threshold::parse(*m_below); })};
        if (m_min || m_max)
            return {m_min ? Minimum : Maximum};
        return {m_nan && m_inf ? NotFinite : m_nan ? NaN : Inf};
    }

    /// The most matches to hold at once. Any more are fetched while they are printed.
    static int64_t pageSize(const Job& job) { return job.runtime().tileBudget() / 256; }

    void listArrays(Job& job) {
        if (!m_slice.name && m_opened->traits().hasRowGroups)
            return; // Each record may have arrays of its own, too many to hold.
        m_arrays = m_slice.name ? m_slice.arrays(*m_opened, job) : m_opened->allArrays(job);
        int64_t values = 0;
        for (const ArrayPtr& array : *m_arrays) {
            if (!m_slice.name)
                printNotes(*array);
            if (!array->problem())
                values += std::min(elementCount(m_slice.sliceOf(*array).shape()), INT64_MAX - values);
        }
        job.expect(values);
    }

    /// Visits the arrays that have not failed, until `visit` returns false.
    void walk(Job& job, const std::function<bool(size_t, const Array&, const Box&)>& visit) {
        size_t next = 0;
        const auto visitOne = [&](const ArrayPtr& array) {
            const size_t place = next++;
            const auto goesOn = capture([&] {
                return m_failures.contains(place) || visit(place, *array, m_slice.sliceOf(*array).box);
            });
            job.checkCancelled();
            if (goesOn)
                return *goesOn;
            const bool isCounted = place < m_totals.size();
            if (isCounted || goesOn.error().kind() == ErrorKind::Usage || (m_arrays && m_arrays->size() == 1))
                throw goesOn.error();
            m_failures.emplace(place, Unread{array->name, goesOn.error()});
            return true;
        };
        if (m_arrays)
            std::ranges::find_if_not(*m_arrays, visitOne);
        else
            m_opened->forEachArray(job, visitOne);
    }

    void findExtreme(Job& job) {
        walk(job, [&](size_t place, const Array& array, const Box& box) {
            const Statistics statistics = computeStatistics(array, box, job);
            m_scope.widen(statistics);
            m_extremes.resize(place + 1);
            m_extremes[place] = m_min ? statistics.min : statistics.max;
            return true;
        });
    }

    int64_t count(Job& job) {
        int64_t total = 0;
        int64_t room = std::min(m_limit.value_or(INT64_MAX), pageSize(job));
        walk(job, [&](size_t place, const Array& array, const Box& box) {
            const Condition condition = m_query.conditionFor(array.dtype, m_scope);
            Matches matches;
            if (!m_query.seeksExtreme() || condition.holds(m_extremes[place]))
                matches = findMatches(array, box, condition, room, job);
            m_totals.resize(place + 1);
            m_totals[place] = matches.total;
            total = checkedAdd(total, matches.total);
            room -= std::ssize(matches.first);
            if (!matches.first.empty())
                m_firstMatches[place].assign(matches.first.begin(), matches.first.end());
            return true;
        });
        return total;
    }

    void list(MatchPrinter& printer, int64_t wanted, Job& job) {
        walk(job, [&](size_t place, const Array& array, const Box& box) {
            const int64_t end = std::min(printer.listed() + m_totals[place], wanted);
            auto kept = m_firstMatches.extract(place);
            std::vector<Match> page = kept ? std::move(kept.mapped()) : std::vector<Match>();
            for (int64_t from = 0; printer.listed() < end; page.clear()) {
                if (page.empty())
                    page = matchesFrom(array, box, m_query.conditionFor(array.dtype, m_scope), from,
                                       std::min(end - printer.listed(), pageSize(job)), job);
                if (page.empty())
                    fail(ErrorKind::Changed, "{} changed while it was read", array.place());
                for (const Match& match : page)
                    printer.add(array, box, match, job);
                from = page.back().position + 1;
            }
            return printer.listed() < wanted;
        });
    }

    SourceArguments m_source;
    SliceArguments m_slice;
    bool m_nan = false;
    bool m_inf = false;
    bool m_min = false;
    bool m_max = false;
    std::optional<std::string> m_above;
    std::optional<std::string> m_below;
    std::optional<int64_t> m_limit;
    bool m_json = false;

    SourcePtr m_opened;
    Query m_query;
    std::optional<std::vector<ArrayPtr>> m_arrays;
    Extremes m_scope;
    /// The rest go by an array's place in the walk.
    std::vector<WideFloat> m_extremes;
    std::vector<int64_t> m_totals;
    std::map<size_t, std::vector<Match>> m_firstMatches;
    std::map<size_t, Unread> m_failures;
};

} // namespace

std::unique_ptr<Command> findCommand() {
    return std::make_unique<Find>();
}

} // namespace tg::cli
