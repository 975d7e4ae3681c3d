#pragma once

#include "core/analysis/neighbours/sample_map.h"
#include "core/samples/table/join.h"

#include <QString>

namespace tg::ui {

/// Samples whose indices follow one another.
struct SampleRun {
    std::string split; ///< Empty for that of the samples on show.
    int64_t first = 0;
    int64_t count = 1;
    bool operator==(const SampleRun&) const = default;
};

/// A list of those, which is cheap to copy: a lasso may make millions, and the history keeps each choice.
class SampleRuns {
public:
    SampleRuns() = default;
    explicit SampleRuns(std::vector<SampleRun> runs)
        : m_runs(std::make_shared<const std::vector<SampleRun>>(std::move(runs))) {}

    std::span<const SampleRun> all() const { return m_runs ? *m_runs : std::span<const SampleRun>(); }
    bool empty() const { return all().empty(); }
    bool operator==(const SampleRuns& other) const {
        return m_runs == other.m_runs || std::ranges::equal(all(), other.all());
    }

private:
    std::shared_ptr<const std::vector<SampleRun>> m_runs;
};

/// The array that gives each sample its class.
struct LabelChoice {
    Location location;                ///< Empty for the source of the samples.
    std::optional<std::string> array; ///< If none, the samples go without labels.
    bool operator==(const LabelChoice&) const = default;
};

/// Another open source, whose arrays are columns of the samples.
struct JoinChoice {
    Location location;
    /// In place of the guess.
    std::optional<JoinKey> key;
    bool operator==(const JoinChoice&) const = default;
};

/// What some samples were found to be, such as duplicates or the neighbours of one.
struct Finding {
    QString title;
    /// If set, a few words on a sample, such as its group or its distance. It must keep no array.
    std::function<QString(const std::string& split, int64_t index)> note;
    /// It holds only for this reading of the source.
    std::weak_ptr<const Source> foundIn;
};

/// Which samples are shown, and in which order. A sample must pass every test.
struct RowChoice {
    /// If there are any, only these, and in this order unless they are sorted.
    SampleRuns only;
    /// What the user has typed, as for pandas' `query`.
    std::string where;
    /// Further expressions, each under the name of the column whose histogram made it.
    std::map<std::string, std::string> conditions;
    /// If there are any, the labels of the classes to show.
    std::vector<std::string> classes;
    std::optional<std::string> predictedClass;
    bool onlyMistakes = false;
    bool hidesExcluded = false;

    /// The name of a column. A shuffle takes its place.
    std::optional<std::string> sortBy;
    bool isDescending = false;
    std::optional<uint64_t> shuffleSeed;

    bool operator==(const RowChoice&) const = default;
    /// The same order, of all the samples.
    RowChoice unfiltered() const {
        return {.sortBy = sortBy, .isDescending = isDescending, .shuffleSeed = shuffleSeed};
    }
};

struct MapChoice {
    /// The names of columns, in place of the guesses. An empty `colourBy` is none.
    std::optional<std::string> embedding;
    std::optional<std::string> colourBy;
    std::optional<MapMethod> method;
    uint64_t seed = 0;
    bool operator==(const MapChoice&) const = default;
};

/// All that a user has set for one set of samples. It holds no data, so it keeps no file open.
struct SampleChoice {
    /// In place of the guess.
    std::optional<LabelChoice> labels;
    std::vector<JoinChoice> joins;
    /// The name of a column, in place of the guess. An empty one is none.
    std::optional<std::string> predictions;
    /// The columns whose values stand under each thumbnail, in place of the usual words.
    std::optional<std::vector<std::string>> captions;
    MapChoice map;

    RowChoice rows;
    /// What `rows.only` are. May be null.
    std::shared_ptr<const Finding> finding;
    SampleRuns selected;
    bool selectsAll = false;
    /// The current sample, if the user has gone to one.
    std::optional<SampleRun> enlarged;
    /// The values that are black and white.
    std::optional<std::pair<double, double>> limits;
    /// The array as it was then. A choice from the command line has none, and is an error unless it fits.
    std::optional<std::pair<DType, Shape>> madeFor;
    bool operator==(const SampleChoice&) const = default;
};

} // namespace tg::ui
