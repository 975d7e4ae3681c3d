#include "core/io/stores/store_trace.h"

#include "core/io/bytes/files_read.h"
#include "core/io/stores/member_tally.h"
#include "core/work/job.h"

#include <QHashFunctions>

#include <algorithm>

namespace tg {
namespace {

/// Checking more would take as long as opening again, and a table may name millions of pictures.
constexpr size_t mostAnswers = 100'000;

std::string digestOfNames(const std::vector<std::string>& names) {
    size_t digest = 0;
    for (const std::string& name : names)
        digest += qHash(QByteArrayView(name));
    return std::to_string(digest);
}

MemberTally tallyOf(const Store& store) {
    const auto* tallied = dynamic_cast<const TalliedStore*>(&store.whole());
    return tallied ? tallied->tally() : MemberTally();
}

/// Tells `failed` of any error but an interruption.
template <typename Work, typename Failed> auto reporting(const Failed& failed, const Work& work) {
    try {
        return work();
    } catch (const Error& error) {
        if (!error.isInterruption())
            failed(error);
        throw;
    }
}

} // namespace

/// A remote file. Those who read it remember their failures too, so after one it has to be opened again.
class StoreTrace::TracedBytes final : public ByteSource {
public:
    TracedBytes(ByteSourcePtr bytes, std::shared_ptr<StoreTrace> trace)
        : m_bytes(std::move(bytes)), m_trace(std::move(trace)) {}

    int64_t size(Job& job) const override {
        return reporting(*this, [&] { return m_bytes->size(job); });
    }
    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        return reporting(*this, [&] { return m_bytes->readSome(offset, out, job); });
    }
    Bytes fetch(int64_t offset, int64_t length, Job& job) const override {
        return reporting(*this, [&] { return m_bytes->fetch(offset, length, job); });
    }
    void verify(Job& job) const override {
        reporting(*this, [&] { m_bytes->verify(job); });
    }
    void verifyPart(Job& job) const override {
        reporting(*this, [&] { m_bytes->verifyPart(job); });
    }
    bool seemsToEndAt(int64_t size, Job& job) const override {
        return reporting(*this, [&] { return m_bytes->seemsToEndAt(size, job); });
    }
    int64_t sizeBound() const override { return m_bytes->sizeBound(); }
    bool isOpenEnded() const override { return m_bytes->isOpenEnded(); }
    ReadHints hints() const override { return m_bytes->hints(); }
    int64_t segmentEnd(int64_t offset) const override { return m_bytes->segmentEnd(offset); }

    void operator()(const Error& error) const {
        if (error.kind() == ErrorKind::Io || error.kind() == ErrorKind::Changed)
            m_trace->spoil(error, true);
    }

private:
    ByteSourcePtr m_bytes;
    std::shared_ptr<StoreTrace> m_trace;
};

class StoreTrace::TracedStore final : public TalliedStore {
public:
    TracedStore(StorePtr store, std::shared_ptr<StoreTrace> trace, bool isOfWhole)
        : TalliedStore(tallyOf(*store)), m_store(std::move(store)), m_trace(std::move(trace)),
          m_isOfWhole(isOfWhole) {
        if (&m_store->whole() != m_store.get())
            m_whole = std::make_shared<TracedStore>(StorePtr(m_store, &m_store->whole()), m_trace, true);
    }

    const Store& inner() const { return *m_store; }

    StoreKind kind() const override { return m_store->kind(); }
    bool isRemote() const override { return m_store->isRemote(); }
    const Store& whole() const override { return m_whole ? *m_whole : *this; }
    std::optional<std::string> versionOf(const std::string& key, Job& job) const override {
        return m_store->versionOf(key, job);
    }
    std::optional<std::string> pathOnDisk(const std::string& key) const override {
        return m_store->pathOnDisk(key);
    }

    std::vector<std::string> keys(Job& job) const override {
        // Whoever opens one subfolder picks its keys from these.
        return listed({Question::Keys, m_isOfWhole}, m_trace->m_folder.has_value(),
                      [&] { return m_store->keys(job); });
    }
    std::vector<std::string> namesIn(const std::string& folder, Job& job) const override {
        return listed({Question::Names, m_isOfWhole, folder}, m_trace->isCovered(folder),
                      [&] { return m_store->namesIn(folder, job); });
    }
    std::vector<std::string> linkedFoldersIn(const std::string& folder, Job& job) const override {
        return listed({Question::Links, m_isOfWhole, folder}, m_trace->isCovered(folder),
                      [&] { return m_store->linkedFoldersIn(folder, job); });
    }

    StoredFile open(const std::string& key, Job& job) const override {
        Answer answer = before(key, job);
        StoredFile file = reporting(*this, [&] { return m_store->open(key, job); });
        answer.isAbsent = !file.bytes;
        if (const auto local = std::dynamic_pointer_cast<const WatchedFile>(file.bytes)) {
            if (file.bytes->hints().revocable)
                answer.hashed = local;
            const std::scoped_lock lock(m_trace->m_mutex);
            m_trace->m_files.push_back(local);
            if (m_trace->m_files.size() >= m_trace->m_pruneAt) {
                std::erase_if(m_trace->m_files, [](const auto& known) { return known.expired(); });
                m_trace->m_pruneAt = 2 * m_trace->m_files.size() + 64;
            }
        } else if (file.bytes && file.bytes->hints().remote) {
            file.bytes = std::make_shared<TracedBytes>(file.bytes, m_trace);
        }
        m_trace->add({Question::File, m_isOfWhole, key}, answer);
        return file;
    }
    std::optional<Bytes> readWhole(const std::string& key, int64_t mostBytes, Job& job) const override {
        Answer answer = before(key, job);
        std::optional<Bytes> bytes =
            reporting(*this, [&] { return m_store->readWhole(key, mostBytes, job); });
        answer.isAbsent = !bytes;
        m_trace->add({Question::File, m_isOfWhole, key}, answer);
        return bytes;
    }

    void operator()(const Error& error) const { m_trace->spoil(error, isRemote()); }

private:
    /// The version comes first, so that a change in between is taken for one that came after.
    Answer before(const std::string& key, Job& job) const {
        Answer answer{.wasOpened = true};
        if (!m_trace->m_isSpoilt && !m_trace->isCovered(key))
            answer.text = reporting(*this, [&] { return m_store->versionOf(key, job); });
        return answer;
    }

    std::vector<std::string> listed(const Asked& asked, bool isCovered,
                                    const std::function<std::vector<std::string>()>& list) const {
        std::vector<std::string> names = reporting(*this, list);
        if (!isCovered)
            m_trace->add(asked, {digestOfNames(names)});
        return names;
    }

    StorePtr m_store;
    std::shared_ptr<StoreTrace> m_trace;
    bool m_isOfWhole;
    StorePtr m_whole;
};

StorePtr StoreTrace::traced(const StorePtr& store) {
    return std::make_shared<TracedStore>(store, shared_from_this(), false);
}

const Store& untraced(const Store& store) {
    const auto* traced = dynamic_cast<const StoreTrace::TracedStore*>(&store);
    return traced ? untraced(traced->inner()) : store;
}

bool StoreTrace::isCovered(const std::string& key) const {
    return m_folder && key.starts_with(*m_folder) && key.find("../") == key.npos;
}

void StoreTrace::spoil(const Error& error, bool isRemote) {
    m_isSpoilt = true;
    if (error.kind() == ErrorKind::Changed || (isRemote && error.kind() == ErrorKind::Io))
        *m_hasFailed = true;
}

void StoreTrace::add(const Asked& asked, const Answer& answer) {
    const std::scoped_lock lock(m_mutex);
    const bool isListed = asked.question == Question::File && isCovered(asked.key);
    if (const auto known = m_answers.find({asked.question, asked.isOfWhole && !isListed, asked.key});
        known != m_answers.end()) {
        // The first answer stands. Hashes vouch only for what was read through them.
        if (answer.wasOpened)
            known->second.hashed =
                std::exchange(known->second.wasOpened, true) ? known->second.hashed : answer.hashed;
    } else if (m_answers.size() >= mostAnswers) {
        m_isSpoilt = true;
    } else if (!isListed && !m_isSpoilt) {
        m_answers.emplace(asked, answer);
    }
}

void StoreTrace::addFile(const Store& store, const std::string& key, Job& job) {
    add({Question::File, false, key}, {store.versionOf(key, job)});
}

void StoreTrace::addFolder(const Store& store, const std::string& folder, Job& job) {
    const Result<Done> added = attempt([&] {
        if (std::optional<std::string> version = folder.empty() ? std::nullopt : store.versionOf(folder, job))
            add({Question::FolderVersion, false, folder}, {std::move(version)});
        else
            addBelow(store, folder, 0, job);
    });
    if (!added)
        spoil(added.error(), store.isRemote());
    m_folder = folder;
}

void StoreTrace::addBelow(const Store& store, const std::string& folder, int depth, Job& job) {
    // Links may lead round in a circle.
    if (constexpr int deepest = 32; depth > deepest)
        m_isSpoilt = true;
    for (const Question question : {Question::Names, Question::Links}) {
        const std::vector<std::string> names =
            question == Question::Names ? store.namesIn(folder, job) : store.linkedFoldersIn(folder, job);
        add({question, false, folder}, {digestOfNames(names)});
        for (const std::string& name : names) {
            job.checkCancelled();
            if (m_isSpoilt)
                return;
            if (name.ends_with('/'))
                addBelow(store, folder + name, depth + 1, job);
            else
                addFile(store, folder + name, job);
        }
    }
}

std::optional<std::string> StoreTrace::answerOf(const Store& store, const Asked& asked, Job& job) {
    switch (asked.question) {
    case Question::Names:
        return digestOfNames(store.namesIn(asked.key, job));
    case Question::Links:
        return digestOfNames(store.linkedFoldersIn(asked.key, job));
    case Question::Keys:
        return digestOfNames(store.keys(job));
    default:
        return store.versionOf(asked.key, job);
    }
}

bool StoreTrace::holdsFor(const Store& store, Job& job) const {
    std::unique_lock lock(m_mutex);
    const std::map<Asked, Answer> answers = m_answers;
    const std::vector<std::weak_ptr<const WatchedFile>> files = m_files;
    lock.unlock();
    const auto isSame = [&](const std::pair<const Asked, Answer>& each) {
        const auto& [asked, answer] = each;
        const Store& now = asked.isOfWhole ? store.whole() : store;
        job.checkCancelled();
        if (answer.isAbsent)
            return !now.open(asked.key, job).bytes;
        return !answer.hashed.expired() || (answer.text && answer.text == answerOf(now, asked, job));
    };
    // Held first, so that none goes between the two checks.
    std::vector<std::shared_ptr<const WatchedFile>> open;
    for (const auto& known : files) {
        if (auto file = known.lock())
            open.push_back(std::move(file));
    }
    const Result<bool> holds = attempt([&] {
        if (m_isSpoilt || std::ranges::any_of(open, &WatchedFile::isOutdated) ||
            !std::ranges::all_of(answers, isSame))
            return false;
        for (const auto& file : open)
            file->requireSameBytes(bytesComparedAtOnce, job);
        return true;
    });
    if (!holds || !*holds)
        return false;
    for (const auto& file : open)
        FilesRead::record(file, job);
    return true;
}

} // namespace tg
