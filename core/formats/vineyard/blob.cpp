#include "core/formats/vineyard/blob.h"

namespace tg::vineyard {

void BlobClaim::requireSize(int64_t actual) const {
    if (bytes && (actual < *bytes || (actual > *bytes && !mayBeLarger)))
        fail(ErrorKind::Damaged,
             "the metadata disagrees with its blob: the shape and type need {} bytes, but blob {} holds {}",
             *bytes, idText(id), actual);
}

Payload Payload::from(const Json& description) {
    if (description.textAt("is_gpu") == "true")
        fail(ErrorKind::Unsupported, "its blob is in GPU memory, which is not supported");
    return {description.at("data_size").size(), description.at("store_fd").integer(),
            description.at("data_offset").size()};
}

Payload Payload::of(const BlobClaim& claim, const Json& reply) {
    // The server leaves out a blob that it does not have.
    const Json* description = reply.find("0");
    if (!description || description->at("object_id").id() != claim.id)
        failDeleted();
    const Payload payload = from(*description);
    claim.requireSize(payload.size);
    return payload;
}

void failDeleted() {
    fail(ErrorKind::Changed, "its values have been deleted from the store");
}

} // namespace tg::vineyard
