#include "core/formats/vineyard/client/connection.h"

#include "core/base/limits.h"
#include "core/text/json_text.h"
#include "core/text/text.h"

#include <QtEndian>

namespace tg::vineyard {
namespace {

enum class Status { Ok = 0, NoSuchObject = 12, NotSealed = 14, LoginFailed = 34, OutOfMemory = 41 };

Json parseReply(std::string_view text) {
    return Json::parse(text, "the server's reply");
}

Status statusOf(const Json& reply) {
    const std::optional<Json> code = reply.find("code");
    return code ? static_cast<Status>(code->integer()) : Status::Ok;
}

} // namespace

std::string idText(ObjectId id) {
    return fmt::format("o{:016x}", id);
}

uint64_t idIn(const Json& value) {
    return value.text().starts_with('o') ? value.unsignedInteger(1, 16) : value.unsignedInteger();
}

std::vector<int64_t> integersAt(const Json& object, std::string_view name) {
    const std::optional<Json> member = object.find(name);
    if (!member)
        return {};
    if (!member->isString())
        return member->integers();
    const Result<Json> list = attempt([&] { return Json::parse(member->text(), name); });
    return (list && list->isArray() ? *list : *member).integers();
}

Json accepted(std::string_view text) {
    Json reply = parseReply(text);
    const std::string message = printable(reply.textAt("message").substr(0, 300));
    switch (statusOf(reply)) {
    case Status::Ok:
        return reply;
    case Status::NotSealed:
        fail(ErrorKind::Io, "its blob is not sealed: the writer has not finished it");
    case Status::LoginFailed:
        fail(ErrorKind::Unsupported, "the server wants a login, which is not supported ({})", message);
    case Status::OutOfMemory:
        fail(ErrorKind::Io, "the store is full ({})", message);
    default:
        fail(ErrorKind::Io, "the server refused with code {} ({})", printable(reply.textAt("code")), message);
    }
}

Connection::Connection(const Address& address, const Job& job, Patience patience)
    : m_socket(address, patience.greeting, job) {
    Result<Json> reply = attempt([&] {
        return ask("register_request", {{"version", R"("0.24.2")"}, {"store_type", R"("Normal")"}}, job);
    });
    if (!reply && !reply.error().isDamage() && reply.error().kind() != ErrorKind::OverLimit)
        throw reply.error();
    if (!reply || reply->textAt("type") != "register_reply")
        fail(ErrorKind::Unrecognised, "what answers there is not a Vineyard server");
    if (reply->boolAt("store_match") == false)
        fail(ErrorKind::Unsupported, "the server is a Plasma store, which holds no tensors");
    m_instance = idIn(reply->at("instance_id"));
    m_version = reply->textAt("version");
    m_socket.setPatience(patience.reply);
}

Json Connection::ask(std::string_view type, JsonMembers members, const Job& job) {
    return accepted(askText(type, std::move(members), job));
}

std::string Connection::askText(std::string_view type, JsonMembers members, const Job& job) {
    members.emplace_back("type", jsonString(type));
    std::string message = std::string(sizeof(quint64), '\0') + jsonObject(members);
    qToLittleEndian<quint64>(message.size() - sizeof(quint64), message.data());
    m_socket.send(message, job);
    return receiveText(job);
}

Json Connection::nextReply(const Job& job) {
    return accepted(receiveText(job));
}

std::string Connection::receiveText(const Job& job) {
    std::array<uint8_t, sizeof(quint64)> prefix{};
    m_socket.receive(prefix, job);
    const auto length = qFromLittleEndian<quint64>(prefix.data());
    if (length > limits::headerBytes)
        fail(ErrorKind::OverLimit, "the server's reply of {} bytes is over the limit of 256 MiB", length);
    std::string text;
    while (text.size() < length) { // It grows only as the bytes come.
        const size_t done = text.size();
        text.resize(std::min<size_t>(length, done + MiB));
        m_socket.receive({reinterpret_cast<uint8_t*>(text.data()) + done, text.size() - done}, job);
    }
    return text;
}

std::optional<ObjectId> Connection::lookUp(const std::string& name, const Job& job) {
    const std::string reply =
        askText("get_name_request", {{"name", jsonString(name)}, {"wait", "false"}}, job);
    if (statusOf(parseReply(reply)) == Status::NoSuchObject)
        return std::nullopt;
    return idIn(accepted(reply).at("object_id"));
}

} // namespace tg::vineyard
