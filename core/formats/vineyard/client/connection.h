#pragma once

#include "core/array/array.h"
#include "core/formats/vineyard/client/socket.h"
#include "core/text/json.h"
#include "core/text/json_text.h"

namespace tg::vineyard {

using ObjectId = uint64_t;
using InstanceId = uint64_t;

inline constexpr ObjectId emptyBlob = uint64_t{1} << 63;

/// "o" and 16 hex digits.
std::string idText(ObjectId id);
/// All 64 bits, from a number or from the text "o…".
uint64_t idIn(const Json& value);
/// Reads a list such as "[2, 3]", which metadata keeps as a string. Empty if there is no such member.
std::vector<int64_t> integersAt(const Json& object, std::string_view name);

/// How long a server may stay silent.
struct Patience {
    std::chrono::seconds greeting{10};
    std::chrono::seconds reply{60}; ///< It may have to wait for etcd, or for a spilled blob.
};

/// A registered client of one server, for one thread and one piece of work. Connections are cheap
/// and never shared: closing one is the only way to cancel a reply, and it releases all its blobs.
class Connection {
public:
    Connection(const Address& address, const Job& job, Patience patience = {});

    InstanceId instance() const { return m_instance; }
    const std::string& version() const { return m_version; }
    /// For what follows a message.
    Socket& socket() { return m_socket; }

    /// Sends a request, and gives the reply. Throws a refusal.
    Json ask(std::string_view type, JsonMembers members, const Job& job);
    /// The same, but neither parsed nor judged.
    std::string askText(std::string_view type, JsonMembers members, const Job& job);
    /// The second reply to a request that has two.
    Json nextReply(const Job& job);

    /// The object that has `name`, if one does.
    std::optional<ObjectId> lookUp(const std::string& name, const Job& job);

private:
    std::string receiveText(const Job& job);

    Socket m_socket;
    InstanceId m_instance = 0;
    std::string m_version;
};

/// Parses a reply, and throws if it is a refusal.
Json accepted(std::string_view reply);

} // namespace tg::vineyard
