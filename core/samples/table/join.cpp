#include "core/samples/table/join.h"

#include "core/engine/missing_values.h"
#include "core/engine/region.h"
#include "core/formats/support/lone_array.h"
#include "core/samples/samples.h"
#include "core/samples/table/roles.h"
#include "core/work/job.h"

#include <QFileInfo>
#include <QRegularExpression>

#include <unordered_map>

namespace tg {
namespace {

using Column = SampleTable::Column;

std::string stemOf(const Location& location) {
    return QFileInfo(QString::fromStdString(location.text())).baseName().toStdString();
}

SampleTable columnsOf(const Source& source, const std::string& split, const std::string& stem, Job& job) {
    std::vector<ArrayPtr> arrays = source.allArrays(job);
    const auto isOfSplit = [&](const ArrayPtr& array) { return array->name.starts_with(split + "/"); };
    const bool hasSplit = std::ranges::any_of(arrays, isOfSplit);
    SampleTable all;
    for (const ArrayPtr& array : arrays) {
        if (const Error* problem = array->problem(); problem && arrays.size() == 1)
            throw problem->within(array->place());
        const bool isUnnamed = arrays.size() == 1 && (array->name == unnamedArray || array->name == "0");
        if (!array->shape.empty() && (!hasSplit || isOfSplit(array)))
            all.columns.push_back(
                {isUnnamed ? stem : array->name.substr(hasSplit ? split.size() + 1 : 0), array});
    }
    return all;
}

bool holdsPaths(const Column& column) {
    static const QRegularExpression usual(
        QStringLiteral("^((image|img|file)_?)?(paths?|file_?names?|files?)$"),
        QRegularExpression::CaseInsensitiveOption);
    const Array& values = *column.values;
    return mayBeKeys(values) && (values.pictures() || (values.dtype == DType::String &&
                                                       QString::fromStdString(column.name).contains(usual)));
}

std::vector<JoinKey> likelyKeys(const SampleTable& ours, const SampleTable& theirs) {
    static const QRegularExpression usual(QStringLiteral("^((image|sample|example)_?)?(key|id|uid|uuid)$"),
                                          QRegularExpression::CaseInsensitiveOption);
    std::vector<JoinKey> keys;
    // A plain column is cheaper to read than the paths of pictures.
    auto own = std::ranges::find_if(
        ours.columns, [](const Column& each) { return holdsPaths(each) && !each.values->pictures(); });
    own = own != ours.columns.end() ? own : std::ranges::find_if(ours.columns, holdsPaths);
    for (const Column& column : theirs.columns) {
        const Column* same = ours.find(column.name);
        if (own != ours.columns.end() && holdsPaths(column))
            keys.push_back({own->name, column.name});
        else if (same && mayBeKeys(*same->values) && mayBeKeys(*column.values) &&
                 QString::fromStdString(column.name).contains(usual))
            keys.push_back({same->name, column.name});
    }
    // Rows that say which sample they are for may have been shuffled, or be only some.
    for (const char* name : {"index", "indices", "idx", "sample_index"}) {
        const auto numbers = std::ranges::find(theirs.columns, name, &Column::name);
        if (numbers != theirs.columns.end() && mayBeKeys(*numbers->values) &&
            numbers->values->dtype != DType::String && !numbers->values->pictures())
            keys.push_back({ours.find(name) ? name : "index", name});
    }
    return keys;
}

/// "index" is each sample's number, unless a column has that name.
Column keyColumn(const SampleTable& table, const std::string& name) {
    if (name != "index" || table.find(name))
        return table.require(name);
    Block numbers = Block::allocate(DType::Int64, {table.count});
    std::ranges::copy(allSamples(table.count), numbers.writable<int64_t>().begin());
    return {name, arrayOf(name, numbers)};
}

/// As text. One that is missing is empty, and matches nothing.
std::vector<std::string> keysIn(const Column& column, Job& job) {
    if (!mayBeKeys(*column.values))
        fail(ErrorKind::Usage, "the column {} is {} {}, but keys are strings or integers",
             inQuotes(column.name), column.values->typeName(), formatShape(column.values->shape));
    const Array& array = column.values->pictures() ? *column.values->pictures()->paths : *column.values;
    std::vector<std::string> keys(array.shape[0]);
    forEachTileWithValidity(array, wholeBox(array.shape), job, [&](const Tile& tile) {
        for (int64_t i = 0; i < tile.block.shape[0]; ++i)
            keys[tile.origin[0] + i] = tile.block.isMissing(i) ? "" : tile.block.textAt(i);
    });
    return keys;
}

/// Finds the sample that a key means.
class KeyMatcher {
public:
    KeyMatcher(const std::vector<std::string>& keys, bool arePaths) : m_arePaths(arePaths) {
        for (int64_t sample = 0; sample < std::ssize(keys); ++sample) {
            const std::string_view key = keys[sample];
            for (size_t begin = 0; begin < key.size(); begin = nextPart(key, begin)) {
                const auto [place, isNew] =
                    (begin == 0 ? m_whole : m_endings).try_emplace(key.substr(begin), sample);
                place->second = isNew ? sample : several;
            }
        }
    }

    /// -1 if there is none. Throws if there are several.
    int64_t sampleOf(std::string_view key) const {
        if (m_arePaths && key.starts_with("./"))
            key.remove_prefix(2);
        for (size_t begin = 0; begin < key.size(); begin = nextPart(key, begin)) {
            auto found = m_whole.find(key.substr(begin));
            if (found == m_whole.end() && (begin > 0 || (found = m_endings.find(key)) == m_endings.end()))
                continue;
            if (found->second == several)
                fail(ErrorKind::Usage, "the key {} fits several samples", inQuotes(key));
            return found->second;
        }
        return -1;
    }

private:
    static constexpr int64_t several = -2;

    size_t nextPart(std::string_view key, size_t begin) const {
        const size_t slash = m_arePaths ? key.find('/', begin) : key.npos;
        return slash == key.npos ? slash : slash + 1;
    }

    bool m_arePaths;
    std::unordered_map<std::string_view, int64_t> m_whole;
    std::unordered_map<std::string_view, int64_t> m_endings;
};

/// For each sample its row, or `noSample`. Nothing if the keys are the same already, row for row.
std::optional<SampleList> rowsByKey(const Column& ours, const Column& theirs, JoinReport& report, Job& job) {
    const std::vector<std::string> own = keysIn(ours, job);
    const std::vector<std::string> others = keysIn(theirs, job);
    if (own == others)
        return std::nullopt;
    const KeyMatcher matcher(own, holdsPaths(ours) || holdsPaths(theirs));
    SampleList rows(own.size(), noSample);
    for (int64_t row = 0; row < std::ssize(others); ++row) {
        const int64_t sample = matcher.sampleOf(others[row]);
        if (sample < 0)
            ++report.rowsWithoutSample;
        else if (const int64_t earlier = std::exchange(rows[sample], row); earlier >= 0)
            fail(ErrorKind::Usage, "rows {} and {} are both for the sample {}", earlier, row,
                 inQuotes(own[sample]));
    }
    report.samplesWithoutRow = std::ranges::count(rows, noSample);
    if (report.samplesWithoutRow == std::ssize(rows) && !own.empty() && !others.empty())
        fail(ErrorKind::Usage,
             "no key in its column {}, such as {}, is in the column {}, which has such as {}",
             inQuotes(theirs.name), inQuotes(others.front()), inQuotes(ours.name), inQuotes(own.front()));
    return rows;
}

/// Only labels of one kind are compared, since nothing here says which number a word has.
int64_t differingLabels(const Array& ours, const Array& theirs, Job& job) {
    LabelNumbers numbers;
    const auto read = [&](const Array& labels) {
        return attempt([&] { return readLabels(labels, numbers, job); });
    };
    if ((ours.dtype == DType::String) != (theirs.dtype == DType::String) || isRemote(ours) ||
        isRemote(theirs))
        return 0;
    const Result<std::vector<int32_t>> own = read(ours);
    const Result<std::vector<int32_t>> others = read(theirs);
    const auto missing = numbers.find(std::monostate());
    const int32_t none = missing != numbers.end() ? missing->second : -1;
    int64_t differing = 0;
    for (size_t i = 0; own && others && i < std::min(own->size(), others->size()); ++i)
        differing += (*own)[i] != (*others)[i] && (*own)[i] != none && (*others)[i] != none ? 1 : 0;
    return differing;
}

} // namespace

bool mayBeKeys(const Array& array) {
    const DTypeKind kind = dtypeKind(array.dtype);
    return array.pictures()
               ? array.pictures()->paths != nullptr
               : !array.problem() && !array.items() && array.shape.size() == 1 &&
                     (kind == DTypeKind::String || kind == DTypeKind::Signed || kind == DTypeKind::Unsigned);
}

SampleTable joinableColumns(const SampleTable& table, const Source& other, const Location& location,
                            Job& job) {
    return columnsOf(other, table.split, stemOf(location), job);
}

JoinReport joinColumns(SampleTable& table, const SourcePtr& other, const Location& location,
                       const std::optional<JoinKey>& key, Job& job) {
    const std::string stem = stemOf(location);
    const SampleTable theirs = columnsOf(*other, table.split, stem, job);
    JoinReport report{.key = key == JoinKey() ? std::nullopt : key};
    if (const std::vector<JoinKey> likely = likelyKeys(table, theirs); !key && !likely.empty())
        report.key = likely.front();
    const Column* keys = report.key ? &theirs.require(report.key->theirs) : nullptr;
    const std::optional<SampleList> rows =
        keys ? rowsByKey(keyColumn(table, report.key->ours), *keys, report, job) : std::nullopt;
    const Column* ownLabels = table.pair && table.pair->labels ? table.find("label") : guessLabels(table);
    const ArrayPtr labels = ownLabels ? ownLabels->values : nullptr;
    const Column* theirLabels = labels ? guessLabels(theirs) : nullptr;
    for (const Column& column : theirs.columns) {
        if (column.values->shape[0] != (keys ? keys->values->shape[0] : table.count)) {
            report.otherLengths.emplace_back(column.name, column.values->shape[0]);
            continue;
        }
        if (&column == keys)
            continue;
        std::string name = column.name;
        // Such as "label", which until now meant the dataset's labels.
        while (table.find(name))
            name.insert(0, stem + "/");
        const bool isGathered = rows && !column.values->problem();
        table.columns.push_back(
            {name, isGathered ? gatheredSamples(column.values, *rows, job.runtime()) : column.values});
        if (&column == theirLabels) {
            report.theirLabels = column.name;
            report.otherLabels = differingLabels(*labels, *table.columns.back().values, job);
        }
        report.added.push_back(std::move(name));
    }
    if (report.added.empty() && report.otherLengths.empty())
        fail(ErrorKind::Usage, "it has no array to add as a column");
    if (report.added.empty())
        fail(ErrorKind::Usage, "none of its arrays has a row for each of the {}: {} has {}",
             formatCount(table.count, "sample"), inQuotes(report.otherLengths.front().first),
             formatCount(report.otherLengths.front().second));
    return report;
}

} // namespace tg
