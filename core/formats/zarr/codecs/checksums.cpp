#include "core/array/shape.h"
#include "core/base/error.h"
#include "core/formats/zarr/codecs/codec.h"
#include "core/io/codecs/codecs.h"

#include <QtEndian>
#include <isa-l/crc.h>
#include <libdeflate.h>

namespace tg::zarr {
namespace {

uint32_t crc32c(const Bytes& bytes) {
    return ~crc32_iscsi(const_cast<uint8_t*>(bytes.data()), static_cast<int>(bytes.size()), ~0U);
}

uint32_t crc32(const Bytes& bytes) {
    return libdeflate_crc32(0, bytes.data(), bytes.size());
}

uint32_t adler32(const Bytes& bytes) {
    return libdeflate_adler32(1, bytes.data(), bytes.size());
}

Codec checksum(std::string_view name, uint32_t (*compute)(const Bytes&), bool isAtEnd) {
    constexpr int64_t width = 4;
    return {[name = std::string(name), compute, isAtEnd](const Bytes& stored, Due) {
                const int64_t size = stored.size() - width;
                if (size < 0)
                    fail(ErrorKind::Truncated, "it is truncated: it has no room for its {} checksum", name);
                Bytes content = stored.part(isAtEnd ? 0 : width, size);
                if (compute(content) != qFromLittleEndian<quint32>(stored.data() + (isAtEnd ? size : 0)))
                    fail(ErrorKind::Damaged, "it is damaged: its {} checksum does not match", name);
                return content;
            },
            [](int64_t size) { return checkedAdd(size, width); }};
}

} // namespace

std::optional<Codec> checksumNamed(std::string_view name, const Json& settings) {
    const std::string_view location = settings.textAt("location");
    if (name == "crc32c")
        return checksum(name, crc32c, location != "start");
    if (name == "crc32" || name == "adler32")
        return checksum(name, name == "crc32" ? crc32 : adler32, location == "end");
    if (name == "fletcher32")
        return checksum(name, fletcher32, true);
    return std::nullopt;
}

} // namespace tg::zarr
