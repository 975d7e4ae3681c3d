#include "core/formats/vineyard/client/upload.h"

#include "core/formats/vineyard/client/blob.h"
#include "core/io/bytes/file_source.h"
#include "core/text/json_text.h"
#include "core/text/text.h"

#include <algorithm>

namespace tg::vineyard {
namespace {

/// Lets exactly `size` bytes through, since any more would land in another blob.
void fillExactly(int64_t size, const std::function<void(const Upload::Write&)>& fill,
                 const std::function<void(int64_t, std::string_view)>& writeAt) {
    const auto require = [](bool fits) {
        if (!fits)
            fail(ErrorKind::Changed, "the values changed during the export");
    };
    int64_t done = 0;
    fill([&](std::string_view bytes) {
        require(std::ssize(bytes) <= size - done);
        writeAt(done, bytes);
        done += std::ssize(bytes);
    });
    require(done == size);
}

} // namespace

Upload::Upload(const Address& address, Job& job)
    : m_address(address), m_job(job), m_steady(job.runtime()), m_connection(address, job) {}

Upload::~Upload() {
    if (!m_unnamed.empty()) // If this fails too, the server has gone, and its memory with it.
        capture([&] { discard(); });
}

std::string Upload::blob(int64_t size, const std::function<void(const Write&)>& fill) {
    m_job.checkCancelled();
    ObjectId id = emptyBlob;
    if (size > 0)
        id = m_address.isIpc() ? sharedBlob(size, fill) : sentBlob(size, fill);
    return jsonObject({{"id", jsonString(idText(id))},
                       {"typename", jsonString("vineyard::Blob")},
                       {"instance_id", std::to_string(m_connection.instance())},
                       {"transient", "true"},
                       {"length", std::to_string(size)},
                       {"nbytes", std::to_string(size)}});
}

ObjectId Upload::sharedBlob(int64_t size, const std::function<void(const Write&)>& fill) {
    Connection connection(m_address, m_job); // A new one is always sent the memory's descriptor.
    const Json reply = connection.ask("create_buffer_request", {{"size", std::to_string(size)}}, m_steady);
    const ObjectId id = m_unnamed.emplace_back(idIn(reply.at("id")));
    const Payload payload = Payload::from(reply.at("created"));
    const os::Descriptor memory = connection.socket().receiveDescriptor(m_steady);
    // Written as a file: through a mapping, a lack of memory would come as a signal.
    fillExactly(size, fill, [&](int64_t offset, std::string_view bytes) {
        while (!bytes.empty()) {
            const int64_t written = os::writeAt(memory.number(), payload.offset + offset, bytes);
            if (written <= 0)
                fail(ErrorKind::Io, "cannot write to the store's memory: {}", systemReason(errno));
            bytes.remove_prefix(written);
            offset += written;
        }
    });
    connection.ask("seal_request", {{"object_id", std::to_string(id)}}, m_steady);
    return id;
}

ObjectId Upload::sentBlob(int64_t size, const std::function<void(const Write&)>& fill) {
    Connection connection(m_address, m_job);
    const ObjectId id = idIn(
        connection.ask("create_remote_buffer_request", {{"size", std::to_string(size)}}, m_steady).at("id"));
    const Result<Done> sent = capture([&] {
        fillExactly(size, fill,
                    [&](int64_t, std::string_view bytes) { connection.socket().send(bytes, m_job); });
    });
    // The server deletes a blob that is cut short, and then replies. Until it has, the blob is not ours
    // to drop: the server would go on receiving into the freed memory.
    if (!sent) {
        connection.socket().finishSending();
        connection.socket().setPatience(std::chrono::seconds(2));
    }
    const Result<Json> received = capture([&] { return connection.nextReply(m_steady); });
    if (received)
        m_unnamed.push_back(id);
    if (!sent || !received)
        throw sent ? received.error() : sent.error();
    return id;
}

ObjectId Upload::object(std::string_view typeName, int64_t bytes, JsonMembers members) {
    members.insert(members.end(), {{"typename", jsonString(typeName)},
                                   {"nbytes", std::to_string(bytes)},
                                   {"instance_id", std::to_string(m_connection.instance())},
                                   {"transient", "true"},
                                   {"global", "false"}});
    return m_unnamed.emplace_back(
        idIn(m_connection.ask("create_data_request", {{"content", jsonObject(members)}}, m_steady).at("id")));
}

void Upload::persist(ObjectId object) {
    m_connection.ask("persist_request", {{"id", std::to_string(object)}}, m_steady);
}

void Upload::name(ObjectId object, const std::string& name) {
    m_connection.ask("put_name_request", {{"object_id", std::to_string(object)}, {"name", jsonString(name)}},
                     m_steady);
    // The server reports success even when its table of names refuses the entry.
    if (!m_connection.lookUp(name, m_steady))
        fail(ErrorKind::Io, "the server did not keep the name {}", inQuotes(name));
    m_unnamed.erase(m_unnamed.begin(), std::ranges::find(m_unnamed, object) + 1);
}

void Upload::discard() {
    Connection connection(m_address, m_steady);
    for (auto id = m_unnamed.rbegin(); id != m_unnamed.rend(); ++id) {
        // Deleting an object takes its blobs along, so a refusal to drop one means nothing.
        if ((*id & emptyBlob) != 0)
            connection.askText("drop_buffer_request", {{"id", std::to_string(*id)}}, m_steady);
        else
            connection.askText("del_data_request", {{"id", fmt::format("[{}]", *id)}}, m_steady);
    }
}

} // namespace tg::vineyard
