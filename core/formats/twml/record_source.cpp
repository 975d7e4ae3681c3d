#include "core/formats/twml/record_source.h"

#include "core/formats/twml/reports.h"
#include "core/io/bytes/file_source.h"
#include "core/io/stores/unwrap.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <fmt/format.h>

#include <filesystem>

namespace tg::twml {

RecordSource::RecordSource(RecordFile file, Storage storage)
    : m_index(std::make_shared<RecordIndex>(std::move(file))), m_storage(std::move(storage)) {}

std::string RecordSource::format() const {
    if (m_index->file().container == Container::EventLog)
        return "tensorboard";
    const bool isTensorFlow = m_index->peek([](const Contents& contents) {
        return contents.total.types.empty() || contents.total.types.front().starts_with("tf.");
    });
    return isTensorFlow && m_index->file().container == Container::TfRecord ? "tfrecord" : "twml";
}

Attributes RecordSource::attributes() const {
    Attributes fields = m_index->peek(
        [&](const Contents& contents) { return describeFile(contents, m_index->file().container); });
    if (!m_storage.codec.empty())
        fields.emplace_back("compression", m_storage.codec);
    const std::scoped_lock lock(m_mutex);
    if (!m_nameFiles.empty())
        fields.emplace_back("names from", fmt::to_string(fmt::join(m_nameFiles, ", ")));
    return fields;
}

void RecordSource::index(Job& job) const {
    const ByteSource& bytes = *m_index->file().bytes;
    // How much a compressed stream holds is not known until its end.
    if (!bytes.hints().sequential)
        job.expect(bytes.sizeBound());
    for (int64_t done = 0; !count().isFinal;) {
        m_index->reach(count().records + 1, job);
        const int64_t offset =
            m_index->peek([](const Contents& contents) { return contents.runs.back().offset; });
        job.advance(offset - std::exchange(done, offset));
    }
}

int64_t RecordSource::revision(Job&) const {
    const int64_t runs = m_index->peek([](const Contents& contents) { return std::ssize(contents.runs); });
    const std::scoped_lock lock(m_mutex);
    return runs + std::ssize(m_nameFiles);
}

RecordCount RecordSource::count() const {
    return m_index->peek([](const Contents& contents) {
        return RecordCount{contents.total.records, contents.total.arrays, contents.isComplete};
    });
}

std::vector<FeatureSummary> RecordSource::features() const {
    const auto known = names();
    return m_index->peek([&](const Contents& contents) { return describeFeatures(contents, *known); });
}

std::vector<RecordFault> RecordSource::faults() const {
    const auto known = names();
    return m_index->peek([&](const Contents& contents) { return describeFaults(contents, *known); });
}

std::vector<Error> RecordSource::problems(Job&) const {
    std::vector<Error> errors;
    for (const RecordFault& fault : faults())
        errors.push_back(fault.error);
    return errors;
}

std::shared_ptr<const FeatureNames> RecordSource::names() const {
    const std::scoped_lock lock(m_mutex);
    return m_names;
}

void RecordSource::addNames(const std::string& path, Job& job) const {
    within("names in " + inQuotes(path), [&] {
        readNames({openFile(path), {}}, std::filesystem::path(path).filename(), job);
    });
}

void RecordSource::readNames(const StoredFile& file, const std::string& origin, Job& job) const {
    const ByteSourcePtr bytes = unwrapped(file, job).bytes;
    if (bytes->size(job) > limits::headerBytes)
        fail(ErrorKind::OverLimit, "the file is over the limit of {}", formatBytes(limits::headerBytes));
    FeatureNames read;
    read.read(bytes->fetch(0, bytes->size(job), job).text());
    const std::scoped_lock lock(m_mutex);
    read.fillFrom(*m_names);
    m_names = std::make_shared<FeatureNames>(std::move(read));
    m_nameFiles.push_back(origin);
    m_nameSources.push_back(file.bytes);
}

ArrayPtr RecordSource::shared(const std::string& name, const std::function<Array()>& make) const {
    std::unique_lock lock(m_mutex);
    if (ArrayPtr held = m_arrays[name].lock())
        return held;
    lock.unlock();
    const auto made = std::make_shared<Array>(make());
    made->storage.codec = m_storage.codec;
    lock.lock();
    if (ArrayPtr held = m_arrays[name].lock())
        return held;
    m_arrays[name] = made;
    if (m_arrays.size() > m_sweepAt) {
        std::erase_if(m_arrays, [](const auto& entry) { return entry.second.expired(); });
        m_sweepAt = 2 * m_arrays.size() + 1024;
    }
    return made;
}

} // namespace tg::twml
