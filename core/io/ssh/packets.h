#pragma once

#include "core/array/bytes.h"
#include "core/base/limits.h"

#include <vector>

// SFTP 3, as draft-ietf-secsh-filexfer-02 and OpenSSH's PROTOCOL describe it. Nothing here can write.
namespace tg::ssh {

inline constexpr uint32_t protocolVersion = 3;
/// OpenSSH's own bound is a quarter of this.
inline constexpr int64_t longestPacket = MiB;

enum class PacketType : uint8_t {
    Init = 1,
    Version = 2,
    Open = 3,
    Close = 4,
    Read = 5,
    Lstat = 7,
    Fstat = 8,
    OpenFolder = 11,
    ReadFolder = 12,
    RealPath = 16,
    Stat = 17,
    ReadLink = 19,
    Status = 101,
    Handle = 102,
    Data = 103,
    Names = 104,
    Attributes = 105,
    Extended = 200,
    ExtendedReply = 201,
};

enum class StatusCode : uint32_t { Ok, EndOfFile, NoSuchFile, PermissionDenied };

/// All that the protocol tells of a file's state. It has no inode, and no finer time.
struct FileInfo {
    enum class Kind : uint8_t { Unknown, File, Folder, Link, Special };

    Kind kind = Kind::Unknown;
    int64_t size = -1;    ///< Negative if the server leaves it out.
    int64_t written = -1; ///< The same. In whole seconds, by the server's clock.

    bool operator==(const FileInfo&) const = default;
};

struct NamedInfo {
    std::string name;
    FileInfo info;
};

/// Its type says which members are set.
struct Reply {
    PacketType type = PacketType::Status;
    uint32_t id = 0; ///< For Version, the version.
    StatusCode status = StatusCode::Ok;
    std::string text; ///< A handle, or the words of a status.
    Bytes data;       ///< Also an extended reply.
    FileInfo info;
    std::vector<NamedInfo> names; ///< Also the extensions of Version.

    bool has(StatusCode code) const { return type == PacketType::Status && status == code; }
    /// Why the request failed, made safe to show.
    std::string reason() const;
};

/// Of a packet without its length. Throws Io if it is malformed.
Reply parseReply(const Bytes& packet);

/// What lies in a folder, without "." and "..". Throws Io for a name that is no name within one folder.
std::vector<NamedInfo> entriesIn(Reply reply);

/// The answer to limits@openssh.com, within what is of use to us. The defaults suit any server.
struct ServerLimits {
    int64_t readBytes = 32 * KiB;
    int64_t handles = 256;

    static ServerLimits of(const Reply& reply);
};

// The fields of a request, and of a packet's length.
std::string bigEndian(uint64_t number, int bytes);
std::string counted(std::string_view text);
uint64_t numberIn(std::string_view bigEndianBytes);

} // namespace tg::ssh
