#include "core/formats/vineyard/client/blob.h"

namespace tg::vineyard {
namespace {

[[noreturn]] void failDeleted() {
    fail(ErrorKind::Changed, "its values have been deleted from the store");
}

} // namespace

void BlobClaim::requireSize(int64_t actual) const {
    if (bytes && (actual < *bytes || (actual > *bytes && !mayBeLarger)))
        fail(ErrorKind::Damaged,
             "the metadata disagrees with its blob: the shape and type need {} bytes, but blob {} holds {}",
             *bytes, idText(id), actual);
}

Payload Payload::from(const Json& description) {
    if (description.boolAt("is_gpu") == true)
        fail(ErrorKind::Unsupported, "its blob is in GPU memory, which is not supported");
    return {description.at("data_size").size(), description.at("store_fd").integer(),
            description.at("data_offset").size()};
}

Payload Payload::of(const BlobClaim& claim, const Json& reply) {
    // The server leaves out a blob that it does not have.
    const std::optional<Json> description = reply.find("0");
    if (!description || idIn(description->at("object_id")) != claim.id)
        failDeleted();
    const Payload payload = from(*description);
    claim.requireSize(payload.size);
    if (payload.size > 0 && payload.file < 0)
        fail(ErrorKind::Io, "the server has spilled its blob to disk, and does not bring it back");
    return payload;
}

int64_t storedSize(ObjectId blob, Connection& connection, const Job& job) {
    const Json reply = connection.ask("get_data_request", {{"id", fmt::format("[{}]", blob)}}, job);
    const std::optional<Json> description = reply.at("content").find(idText(blob));
    if (!description)
        failDeleted();
    return description->at("length").size();
}

} // namespace tg::vineyard
