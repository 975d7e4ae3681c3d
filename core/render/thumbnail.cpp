#include "core/render/thumbnail.h"

namespace tg {

Image thumbnailOf(const Bytes& file, PictureSize room, Job& job) {
    decodeUpright(file, job, room);
    return {0, 0, false};
}

} // namespace tg
