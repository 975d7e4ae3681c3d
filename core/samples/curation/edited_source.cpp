#include "core/samples/curation/edited_source.h"

#include "core/engine/cost/read_cost.h"
#include "core/os/file.h"
#include "core/samples/curation/applying.h"
#include "core/samples/curation/same_rows.h"
#include "core/samples/curation/sample_printer.h"
#include "core/samples/pairing.h"
#include "core/samples/samples.h"
#include "core/work/job.h"

#include <filesystem>

namespace tg {
namespace {

int64_t microsecondsOf(std::chrono::system_clock::time_point time) {
    return time.time_since_epoch() / std::chrono::microseconds(1);
}

/// False, and it adds nothing, if the two give one array different labels.
bool unite(SampleEdit& edit, const SampleEdit& other) {
    if (std::ranges::any_of(other.labels, [&](const auto& each) {
            return edit.labels.contains(each.first) && edit.labels.at(each.first) != each.second;
        }))
        return false;
    edit.isExcluded |= other.isExcluded;
    edit.labels.insert(other.labels.begin(), other.labels.end());
    edit.tags.insert(other.tags.begin(), other.tags.end());
    return true;
}

} // namespace

EditedSource::EditedSource(Location location, SourcePtr source)
    : m_location(std::move(location)), m_source(std::move(source)),
      m_openedAt(microsecondsOf(std::chrono::system_clock::now())) {}

SamplePrinter& EditedSource::printerOf(const std::string& name, const std::vector<std::string>* columns,
                                       Job& job) const {
    if (m_source->traits().isListedLazily || !m_source->rowCount().isFinal)
        m_source->index(job);
    ArrayPtr array = m_source->find(name, job);
    // The images may lie in the file beside the one that was opened.
    for (const SamplePair& pair : array ? std::vector<SamplePair>() : findPairs(m_source, m_location, job))
        array = pair.images->name == name ? pair.images : array;
    if (!array)
        fail(ErrorKind::Usage, "the source no longer has the array {}", inQuotes(name));
    const std::vector<std::string> used = columns ? *columns : SamplePrinter::columnsOf(*array);
    const std::scoped_lock lock(m_mutex);
    std::shared_ptr<SamplePrinter>& printer = m_printers[{name, used}];
    if (!printer)
        printer = std::make_shared<SamplePrinter>(array, used, isOverNetwork(m_location));
    return *printer;
}

SetPrints EditedSource::printsOf(const std::string& array, const std::vector<int64_t>& indices,
                                 Job& job) const {
    SamplePrinter& printer = printerOf(array, nullptr, job);
    if (!indices.empty() && std::ranges::max(indices) >= printer.count())
        fail(ErrorKind::Changed, "the array {} has lost samples", inQuotes(array));
    SetPrints set{printer.count(), printer.columns()};
    set.prints.reserve(indices.size());
    for (size_t place = 0; const SamplePrint& print : printer.printsOf(indices, job))
        set.prints.emplace(indices[place++], print);
    return set;
}

std::shared_ptr<const Edits::Homes> EditedSource::homes() const {
    const std::scoped_lock lock(m_mutex);
    return m_homes;
}

std::string EditedSource::homeOf(const std::string& array, Job& job) const {
    if (!homes()->contains(array)) {
        const std::vector<std::string> names = arraysOfSameRows(m_source, m_location, array, job);
        const std::scoped_lock lock(m_mutex);
        const auto more = std::make_shared<Edits::Homes>(*m_homes);
        const std::string home = more->try_emplace(array, array).first->second;
        for (const std::string& name : names)
            more->try_emplace(name, home);
        m_homes = more;
    }
    return homes()->at(array);
}

std::shared_ptr<const Categories> EditedSource::classesOf(const std::string& labels, Job& job) const {
    const ArrayPtr array = labels.empty() ? nullptr : m_source->find(labels, job);
    return array ? array->categories : nullptr;
}

bool EditedSource::isUntouchedSince(int64_t time, Job& job) const {
    namespace fs = std::filesystem;
    const auto isUntouched = [&](const std::string& path) {
        job.checkCancelled();
        const std::optional<os::FileStatus> status = os::statusOf(path);
        return status && microsecondsOf(status->touched) < time;
    };
    if (time == m_openedAt)
        return true;
    if (!m_location.isPath() || !isUntouched(m_location.text()))
        return false;
    std::error_code error;
    if (!fs::is_directory(m_location.text(), error))
        return true;
    fs::recursive_directory_iterator entry(m_location.text(), fs::directory_options::follow_directory_symlink,
                                           error);
    for (; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
        if (!isUntouched(entry->path()))
            return false;
    }
    return !error;
}

std::vector<int64_t> EditedSource::placesOf(const SavedSet& set, Job& job) const {
    std::vector<SavedSample> samples;
    for (const SavedGroup& group : set.groups)
        samples.insert(samples.end(), group.samples.begin(), group.samples.end());
    const auto lacksPrint = [](const SavedSample& sample) { return !sample.print; };
    SamplePrinter& printer =
        printerOf(set.array, std::ranges::all_of(samples, lacksPrint) ? nullptr : &set.columns, job);
    std::vector<int64_t> places = printer.find(samples, set.count, job);
    // The window was killed before it had taken their prints.
    if (std::ranges::any_of(samples, lacksPrint) && printer.count() >= set.count &&
        isUntouchedSince(set.openedAt, job)) {
        for (size_t place = 0; place < samples.size(); ++place)
            places[place] = samples[place].print ? places[place] : samples[place].index;
    }
    return places;
}

std::optional<SampleEdit> EditedSource::underTodaysCode(const SavedGroup& group, Job& job) const {
    SampleEdit edit = group.edit;
    for (const auto& [array, className] : group.classNames) {
        const auto names = classesOf(array, job);
        if (!names)
            continue;
        std::optional<std::string> label;
        for (const auto& [code, name] : *names) {
            if (name == className && label != edit.labels.at(array))
                label = std::to_string(code);
        }
        if (!label && codeIn(className))
            return std::nullopt;
        edit.labels[array] = label.value_or(className);
    }
    return edit;
}

PlacedEdits EditedSource::place(const std::vector<SavedSet>& sets, Job& job) const {
    PlacedEdits placed;
    Edits byArray;
    for (const SavedSet& set : sets) {
        std::vector<int64_t> places;
        std::string home;
        Result<SetPrints> prints = attempt([&] {
            std::vector<int64_t> found = places = placesOf(set, job);
            std::erase(found, noSample);
            home = found.empty() ? set.array : homeOf(set.array, job);
            return printsOf(home, found, job);
        });
        if (!prints && prints.error().kind() == ErrorKind::Changed)
            throw prints.error();
        if (!prints) {
            placed.problem = prints.error();
            placed.unplaced.push_back(set);
            continue;
        }
        SetPrints& known = placed.prints[home];
        prints->prints.merge(known.prints);
        known = std::move(*prints);
        SavedSet rest{set.array, set.count, set.columns, set.openedAt};
        for (size_t next = 0; const SavedGroup& group : set.groups) {
            const std::optional<SampleEdit> edit = underTodaysCode(group, job);
            SavedGroup left{group.edit, group.classNames};
            for (const SavedSample& sample : group.samples) {
                // A sample that has come back may have been edited anew, and newer edits come first.
                const int64_t index = places[next++];
                if (index == noSample || !edit ||
                    byArray[set.array].try_emplace(index, *edit).first->second != *edit ||
                    !unite(placed.edits[home][index], *edit))
                    left.samples.push_back(sample);
                else if (!sample.print)
                    placed.hasNewPrints = true;
            }
            if (!left.samples.empty())
                rest.groups.push_back(std::move(left));
        }
        if (!rest.groups.empty())
            placed.unplaced.push_back(std::move(rest));
    }
    return placed;
}

} // namespace tg
