#include "core/base/limits.h"
#include "core/formats/numpy/npy.h"
#include "core/io/stores/libarchive.h"
#include "core/os/this_process.h"
#include "core/text/text.h"

#include <QRegularExpression>

namespace tg {
namespace {

/// Stored, as numpy.savez writes it. libarchive takes data as it comes, where libzip must pull it.
class ZipStream {
public:
    explicit ZipStream(OutputFile& out) : m_out(out) {
        require(archive_write_set_format_zip(m_zip.get()));
        require(archive_write_set_options(m_zip.get(), "zip:compression=store"));
        require(archive_write_set_bytes_per_block(m_zip.get(), 0));
        require(archive_write_open(m_zip.get(), this, nullptr, emit, nullptr));
    }
    /// Freeing closes an unfinished archive, which need not reach the file.
    ~ZipStream() {
        m_isAbandoned = true;
        m_zip.reset();
    }
    ZipStream(const ZipStream&) = delete;
    ZipStream& operator=(const ZipStream&) = delete;

    void beginMember(const std::string& name, int64_t size) {
        Bytes::allocate(256 * KiB); // Throws here, as libarchive 3.6 crashes if its directory gets no memory.
        const std::unique_ptr<archive_entry, decltype(&::archive_entry_free)> entry(archive_entry_new(),
                                                                                    archive_entry_free);
        archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
        archive_entry_set_size(entry.get(), size);
        // libarchive takes a name to be in the locale's encoding, and marks it as UTF-8 only if that is.
        const bool isWritten = os::withUtf8Locale([&] {
            archive_entry_set_pathname(entry.get(), name.c_str());
            require(archive_write_header(m_zip.get(), entry.get()));
        });
        if (!isWritten)
            fail(ErrorKind::Io,
                 "cannot write the zip archive: the system lacks the locale C.UTF-8, or the memory for it");
    }

    void write(std::string_view bytes) {
        require(archive_write_data(m_zip.get(), bytes.data(), bytes.size()) == std::ssize(bytes)
                    ? ARCHIVE_OK
                    : ARCHIVE_FATAL);
    }

    void close() { require(archive_write_close(m_zip.get())); }

private:
    static la_ssize_t emit(archive*, void* self, const void* data, size_t size) {
        auto& stream = *static_cast<ZipStream*>(self);
        try {
            if (!stream.m_isAbandoned)
                stream.m_out.write({static_cast<const char*>(data), size});
            return static_cast<la_ssize_t>(size);
        } catch (...) { // It must not unwind through C.
            stream.m_failure = std::current_exception();
            return -1;
        }
    }

    void require(int status) const {
        if (m_failure)
            std::rethrow_exception(m_failure);
        const char* reason = archive_error_string(m_zip.get());
        if (status != ARCHIVE_OK)
            fail(ErrorKind::Io, "cannot write the zip archive: {}",
                 printable(reason ? reason : "no reason given"));
    }

    OutputFile& m_out;
    bool m_isAbandoned = false;
    std::exception_ptr m_failure;
    std::unique_ptr<archive, decltype(&::archive_write_free)> m_zip{archive_write_new(), archive_write_free};
};

/// A member's name is a path to whoever unzips the file, on Windows too.
void requireSafeName(const std::string& name) {
    static const QRegularExpression leadsOutside(uR"(^([A-Za-z]:)?[/\\]|(^|[/\\])\.\.[/\\])"_qs);
    // libzip refuses a whole archive in which a name that is marked as UTF-8 has a control character.
    static const QRegularExpression unreadable(
        uR"((?s)^(?=.*[^\x00-\x7f]).*[\x01-\x08\x0b\x0c\x0e-\x1f])"_qs);
    const QString text = QString::fromStdString(name);
    if (!isUtf8(name) || name.find('\0') != std::string::npos || text.contains(leadsOutside) ||
        text.contains(unreadable))
        fail(ErrorKind::Usage, "{} is not safe as a name inside a zip archive; give the array another",
             inQuotes(name));
}

void write(const ExportRequest& request, OutputFile& out, Job& job) {
    ZipStream zip(out);
    for (const ExportItem& item : request.items) {
        requireSafeName(item.name);
        const NpyEncoder encoder(item, job);
        zip.beginMember(item.name + ".npy", encoder.size());
        encoder.stream([&](std::string_view bytes) { zip.write(bytes); }, job);
    }
    zip.close();
}

} // namespace

const Writer npzWriter{".npz", "NumPy archive", true, write};

} // namespace tg
