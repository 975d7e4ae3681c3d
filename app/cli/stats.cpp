#include "app/cli/coverage_report.h"
#include "app/cli/source_arguments.h"
#include "app/cli/terminal.h"
#include "core/analysis/scan/overview.h"
#include "core/analysis/statistics/histogram.h"
#include "core/analysis/statistics/statistics_json.h"
#include "core/engine/region.h"
#include "core/io/bytes/files_read.h"
#include "core/text/json_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace tg::cli {
namespace {

std::string edgeText(WideFloat edge) {
    // An edge between 64-bit integers has more digits than a double.
    const auto rounded = static_cast<double>(edge);
    return rounded == edge ? formatFloat(rounded) : fmt::format("{:.21g}", edge);
}

std::string histogramAsJson(const Histogram& histogram) {
    std::vector<std::string> edges(histogram.bins.edges.size());
    std::ranges::transform(histogram.bins.edges, edges.begin(), edgeText);
    return jsonObject({{"edges", jsonArray(edges)},
                       {"counts", formatIndex(histogram.counts)},
                       {"below", std::to_string(histogram.below)},
                       {"above", std::to_string(histogram.above)}});
}

/// A bar for each bin. Only an empty bin is blank, so that a lone outlier shows.
std::string asBars(const Histogram& histogram) {
    constexpr std::array bars{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const auto highest = static_cast<double>(std::max<int64_t>(1, std::ranges::max(histogram.counts)));
    std::string text;
    for (const int64_t count : histogram.counts)
        text += bars[static_cast<size_t>(std::ceil(static_cast<double>(count) / highest * 8))];
    return fmt::format("{:.6g} |{}| {:.6g}", histogram.bins.edges.front(), text, histogram.bins.edges.back());
}

class Stats final : public Command {
public:
    Description describe() const override {
        return {"stats", "Count NaN, Inf and zeros, and give the finite values' min, max, mean and std",
                "  tensorglass-cli stats model.hpt          (every array)\n"
                "  tensorglass-cli stats huge.npy --slice=::10 --memory 128MiB --json\n"
                "  tensorglass-cli stats model.safetensors --csv --histogram 32 > overview.csv"};
    }

    void declare(Arguments& arguments) override {
        m_source.declare(arguments);
        m_slice.declare(arguments);
        arguments.flag(
            "--json", m_json,
            R"(Print {"arrays": [{"name", "count", "nan", "inf", "zeros", "min", "max", "mean", "std"}]})");
        arguments.flag("--csv", m_csv,
                       "Print the window's overview table, which adds dtype, size and sparsity");
        arguments.optional("--histogram", "BINS", m_bins,
                           "Also count the finite values in this many even bins");
        arguments.optional("--clip", "PERCENT", m_clip,
                           "Leave this share of the values at each end out of the histogram's range");
    }

    ExitStatus run(Job& job) override {
        checkOptions();
        FilesRead files;
        const FilesRead::Recorder recorder(files, job);
        const SourcePtr source = m_source.open(job);
        const std::vector<ArrayPtr> arrays =
            m_slice.name ? m_slice.arrays(*source, job) : source->allArrays(job);
        int64_t values = 0;
        for (const ArrayPtr& array : arrays)
            values = checkedAdd(values, array->problem() ? 0 : elementCount(m_slice.sliceOf(*array).shape()));
        job.expect(m_bins && values <= INT64_MAX / 2 ? 2 * values : values);

        const auto early = statisticsOfSmallRemote(arrays, job);
        std::vector<Unread> failures;
        for (const ArrayPtr& array : arrays) {
            if (!m_slice.name)
                printNotes(*array);
            std::optional<Histogram> histogram;
            const auto statistics = capture([&] {
                const Box box = m_slice.sliceOf(*array).box;
                const auto known = early.find(array.get());
                const Statistics figures =
                    known != early.end() ? known->second : computeStatistics(*array, box, job);
                if (m_bins && figures.finite > 0)
                    histogram = histogramOf(*array, box, figures, job);
                return figures;
            });
            job.checkCancelled();
            if (!statistics && arrays.size() == 1)
                throw statistics.error();
            if (!statistics) // One bad array does not hide the others.
                failures.push_back({array->name, statistics.error()});
            report(*array, statistics, histogram);
        }
        files.requireSameBytes(job);
        Coverage coverage = m_slice.name ? Coverage::of(arrays) : Coverage::of(*source, job);
        for (const Unread& problem : coverage.unread)
            m_csvText += '\n' + overviewCsvLine(problem.error);
        coverage.unread.insert(coverage.unread.begin(), failures.begin(), failures.end());
        print(coverage);
        printWarnings(*source, job);
        return conclude(coverage, Verdict::Figures);
    }

private:
    void checkOptions() const {
        constexpr int64_t mostBins = 10'000;
        if (m_json && m_csv)
            fail(ErrorKind::Usage, "give --json or --csv, not both");
        if (m_bins && (*m_bins < 1 || *m_bins > mostBins))
            fail(ErrorKind::Usage, "--histogram must be from 1 to {}", mostBins);
        if (m_clip && !(*m_clip >= 0 && *m_clip < 50))
            fail(ErrorKind::Usage, "--clip must be at least 0 and less than 50");
        if (m_clip && (!m_bins || m_csv))
            fail(ErrorKind::Usage, "--clip needs --histogram, and not --csv, whose bins run from min to max");
    }

    /// One after another, each would wait for a round trip. Those that fail are left for their own turn.
    std::map<const Array*, Statistics> statisticsOfSmallRemote(const std::vector<ArrayPtr>& arrays,
                                                               Job& job) const {
        std::vector<const Array*> small;
        for (const ArrayPtr& array : arrays) {
            const auto* strided = std::get_if<Strided>(&array->layout);
            if (strided && isRemote(*array) && !strided->source->hints().sequential &&
                array->byteSize().value_or(GiB) <= 4 * MiB)
                small.push_back(array.get());
        }
        std::map<const Array*, Statistics> found;
        std::mutex mutex;
        const auto compute = [&](int64_t i) {
            const Statistics figures = computeStatistics(*small[i], m_slice.sliceOf(*small[i]).box, job);
            const std::scoped_lock lock(mutex);
            found.emplace(small[i], figures);
        };
        // A histogram reads each array again, and should find it in the cache.
        if (!m_bins && small.size() > 1)
            attempt([&] { job.forEach(std::ssize(small), compute, Workload::Waiting); });
        return found;
    }

    void print(const Coverage& coverage) {
        if (m_csv)
            return printLine(m_csvText);
        if (m_json) {
            JsonMembers members = membersOf(coverage);
            members.emplace(members.begin(), "arrays", jsonArray(m_objects));
            return printLine(jsonObject(members));
        }
        if (m_bins)
            m_rows.front().emplace_back("histogram");
        printTable(m_rows);
        printPassedOver(coverage);
    }

    Histogram histogramOf(const Array& array, const Box& box, const Statistics& statistics, Job& job) const {
        std::pair range(statistics.min, statistics.max);
        if (m_clip > 0)
            range = clippedRange(array, box, statistics, *m_clip, job);
        return computeHistogram(array, box, Bins::even(range.first, range.second, *m_bins, array.dtype), job);
    }

    void report(const Array& array, const Result<Statistics>& statistics,
                const std::optional<Histogram>& histogram) {
        if (m_csv) {
            const Findings findings{statistics, histogram ? histogram->counts : std::vector<int64_t>()};
            const Shape shape = array.problem() ? array.shape : m_slice.sliceOf(array).shape();
            m_csvText += '\n' + overviewCsvLine(array, shape, &findings);
            return;
        }
        JsonMembers figures = figuresOf(statistics ? *statistics : Statistics{}, array.dtype, m_json);
        std::vector<std::string> row{array.name};
        for (auto& [key, text] : figures) {
            text = statistics ? text : "null";
            row.push_back(text == "null" ? "-" : text);
        }
        figures.insert(figures.begin(), {"name", jsonString(array.name)});
        figures.emplace_back("missing", statistics ? std::to_string(statistics->missing) : "null");
        if (m_bins) {
            figures.emplace_back("histogram", histogram ? histogramAsJson(*histogram) : "null");
            row.push_back(histogram ? asBars(*histogram) : "-");
        }
        if (statistics && statistics->missing > 0)
            row.push_back(formatCount(statistics->missing) + " missing");
        if (!statistics) {
            figures.emplace_back("error", jsonString(statistics.error().message()));
            row.push_back(statistics.error().message());
        }
        m_objects.push_back(jsonObject(figures));
        m_rows.push_back(std::move(row));
    }

    SourceArguments m_source;
    SliceArguments m_slice;
    bool m_json = false;
    bool m_csv = false;
    std::optional<int64_t> m_bins;
    std::optional<double> m_clip;
    std::string m_csvText = overviewCsvHeader();
    std::vector<std::string> m_objects;
    std::vector<std::vector<std::string>> m_rows{
        {"name", "count", "nan", "inf", "zeros", "min", "max", "mean", "std"}};
};

} // namespace

std::unique_ptr<Command> statsCommand() {
    return std::make_unique<Stats>();
}

} // namespace tg::cli
