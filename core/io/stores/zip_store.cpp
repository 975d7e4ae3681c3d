#include "core/io/codecs/inflate_source.h"
#include "core/io/stores/key_index.h"
#include "core/io/stores/libzip.h"
#include "core/io/stores/member_tally.h"
#include "core/io/stores/zip_extent.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QScopedValueRollback>
#include <libdeflate.h>

#include <map>

namespace tg {
namespace {

/// libzip reads the directory. The members are read by our own sources, which can seek and share
/// the file between threads, as libzip cannot.
class ZipStore final : public TalliedStore {
public:
    ZipStore(const ByteSourcePtr& file, ZipExtent extent, MemberTally members, Job& job)
        : TalliedStore(std::move(members)),
          m_file(extent.origin > 0 ? rangeOf(file, extent.origin, extent.end - extent.origin) : file),
          m_begin(extent.begin - extent.origin), m_size(extent.end - extent.origin), m_job(&job) {
        zip_error_t error;
        zip_error_init(&error);
        zip_source_t* source = zip_source_function_create(serve, this, &error);
        m_archive.reset(source ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr);
        if (!m_archive) {
            zip_source_free(source);
            const bool lacksDirectory = zip_error_code_zip(&error) == ZIP_ER_NOZIP;
            const std::string reason = zip_error_strerror(&error);
            zip_error_fini(&error);
            rethrowReadFailure();
            if (lacksDirectory)
                fail(ErrorKind::Truncated,
                     "the zip archive is truncated or damaged: it ends at offset {} without its directory",
                     m_size);
            fail(ErrorKind::Damaged, "the zip archive is damaged: {}", reason);
        }
        tally().require(zip_get_num_entries(m_archive.get(), 0));
        std::vector<std::pair<std::string, zip_int64_t>> replaced;
        for (zip_int64_t i = 0; i < zip_get_num_entries(m_archive.get(), 0); ++i) {
            // Left to guess, libzip would turn control characters into CP437's pictures.
            const char* raw = zip_get_name(m_archive.get(), i, ZIP_FL_ENC_RAW);
            const char* name = raw && isUtf8(raw) ? raw : zip_get_name(m_archive.get(), i, 0);
            if (!name || std::string_view(name).ends_with('/'))
                continue;
            // A name means the last member that has it, as in Python.
            if (const auto [member, isNew] = m_members.try_emplace(name, i); isNew)
                m_keys.emplace_back(name);
            else
                replaced.emplace_back(name, std::exchange(member->second, i));
        }
        addReplaced(replaced);
        addPart("(earlier archive)", rangeOf(file, 0, extent.begin));
        addPart("(trailing bytes)", rangeOf(file, extent.end, file->size(job) - extent.end));
        m_index = KeyIndex(m_keys);
    }

    StoreKind kind() const override { return StoreKind::Zip; }
    std::vector<std::string> keys(Job&) const override { return m_keys; }
    std::vector<std::string> namesIn(const std::string& folder, Job&) const override {
        return m_index.namesIn(folder);
    }

    StoredFile open(const std::string& key, Job& job) const override {
        if (const auto part = m_parts.find(key); part != m_parts.end())
            return {part->second, {}};
        const std::optional<Member> member = locate(key, job);
        if (!member)
            return {};
        const auto [offset, stored, size, crc, isDeflated] = *member;
        if (!isDeflated)
            return {rangeOf(m_file, offset, size, crc), {}};
        return {inflatedSource({m_file, offset, stored, DeflateFrame::Raw, size, crc}),
                {"deflate", "one stream", stored}};
    }

    /// In one read, where `open` and `verify` would take two.
    std::optional<Bytes> readWhole(const std::string& key, int64_t mostBytes, Job& job) const override {
        const std::optional<Member> member = locate(key, job);
        if (!member)
            return std::nullopt;
        const auto [offset, stored, size, crc, isDeflated] = *member;
        // The general way has the words for what is wrong with these.
        if (size <= 0 || stored < 0 || std::max(size, stored) > mostBytes || size > inflatedBound(stored))
            return Store::readWhole(key, mostBytes, job);
        Bytes contents = m_file->fetch(offset, stored, job);
        if (isDeflated) {
            const Bytes packed = std::exchange(contents, Bytes::allocate(size));
            inflateWhole(DeflateFrame::Raw, packed, contents.writable());
        }
        if (libdeflate_crc32(0, contents.data(), contents.size()) != crc)
            fail(ErrorKind::Damaged, "the zip member {} is damaged: its CRC-32 checksum does not match",
                 inQuotes(key));
        return contents;
    }

private:
    struct Member {
        int64_t offset;
        int64_t storedBytes;
        int64_t size;
        uint32_t crc;
        bool isDeflated;
    };

    /// Gives each a name of its own, with the same extension.
    void addReplaced(const std::vector<std::pair<std::string, zip_int64_t>>& members) {
        std::map<std::string, int> counts;
        for (const auto& [name, index] : members) {
            std::string key;
            do
                key = replacedKey(name, ++counts[name]);
            while (!m_members.try_emplace(key, index).second);
            m_keys.push_back(key);
        }
    }

    /// Bytes that lie outside the archive are offered as one more file.
    void addPart(std::string key, ByteSourcePtr bytes) {
        if (bytes->sizeBound() == 0)
            return;
        while (m_members.contains(key))
            key += '_';
        m_keys.push_back(key);
        m_parts[key] = std::move(bytes);
    }

    std::optional<Member> locate(const std::string& key, Job& job) const {
        const auto member = m_members.find(key);
        if (member == m_members.end())
            return std::nullopt;
        if (m_file->hints().remote)
            prefetchHeader(member->second, job);
        const std::scoped_lock lock(m_mutex);
        m_job = &job;
        zip_stat_t status;
        if (zip_stat_index(m_archive.get(), member->second, 0, &status) != 0)
            failDamagedMember();
        if (status.encryption_method != ZIP_EM_NONE)
            fail(ErrorKind::Unsupported, "the zip member is encrypted");
        if (status.comp_method != ZIP_CM_STORE && status.comp_method != ZIP_CM_DEFLATE)
            fail(ErrorKind::Unsupported,
                 "zip compression method {} is not supported, only stored and deflate", status.comp_method);
        return Member{status.comp_size == 0 ? 0 : dataOffset(member->second),
                      static_cast<int64_t>(status.comp_size), static_cast<int64_t>(status.size), status.crc,
                      status.comp_method == ZIP_CM_DEFLATE};
    }

    /// Outside the lock, so that several members' round trips overlap. To learn where the header lies,
    /// libzip is made to read it, and is given zeros.
    void prefetchHeader(zip_int64_t index, Job& job) const {
        std::vector<int64_t> positions;
        if (const std::scoped_lock lock(m_mutex); !m_offsets.contains(index)) {
            const QScopedValueRollback rehearsing(m_rehearsedReads, &positions);
            if (zip_file_t* member = zip_fopen_index(m_archive.get(), index, ZIP_FL_COMPRESSED))
                zip_fclose(member);
        }
        if (!positions.empty())
            m_file->peek(positions.front(), KiB, job);
    }

    /// libzip has no call for this, so see where it reads the member's first byte.
    int64_t dataOffset(zip_int64_t index) const {
        if (const auto known = m_offsets.find(index); known != m_offsets.end())
            return known->second;
        const std::unique_ptr<zip_file_t, decltype(&::zip_fclose)> member(
            zip_fopen_index(m_archive.get(), index, ZIP_FL_COMPRESSED), zip_fclose);
        char first = 0;
        if (!member || zip_fread(member.get(), &first, 1) != 1)
            failDamagedMember();
        return m_offsets[index] = m_position - 1;
    }

    [[noreturn]] void failDamagedMember() const {
        rethrowReadFailure();
        fail(ErrorKind::Damaged, "the zip member's header is damaged");
    }

    void rethrowReadFailure() const {
        if (m_readFailure)
            std::rethrow_exception(std::exchange(m_readFailure, nullptr));
    }

    static zip_int64_t serve(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
        auto& store = *static_cast<ZipStore*>(self);
        try {
            return store.answer(data, length, command);
        } catch (...) { // It must not unwind through C.
            store.m_readFailure = std::current_exception();
            return -1;
        }
    }

    zip_int64_t answer(void* data, zip_uint64_t length, zip_source_cmd_t command) {
        zip_error_t error{ZIP_ER_READ, 0, nullptr};
        switch (command) {
        case ZIP_SOURCE_SUPPORTS:
            return ZIP_SOURCE_SUPPORTS_SEEKABLE;
        case ZIP_SOURCE_READ: {
            if (m_rehearsedReads) {
                m_rehearsedReads->push_back(m_position);
                std::fill_n(static_cast<uint8_t*>(data), length, 0);
                return static_cast<zip_int64_t>(length);
            }
            const int64_t given = m_file->readSome(m_position, {static_cast<uint8_t*>(data), length}, *m_job);
            // Of several directories, libzip may take any.
            std::fill_n(static_cast<uint8_t*>(data), std::clamp<int64_t>(m_begin - m_position, 0, given), 0);
            m_position += given;
            return given;
        }
        case ZIP_SOURCE_SEEK: {
            const auto target = zip_source_seek_compute_offset(m_position, m_size, data, length, &error);
            m_position = target < 0 ? m_position : target;
            return target < 0 ? -1 : 0;
        }
        case ZIP_SOURCE_TELL:
            return m_position;
        case ZIP_SOURCE_STAT: {
            auto* status = static_cast<zip_stat_t*>(data);
            zip_stat_init(status);
            status->size = m_size;
            status->valid = ZIP_STAT_SIZE;
            return sizeof(zip_stat_t);
        }
        case ZIP_SOURCE_ERROR:
            return zip_error_to_data(&error, data, length);
        default:
            return 0;
        }
    }

    ByteSourcePtr m_file;
    int64_t m_begin; ///< What lies before belongs to an earlier archive.
    int64_t m_size;
    std::vector<std::string> m_keys;
    KeyIndex m_index;
    std::map<std::string, zip_int64_t> m_members;
    std::map<std::string, ByteSourcePtr> m_parts;

    mutable std::mutex m_mutex; // Guards libzip, and what follows.
    mutable Job* m_job;
    mutable std::map<zip_int64_t, int64_t> m_offsets; ///< Of the members that have been opened.
    mutable std::exception_ptr m_readFailure;
    mutable std::vector<int64_t>* m_rehearsedReads = nullptr;
    int64_t m_position = 0;
    std::unique_ptr<zip_t, decltype(&::zip_discard)> m_archive{nullptr, zip_discard};
};

} // namespace

bool looksLikeZip(std::string_view head) {
    return head.starts_with("PK\3\4") || head.starts_with("PK\5\6");
}

StorePtr zipStore(ByteSourcePtr file, Job& job) {
    return zipStore(std::move(file), MemberTally(), job);
}

StorePtr zipStore(ByteSourcePtr file, MemberTally tally, Job& job) {
    return std::make_shared<ZipStore>(file, findLastZip(*file, job), std::move(tally), job);
}

} // namespace tg
