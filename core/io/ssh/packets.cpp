#include "core/io/ssh/packets.h"

#include "core/base/error.h"
#include "core/text/text.h"

#include <algorithm>

namespace tg::ssh {
namespace {

[[noreturn]] void failAsMalformed(std::string_view detail) {
    fail(ErrorKind::Io, "the server sent a malformed SFTP reply: {}", detail);
}

class Fields {
public:
    explicit Fields(Bytes packet) : m_rest(std::move(packet)) {}

    const Bytes& rest() const { return m_rest; }
    uint64_t number(int bytes) { return numberIn(take(bytes).text()); }
    Bytes string() { return take(static_cast<int64_t>(number(4))); }

    FileInfo info() {
        enum Has : uint32_t { Size = 1, Owner = 2, Mode = 4, Times = 8, Extensions = 0x8000'0000 };
        const uint64_t flags = number(4);
        FileInfo info;
        if (flags & Size) {
            const uint64_t size = number(8);
            // This leaves room to round it up to whole blocks.
            if (size > INT64_MAX / 2)
                failAsMalformed("a file's size is out of range");
            info.size = static_cast<int64_t>(size);
        }
        if (flags & Owner)
            take(8);
        if (flags & Mode)
            info.kind = kindOf(number(4));
        if (flags & Times) {
            take(4);
            info.written = static_cast<int64_t>(number(4));
        }
        for (uint64_t left = flags & Extensions ? 2 * number(4) : 0; left > 0; --left)
            string();
        return info;
    }

private:
    static FileInfo::Kind kindOf(uint64_t mode) {
        switch (mode & 0170000) {
        case 0:
            return FileInfo::Kind::Unknown;
        case 0100000:
            return FileInfo::Kind::File;
        case 0040000:
            return FileInfo::Kind::Folder;
        case 0120000:
            return FileInfo::Kind::Link;
        default:
            return FileInfo::Kind::Special;
        }
    }

    Bytes take(int64_t length) {
        if (length > m_rest.size())
            failAsMalformed("a field is longer than its packet");
        return std::exchange(m_rest, m_rest.part(length, m_rest.size() - length)).part(0, length);
    }

    Bytes m_rest;
};

} // namespace

std::string Reply::reason() const {
    constexpr size_t longest = 200;
    if (type != PacketType::Status)
        return "the server sent a reply of another kind than was asked for";
    if (status == StatusCode::NoSuchFile)
        return "No such file or directory";
    if (status == StatusCode::PermissionDenied)
        return "Permission denied";
    return fmt::format("the server says {} (SFTP status {})", inQuotes(text.substr(0, longest)),
                       static_cast<uint32_t>(status));
}

Reply parseReply(const Bytes& packet) {
    Fields fields(packet);
    Reply reply;
    reply.type = static_cast<PacketType>(fields.number(1));
    reply.id = fields.number(4);
    switch (reply.type) {
    case PacketType::Version:
        while (fields.rest().size() > 0) {
            reply.names.push_back({std::string(fields.string().text())});
            fields.string();
        }
        break;
    case PacketType::Status:
        reply.status = static_cast<StatusCode>(fields.number(4));
        if (fields.rest().size() > 0)
            reply.text = fields.string().text();
        break;
    case PacketType::Handle:
        reply.text = fields.string().text();
        if (reply.text.size() > 256)
            failAsMalformed("a handle has more than 256 bytes");
        break;
    case PacketType::Data:
        reply.data = fields.string();
        break;
    case PacketType::Names:
        for (uint64_t left = fields.number(4); left > 0; --left) {
            NamedInfo& entry = reply.names.emplace_back();
            entry.name = fields.string().text();
            fields.string(); // The line that "ls -l" would print.
            entry.info = fields.info();
        }
        break;
    case PacketType::Attributes:
        reply.info = fields.info();
        break;
    case PacketType::ExtendedReply:
        reply.data = fields.rest();
        break;
    default:
        failAsMalformed(fmt::format("it has the unknown type {}", static_cast<int>(reply.type)));
    }
    return reply;
}

std::vector<NamedInfo> entriesIn(Reply reply) {
    constexpr size_t longestName = 1024;
    std::erase_if(reply.names, [](const NamedInfo& one) { return one.name == "." || one.name == ".."; });
    for (const auto& [name, info] : reply.names) {
        if (name.empty() || name.size() > longestName || name.find('/') != name.npos ||
            name.find('\0') != name.npos)
            failAsMalformed(inQuotes(name.substr(0, 100)) + " is no name of a file in a folder");
    }
    return std::move(reply.names);
}

ServerLimits ServerLimits::of(const Reply& reply) {
    ServerLimits limits;
    if (reply.type != PacketType::ExtendedReply)
        return limits;
    Fields fields(reply.data);
    fields.number(8); // The longest packet.
    if (const uint64_t read = fields.number(8); read > 0)
        limits.readBytes = static_cast<int64_t>(std::clamp<uint64_t>(read, 512, 256 * KiB));
    fields.number(8); // The longest write.
    if (const uint64_t handles = fields.number(8); handles > 0)
        limits.handles = static_cast<int64_t>(std::clamp<uint64_t>(handles, 4, limits.handles));
    return limits;
}

std::string bigEndian(uint64_t number, int bytes) {
    std::string field;
    while (bytes-- > 0)
        field += static_cast<char>(number >> 8 * bytes);
    return field;
}

std::string counted(std::string_view text) {
    return bigEndian(text.size(), 4).append(text);
}

uint64_t numberIn(std::string_view bigEndianBytes) {
    uint64_t number = 0;
    for (const char byte : bigEndianBytes)
        number = number << 8 | static_cast<uint8_t>(byte);
    return number;
}

} // namespace tg::ssh
