#include "core/io/pictures/encoded_picture.h"

#include "core/base/error.h"

namespace tg {

bool PictureHeader::isSeenAsStored() const {
    return orientation == 1 && mode != "P" && mode != "PA" && mode != "LA" && mode != "CMYK";
}

std::string_view pictureFormatOf(std::string_view head) {
    return head.starts_with("\xff\xd8\xff") ? "jpeg" : head.starts_with("\x89PNG") ? "png" : "";
}

PictureHeader readPictureHeader(const Bytes&) {
    fail(ErrorKind::Unsupported, "no decoder takes this picture");
}

Block decodePicture(const Bytes&, Job&) {
    fail(ErrorKind::Unsupported, "no decoder takes this picture");
}

Block decodeUpright(const Bytes& file, Job& job, std::optional<PictureSize>) {
    return decodePicture(file, job);
}

} // namespace tg
