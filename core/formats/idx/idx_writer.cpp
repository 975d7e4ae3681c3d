#include "core/engine/tiles.h"
#include "core/formats/idx/idx.h"

#include <QtEndian>

#include <algorithm>

namespace tg {
namespace {

DType storedType(DType dtype) {
    switch (dtype) {
    case DType::Bool:
        return DType::UInt8;
    case DType::UInt16:
        return DType::Int32;
    case DType::UInt32:
        return DType::Float64;
    default:
        return dtypeKind(dtype) == DTypeKind::Float && dtypeSize(dtype) < 4 ? DType::Float32 : dtype;
    }
}

void write(const ExportRequest& request, OutputFile& out, Job& job) {
    const ExportItem& item = request.items.front();
    const DType dtype = storedType(item.array->dtype);
    const auto* type = std::ranges::find(idxTypes, dtype, &IdxType::dtype);
    if (type == idxTypes.end())
        fail(ErrorKind::Unsupported, "IDX has no type that holds {} without loss; export to .npy instead",
             dtypeName(dtype));

    const Shape shape = item.slice.shape();
    std::string header{0, 0, type->code, static_cast<char>(shape.size())};
    for (const int64_t length : shape) {
        if (length > UINT32_MAX)
            fail(ErrorKind::OverLimit, "an axis of length {} is over IDX's limit of {}", length, UINT32_MAX);
        header.resize(header.size() + 4);
        qToBigEndian(static_cast<quint32>(length), &header[header.size() - 4]);
    }
    out.write(header);

    const auto encode = [&](const Tile& tile) {
        std::string bytes(widened(tile.block, dtype).data.text());
        swapByteOrder(dtype, {reinterpret_cast<uint8_t*>(bytes.data()), bytes.size()});
        return Bytes::from(std::move(bytes));
    };
    streamInOrder(*item.array, item.slice.box, job, encode,
                  [&](std::string_view bytes) { out.write(bytes); });
}

} // namespace

const Writer idxWriter{".idx", "IDX", false, write};

} // namespace tg
