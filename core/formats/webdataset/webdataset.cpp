#include "core/formats/webdataset/webdataset.h"

#include "core/formats/collection/collection.h"
#include "core/formats/collection/other_files.h"
#include "core/formats/outermost.h"
#include "core/formats/support/sample_columns.h"
#include "core/formats/support/splits.h"
#include "core/formats/webdataset/member_columns.h"
#include "core/source/growing_source.h"
#include "core/work/job.h"

#include <QDeadlineTimer>
#include <QElapsedTimer>

#include <algorithm>

namespace tg::webdataset {
namespace {

using TarPtr = std::shared_ptr<const TarStore>;

bool isNamedAsShard(const std::string& key) {
    const auto endsSo = [&](std::string_view ending) { return key.ends_with(ending); };
    return std::ranges::any_of(std::array{".tar", ".tar.gz", ".tgz", ".tar.zst", ".tar.xz", ".tar.bz2"},
                               endsSo) &&
           !isHiddenKey(key) && !key.starts_with("__MACOSX/");
}

/// The last word of the path that names a split, or else empty.
std::string splitOf(const std::string& key) {
    const std::vector<std::string> words = wordsIn(key);
    const auto found = std::find_if(words.rbegin(), words.rend(),
                                    [](const std::string& word) { return !splitNamedBy(word).empty(); });
    return found != words.rend() ? *found : "";
}

/// Null if it is no tar.
TarPtr enterShard(const Input& folder, const std::string& key, Job& job) {
    const StoredFile file = folder.store->open(key, job);
    if (!file.bytes)
        fail(ErrorKind::Io, "the file has gone");
    const Input inner = enterStoredFile(file, folder.store, key, folder.depth + 1, job);
    return std::dynamic_pointer_cast<const TarStore>(inner.file.bytes ? nullptr : inner.store);
}

struct Shard {
    /// Empty for a tar that was opened by itself.
    std::string key;
    std::string split;
    TarPtr tar;
    std::optional<SampleReader> reader;
    std::vector<RunPtr> runs;
    /// What it holds besides samples, and what is wrong with it.
    Listing rest;
    /// Set if samples are lost.
    std::string omission;
    bool isDone = false;
    /// It has no samples like the others', and is listed as any other file is.
    bool isForeign = false;
};

/// The shards of a folder, in the order of their samples.
std::vector<Shard> shardsIn(const Store& store, Job& job) {
    std::vector<Shard> shards;
    for (const std::string& key : store.keys(job)) {
        if (isNamedAsShard(key))
            shards.push_back({key, splitOf(key)});
    }
    std::ranges::sort(shards, naturallyBefore, &Shard::key);
    std::ranges::stable_sort(shards, {}, [](const Shard& shard) {
        return std::pair(splitOrderOf(shard.split), std::string_view(shard.split));
    });
    return shards;
}

/// The suffixes in the first shard that has samples, among the first few. Nothing if none has.
std::optional<std::set<std::string>> suffixesOfFolder(const Input& input, const std::vector<Shard>& shards,
                                                      Job& job) {
    for (const Shard& shard : std::span(shards).first(std::min<size_t>(shards.size(), 3))) {
        const Result<std::optional<Glance>> glance = attempt([&] {
            const TarPtr tar = enterShard(input, shard.key, job);
            return tar ? std::optional(Glance(*tar, job)) : std::nullopt;
        });
        if (glance && *glance && ((*glance)->hasSamples || ((*glance)->hasOnlyPictures && shards.size() > 1)))
            return (*glance)->suffixes;
    }
    return std::nullopt;
}

bool isOneShard(const Input& input, Job& job) {
    const TarStore* tar = asTar(input.store.get());
    return tar && Glance(*tar, job).hasSamples;
}

class Dataset {
public:
    Dataset(Input input, Job& job) : m_input(std::move(input)) {
        if (isOneShard(m_input, job)) {
            m_shards.push_back({.tar = std::dynamic_pointer_cast<const TarStore>(m_input.store)});
            m_shards[0].reader.emplace(m_shards[0].tar);
        } else {
            m_shards = shardsIn(*m_input.store, job);
            m_suffixes = suffixesOfFolder(m_input, m_shards, job).value_or(m_suffixes);
        }
    }

    /// Reads on, in order, until there are `enough` more samples, or some when the time is up. False if it
    /// has reached the end.
    bool readFor(int64_t milliseconds, int64_t enough, Job& job) {
        const QDeadlineTimer deadline(milliseconds);
        int64_t found = 0;
        for (Shard& shard : m_shards) {
            while (!shard.isDone) {
                if (found >= enough || (found > 0 && deadline.hasExpired()))
                    return true;
                const size_t before = shard.runs.size();
                advance(shard, job);
                found += shard.runs.size() > before ? shard.runs.back()->keys.shape[0] : 0;
            }
        }
        return false;
    }

    Growth grow(Job& job) {
        if (!readFor(std::max<int64_t>(300, 5 * m_listingMilliseconds), INT64_MAX, job))
            return whole(job);
        return samples(job);
    }

    Listing samples(Job& job) {
        QElapsedTimer timer;
        timer.start();
        std::vector<std::pair<std::string, std::vector<RunPtr>>> groups;
        std::map<std::string, int64_t> counts;
        for (const Shard& shard : m_shards) {
            if (!shard.runs.empty() && counts[shard.split]++ == 0)
                groups.emplace_back(shard.split, std::vector<RunPtr>());
            if (!shard.runs.empty())
                std::ranges::copy(shard.runs, std::back_inserter(groups.back().second));
        }
        Listing listing{.format = "webdataset"};
        for (auto& [name, runs] : groups) {
            std::vector<Array> columns = columnsOf(std::move(runs), job);
            for (const Shard& shard : m_shards) {
                if (shard.split == name && shard.isDone && !shard.omission.empty())
                    std::ranges::for_each(columns, [&](Array& column) { column.omission = shard.omission; });
            }
            const int64_t rows = columns[0].shape[0];
            addSampleGroup(listing, name, rows, std::move(columns), groups.size() == 1);
            if (!m_shards[0].key.empty())
                (name.empty() ? listing.attributes : listing.groupAttributes[name])
                    .emplace_back("shards", ItemCount{counts[name]});
        }
        m_listingMilliseconds = timer.elapsed();
        return listing;
    }

    SourcePtr whole(Job& job) {
        job.forEach(std::ssize(m_shards), [&](int64_t i) {
            while (!m_shards[i].isDone)
                advance(m_shards[i], job);
        });
        Listing listing = samples(job);
        std::set<std::string_view> taken;
        for (const Shard& shard : m_shards) {
            append(listing, shard.rest);
            if (!shard.isForeign)
                taken.insert(shard.key);
        }
        if (!taken.contains("")) {
            std::vector<std::string> keys = m_input.store->keys(job);
            std::erase_if(keys, [&](const std::string& key) { return taken.contains(key); });
            append(listing,
                   listCollection({.store = subsetOf(m_input.store, std::move(keys)), .depth = m_input.depth},
                                  job));
        }
        return listedSource(std::move(listing));
    }

private:
    /// A shard that fails spoils only itself.
    void advance(Shard& shard, Job& job) const {
        const auto outcome = attempt([&] {
            if (!shard.reader)
                return enter(shard, job);
            if (shard.reader->isDone())
                return finish(shard, job);
            if (RunPtr run = shard.reader->next(job); run->keys.shape[0] > 0)
                shard.runs.push_back(std::move(run));
        });
        if (!outcome && shard.key.empty())
            throw outcome.error();
        if (!outcome) {
            noteLoss(shard, outcome.error());
            shard.isDone = true;
        }
        if (shard.isDone) {
            shard.reader.reset();
            shard.tar.reset();
        }
    }

    static void noteLoss(Shard& shard, const Error& reason) {
        if (!shard.key.empty()) // Of a tar by itself, `openInput` tells.
            shard.rest.problems.push_back(reason.within(printable(shard.key)));
        shard.omission = fmt::format("it lacks the samples that could not be listed in {}",
                                     shard.key.empty() ? "the tar" : inQuotes(shard.key));
    }

    void enter(Shard& shard, Job& job) const {
        shard.tar = enterShard(m_input, shard.key, job);
        if (!shard.tar)
            fail(ErrorKind::Damaged, "it is named as a shard, but is no tar");
        const Glance glance(*shard.tar, job);
        const auto isUsual = [&](const std::string& suffix) { return m_suffixes.contains(suffix); };
        if (glance.hasSamples || std::ranges::all_of(glance.suffixes, isUsual))
            shard.reader.emplace(shard.tar);
        else
            shard.isForeign = shard.isDone = true;
    }

    void finish(Shard& shard, Job& job) const {
        Listing rest;
        if (const std::vector<std::string>& others = shard.reader->others(); !others.empty())
            rest = listCollection({.store = subsetOf(shard.tar, others), .depth = m_input.depth + 1}, job);
        if (const std::optional<std::string>& name = shard.reader->repeated())
            rest.warnings.emplace_back(
                ErrorKind::Damaged,
                fmt::format("{} comes twice in a row, so two samples have its key", inQuotes(*name)));
        const std::vector<Error> losses = shard.tar->problems(job);
        if (shard.key.empty()) {
            shard.rest = std::move(rest);
        } else {
            if (!rest.arrays.empty())
                rest.problems.emplace_back(ErrorKind::Unsupported,
                                           "it holds arrays beside its samples; open it by itself");
            shard.rest.passedOver = rest.passedOver;
            for (const Error& problem : rest.problems)
                shard.rest.problems.push_back(problem.within(printable(shard.key)));
            for (const Error& warning : rest.warnings)
                shard.rest.warnings.push_back(warning.within(printable(shard.key)));
        }
        for (const Error& loss : losses)
            noteLoss(shard, loss);
        shard.isDone = true;
    }

    Input m_input;
    std::vector<Shard> m_shards;
    std::set<std::string> m_suffixes;
    int64_t m_listingMilliseconds = 0;
};

bool recognises(const Input& input, Job& job) {
    if (input.file.bytes || !input.store->canList())
        return false;
    return isOneShard(input, job) || suffixesOfFolder(input, shardsIn(*input.store, job), job);
}

SourcePtr open(const Input& input, Job& job) {
    const auto dataset = std::make_shared<Dataset>(input, job);
    constexpr int64_t patienceMilliseconds = 150;
    constexpr int64_t firstSamples = 500;
    if (!input.mayListLazily || !dataset->readFor(patienceMilliseconds, firstSamples, job))
        return dataset->whole(job);
    return growingSource(dataset->samples(job), [dataset](Job& indexer) { return dataset->grow(indexer); });
}

} // namespace
} // namespace tg::webdataset

const tg::Format tg::webDatasetFormat{webdataset::recognises, webdataset::open};
