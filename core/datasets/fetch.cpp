#include "core/datasets/fetch.h"

#include "core/io/bytes/file_source.h"
#include "core/io/codecs/deflate.h"
#include "core/io/codecs/inflate_source.h"
#include "core/io/output/output_file.h"
#include "core/io/stores/unwrap.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QCryptographicHash>
#include <QFileInfo>
#include <QLockFile>
#include <QStandardPaths>
#include <QUrl>

#include <filesystem>

namespace tg {
namespace {

namespace fs = std::filesystem;

/// Each file counts for its published size in the job's progress, or else for this.
constexpr int64_t nominalBytes = 4 * MiB;

fs::path cacheRoot(const std::string& given) {
    return fs::absolute(given.empty() ? defaultCacheFolder() : given).lexically_normal();
}

/// lumen-dataset has our layout, but unpacks its files. Where there is such a twin, it is the one read.
fs::path unpackedTwin(const fs::path& path) {
    return path.parent_path() / path.stem();
}

bool isPresent(const fs::path& path) {
    std::error_code unreachable;
    return fs::exists(path, unreachable);
}

void streamBytes(const ByteSource& source, Job& job, const std::function<void(std::string_view)>& take) {
    Bytes buffer = Bytes::allocate(MiB);
    for (int64_t offset = 0; const int64_t given = source.readSome(offset, buffer.writable(), job);) {
        job.checkCancelled();
        take(buffer.text().substr(0, given));
        offset += given;
    }
    source.verify(job);
}

/// What is there may be open in the window, which OutputFile would refuse, so this goes by another name.
void save(const ByteSource& source, const fs::path& path, Job& job) {
    const fs::path draft = path.parent_path() / ("." + path.filename().string() + ".new");
    OutputFile out(draft);
    streamBytes(source, job, [&](std::string_view bytes) { out.write(bytes); });
    out.commit();
    std::error_code error;
    if (fs::rename(draft, path, error); error)
        fail(ErrorKind::Io, "cannot replace {}: {}", inQuotes(path.string()), error.message());
}

/// Null unless `bytes` are gzip.
ByteSourcePtr gunzipped(const ByteSourcePtr& bytes, Job& job) {
    return bytes->peek(0, 3, job) == "\x1f\x8b\x08"
               ? inflatedSource({bytes, 0, bytes->size(job), DeflateFrame::Gzip})
               : nullptr;
}

/// Without the gzip that a server may put around any file, as its content coding.
ByteSourcePtr withoutCoding(const ByteSourcePtr& stored, const CatalogueFile& file, Job& job) {
    const ByteSourcePtr inner = gunzipped(stored, job);
    return inner && (!file.name.ends_with(".gz") || inner->peek(0, 2, job) == "\x1f\x8b") ? inner : stored;
}

/// Whether other programs can read it as its name says: a `.gz` is IDX or a tar inside one layer of gzip.
bool isPackedAsNamed(const ByteSourcePtr& bytes, const CatalogueFile& file, Job& job) {
    const ByteSourcePtr inner = gunzipped(bytes, job);
    if (file.name.ends_with(".tar.gz"))
        return inner && inner->peek(0, 2, job) != "\x1f\x8b";
    return file.name.ends_with(".gz") ? inner && inner->peek(0, 2, job) == std::string(2, '\0') : !inner;
}

/// If the sound file at `from` is not packed as its name says, writes one that is to `path`, and says so.
bool repack(const fs::path& from, const fs::path& path, const CatalogueFile& file, Job& job) {
    const ByteSourcePtr stored = openFile(from);
    if (isPackedAsNamed(stored, file, job))
        return false;
    ByteSourcePtr packed = withoutCoding(stored, file, job);
    if (!isPackedAsNamed(packed, file, job)) {
        const ByteSourcePtr content = unwrapped({stored, {}}, job).bytes;
        packed = memorySource(gzipWhole(content->fetch(0, content->size(job), job).text()));
    }
    save(*packed, path, job);
    return true;
}

/// A file's name goes at the end of the path, before any query, which may sign the whole folder.
Location addressAt(const Location& mirror, const std::string& file) {
    const std::string& url = mirror.withSecrets();
    const size_t end = std::min(url.find_first_of("?#"), url.size());
    return url.substr(0, end) + (url[end - 1] == '/' ? "" : "/") + file + url.substr(end);
}

std::string sha256Of(const ByteSource& source, Job& job) {
    QCryptographicHash hash(QCryptographicHash::Sha256);
    streamBytes(source, job, [&](std::string_view bytes) { hash.addData(QByteArrayView(bytes)); });
    return hash.result().toHex().toStdString();
}

bool isSound(const fs::path& path, const CatalogueFile& file, Job& job) {
    const auto verdict = attempt([&] {
        const ByteSourcePtr stored = withoutCoding(openFile(path), file, job);
        const bool mayBePublished = file.bytes == 0 || file.bytes == stored->size(job);
        if (!file.sha256.empty() && mayBePublished && sha256Of(*stored, job) == file.sha256)
            return true;
        const StoredFile content = unwrapped({stored, {}}, job);
        if (!file.contentSha256.empty())
            return sha256Of(*content.bytes, job) == file.contentSha256;
        // A member of an archive has no published hash, but has gzip's own checksum.
        return file.sha256.empty() && content.storage.codec == "gzip" && content.bytes->size(job) > 0;
    });
    job.checkCancelled();
    return verdict && *verdict;
}

/// Keeps other fetches out of one folder of the cache. The lock of a dead process is taken over.
class FolderLock {
public:
    FolderLock(const fs::path& folder, const FetchOptions& options, Job& job)
        : m_lock(QString::fromStdString(folder / ".lock")) {
        if (!isUtf8(folder.string())) // Qt would write under another name.
            fail(ErrorKind::Usage, "cannot write in the folder {}: the path is not valid UTF-8",
                 inQuotes(folder.string()));
        std::error_code error;
        if (fs::create_directories(folder, error); error)
            fail(ErrorKind::Io, "cannot make the folder {}: {}", inQuotes(folder.string()), error.message());
        // Asked first, as a lock that was left in such a folder could never be removed.
        if (!QFileInfo(QString::fromStdString(folder)).isWritable())
            fail(ErrorKind::Io, "cannot write in the folder {}: it is read-only", inQuotes(folder.string()));
        // Qt cannot tell whether a process of another container is dead, so age must count too. It never
        // removes a lock that is still held, however old.
        m_lock.setStaleLockTime(std::chrono::seconds(5));
        while (!m_lock.tryLock(100)) {
            if (m_lock.error() != QLockFile::LockFailedError)
                fail(ErrorKind::Io, "cannot write in the folder {}: the disk may be full",
                     inQuotes(folder.string()));
            job.checkCancelled();
            options.report({FetchStage::Waiting});
        }
    }

private:
    QLockFile m_lock;
};

class Fetch {
public:
    Fetch(const CatalogueEntry& entry, const FetchOptions& options, Job& job)
        : m_entry(entry), m_options(options), m_job(job), m_root(cacheRoot(options.cacheFolder)),
          m_mirrors(options.mirrors.empty() ? entry.mirrors : options.mirrors) {
        for (const Location& mirror : m_mirrors) {
            const QUrl url(QString::fromStdString(mirror.withSecrets()));
            if (url.host().isEmpty() || (url.scheme() != u"http" && url.scheme() != u"https"))
                fail(ErrorKind::Usage, "the mirror {} is not an http:// or https:// address",
                     inQuotes(Location::ofUrl(mirror.withSecrets()).text()));
        }
    }

    std::string run() {
        int64_t total = m_entry.archive ? weightOf(*m_entry.archive) : 0;
        for (const CatalogueFile& file : m_entry.files)
            total += weightOf(file);
        m_job.expect(total);
        for (const CatalogueFile& file : m_entry.files)
            provide(file, m_root / (file.folder.empty() ? m_entry.name : m_entry.name + "/" + file.folder),
                    m_entry.archive.has_value());
        return m_root / m_entry.name;
    }

private:
    static int64_t weightOf(const CatalogueFile& file) { return file.bytes > 0 ? file.bytes : nominalBytes; }

    bool isThere(const CatalogueFile& file, const fs::path& path) const {
        m_options.report({FetchStage::Checking, file.name});
        const fs::path twin = unpackedTwin(path);
        return isSound(isPresent(twin) && !file.contentSha256.empty() ? twin : path, file, m_job);
    }

    void provide(const CatalogueFile& file, const fs::path& folder, bool isMember) {
        const fs::path path = folder / file.name;
        TransferProgress last;
        int64_t counted = 0;
        if (!isThere(file, path)) {
            const FolderLock lock(folder, m_options, m_job);
            const auto report = [&](const TransferProgress& progress) {
                const int64_t share = std::min(progress.bytes, weightOf(file));
                m_job.advance(share - std::exchange(counted, share));
                last = progress;
                m_options.report({FetchStage::Downloading, file.name, progress});
            };
            // Whoever held the lock may have done the work.
            if (!isThere(file, path))
                isMember ? unpack(file, path) : downloadTo(path, file, report);
        }
        m_job.advance(weightOf(file) - counted);
        // The file opens here as it is, so a cache that cannot be written is still of use.
        const Result<Done> mended = attempt([&] { mend(file, path); });
        m_job.checkCancelled();
        m_options.report(
            {FetchStage::Ready, file.name, last, mended ? std::nullopt : std::optional(mended.error())});
    }

    /// A cache may hold a file just as a mirror unpacked it.
    void mend(const CatalogueFile& file, const fs::path& path) const {
        if (!isPresent(path) || isPackedAsNamed(openFile(path), file, m_job) || !isSound(path, file, m_job))
            return;
        const FolderLock lock(path.parent_path(), m_options, m_job);
        repack(path, path, file, m_job);
    }

    void downloadTo(const fs::path& path, const CatalogueFile& file,
                    std::function<void(const TransferProgress&)> report) {
        m_options.report({FetchStage::Downloading, file.name});
        // A mirror may serve the file unpacked, which is several times larger.
        Download request{.path = path,
                         .mostBytes = 2 * file.bytes + 128 * MiB,
                         .report = std::move(report),
                         .retry = m_options.retry};
        for (const Location& mirror : m_mirrors)
            request.urls.push_back(addressAt(mirror, file.name));
        request.isRight = [&](const std::string& partial) {
            m_options.report({FetchStage::Checking, file.name});
            return isSound(partial, file, m_job);
        };
        request.converts = [&](const std::string& partial) { return repack(partial, path, file, m_job); };
        // The next file starts with the mirror that worked.
        std::swap(m_mirrors.front(), m_mirrors[download(request, m_job)]);
        if (!file.contentSha256.empty() && isPresent(unpackedTwin(path)))
            save(*unwrapped({openFile(path), {}}, m_job).bytes, unpackedTwin(path), m_job);
    }

    void unpack(const CatalogueFile& file, const fs::path& path) {
        const CatalogueFile& archive = *m_entry.archive;
        if (!m_archive) {
            provide(archive, m_root / archive.folder, false);
            m_archive = zipStore(openFile(m_root / archive.folder / archive.name), m_job);
        }
        m_options.report({FetchStage::Unpacking, file.name});
        const StoredFile member = m_archive->open(m_entry.memberFolder + "/" + file.name, m_job);
        if (!member.bytes)
            fail(ErrorKind::Damaged, "{} has no member {}", archive.name, file.name);
        save(*member.bytes, path, m_job);
    }

    const CatalogueEntry& m_entry;
    const FetchOptions& m_options;
    Job& m_job;
    fs::path m_root;
    std::vector<Location> m_mirrors;
    StorePtr m_archive;
};

} // namespace

std::string defaultCacheFolder() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation).toStdString() +
           "/tensorglass";
}

bool isCached(const CatalogueEntry& entry, const std::string& cacheFolder) {
    return std::ranges::all_of(entry.files, [&](const CatalogueFile& file) {
        const fs::path path = cacheRoot(cacheFolder) / entry.name / file.folder / file.name;
        return isPresent(path) || (!file.folder.empty() && isPresent(unpackedTwin(path)));
    });
}

std::string fetchDataset(const CatalogueEntry& entry, const FetchOptions& options, Job& job) {
    return Fetch(entry, options, job).run();
}

} // namespace tg
