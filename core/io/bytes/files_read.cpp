#include "core/io/bytes/files_read.h"

#include "core/base/error.h"
#include "core/work/job.h"

namespace tg {
namespace {

struct Recorders {
    std::mutex mutex;
    std::vector<const FilesRead::Recorder*> all;
};

Recorders& recorders() {
    static Recorders active;
    return active;
}

} // namespace

FilesRead::Recorder::Recorder(FilesRead& files, const Job& job) : m_files(files), m_job(job) {
    const std::scoped_lock lock(recorders().mutex);
    recorders().all.push_back(this);
}

FilesRead::Recorder::~Recorder() {
    const std::scoped_lock lock(recorders().mutex);
    std::erase(recorders().all, this);
}

void FilesRead::record(const std::weak_ptr<const WatchedFile>& file, const Job& job) {
    const std::scoped_lock lock(recorders().mutex);
    for (const Recorder* recorder : recorders().all) {
        if (&recorder->m_job == &job)
            recorder->m_files.add(file);
    }
}

void FilesRead::add(const std::weak_ptr<const WatchedFile>& file) {
    const std::scoped_lock lock(m_mutex);
    m_files.insert(file);
    if (m_files.size() < m_pruneAt) // Millions of chunk files may come and go.
        return;
    std::erase_if(m_files, [](const auto& known) { return known.expired(); });
    m_pruneAt = 2 * m_files.size() + 64;
}

std::vector<std::shared_ptr<const WatchedFile>> FilesRead::stillOpen() const {
    const std::scoped_lock lock(m_mutex);
    std::vector<std::shared_ptr<const WatchedFile>> files;
    for (const auto& known : m_files) {
        if (auto file = known.lock())
            files.push_back(std::move(file));
    }
    return files;
}

void FilesRead::requireSameBytes(Job& job) const {
    for (const auto& file : stillOpen())
        file->requireSameBytes(INT64_MAX, job);
}

void FilesRead::requireCurrent(Job& job, int64_t mostBytes) const {
    for (const auto& file : stillOpen()) {
        job.checkCancelled();
        if (file->isOutdated())
            fail(ErrorKind::Changed, "the file changed on disk while it was open; open it again");
        file->requireSameBytes(mostBytes, job);
    }
}

} // namespace tg
