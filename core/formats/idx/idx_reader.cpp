#include "core/formats/idx/idx.h"
#include "core/formats/lone_array.h"

#include <QtEndian>

#include <algorithm>

namespace tg {
namespace {

const IdxType* typeOf(std::string_view head) {
    if (head.size() < 4 || head[0] != 0 || head[1] != 0)
        return nullptr;
    const auto* type = std::ranges::find(idxTypes, head[2], &IdxType::code);
    return type != idxTypes.end() ? type : nullptr;
}

bool recognises(const Input& input, Job&) {
    const IdxType* type = typeOf(input.head);
    // With no lengths to check against the file, four bytes such as 00 00 08 00 prove too little.
    return type && (input.head[3] != 0 || std::ssize(input.head) <= 4 + dtypeSize(type->dtype));
}

SourcePtr open(const Input& input, Job& job) {
    const int64_t rank = static_cast<uint8_t>(input.head[3]);
    input.file.bytes->require(4, 4 * rank, "the IDX header");
    const Bytes lengths = input.file.bytes->fetch(4, 4 * rank, job);

    Array array{.dtype = typeOf(input.head)->dtype};
    for (int64_t axis = 0; axis < rank; ++axis)
        array.shape.push_back(qFromBigEndian<quint32>(lengths.data() + 4 * axis));
    const int64_t itemSize = dtypeSize(array.dtype);
    validateShape(array.shape, itemSize);
    array.layout = Strided{input.file.bytes, 4 + 4 * rank, rowMajorStrides(array.shape, itemSize), itemSize,
                           Encoding::BigEndian};
    array.header = {{"magic", std::to_string(qFromBigEndian<quint32>(input.head.data()))},
                    {"data offset", std::to_string(4 + 4 * rank)}};
    return loneArraySource("idx", std::move(array), input.file);
}

} // namespace

const Format idxFormat{recognises, open};

} // namespace tg
