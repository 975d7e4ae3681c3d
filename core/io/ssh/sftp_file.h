#pragma once

#include "core/io/bytes/byte_source.h"
#include "core/io/ssh/host.h"

namespace tg::ssh {

/// A file on the server, without a cache. All the bytes that it ever gives stood in the file together, or
/// else it throws Changed. It outlasts its handle and its connection, and opens the file again.
///
/// Size and date prove that only for a settled file. Until then, and for a log that grows, it remembers
/// what it has given and reads that again, while it is little. A larger read waits for the file to settle.
class SftpFile final : public ByteSource {
public:
    /// `handle` was opened after the server had sent `info`.
    SftpFile(HostPtr host, std::string path, const FileInfo& info, const HandlePtr& handle);
    ~SftpFile() override;
    SftpFile(const SftpFile&) = delete;
    SftpFile& operator=(const SftpFile&) = delete;

    int64_t size(Job&) const override { return m_info.size; }
    int64_t sizeBound() const override { return m_info.size; }
    ReadHints hints() const override {
        return {.mergeGap = 64 * KiB, .largestRead = 2 * MiB, .remote = true};
    }
    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override;

private:
    struct Piece {
        int64_t offset;
        std::span<uint8_t> out;
    };
    struct Given {
        int64_t offset;
        int64_t length;
        uint64_t hash;
    };

    /// Fills them in this order. Gives how the file stands afterwards, or nothing if it ended too soon.
    std::optional<FileInfo> transfer(const std::vector<Piece>& pieces, const Job& job) const;
    HandlePtr handleIn(const SessionPtr& session, const Job& job) const;
    bool hasGrown(const std::optional<FileInfo>& now) const { return now && now->size > m_info.size; }
    /// Goes by the bytes themselves, one call at a time.
    void readAndCompare(const Piece& piece, const Job& job) const;
    /// Reads `piece` twice, and what has been given in between.
    std::optional<FileInfo> compare(const Piece& piece, const Job& job) const;
    /// The caller holds the mutex.
    void remember(const Piece& piece) const;

    HostPtr m_host;
    std::string m_path;
    FileInfo m_info;
    Instant m_settlesAt;

    mutable std::mutex m_mutex;
    mutable std::condition_variable m_comparingEnded;
    mutable std::weak_ptr<const Handle> m_handle;
    /// What has been given is known to be what the settled file holds, so size and date are enough.
    mutable bool m_isProven = false;
    mutable bool m_isComparing = false;
    mutable bool m_hasGrown = false;
    mutable std::vector<Given> m_given; ///< Incomplete once `m_givenBytes` is more than may be compared.
    mutable int64_t m_givenBytes = 0;
    mutable int64_t m_comparedBytes = 0;
};

} // namespace tg::ssh
