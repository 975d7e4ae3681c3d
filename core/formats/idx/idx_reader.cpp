#include "core/formats/idx/idx.h"
#include "core/formats/numpy/npy.h"
#include "core/formats/support/lone_array.h"
#include "core/formats/support/python_loader.h"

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

int64_t dataOffsetOf(std::string_view head) {
    return 4 + 4 * int64_t{static_cast<uint8_t>(head[3])};
}

/// The longest header fits the KiB of `head`.
Array described(std::string_view head) {
    const int64_t dataOffset = dataOffsetOf(head);
    if (std::ssize(head) < dataOffset)
        fail(ErrorKind::Truncated, "the file is truncated: it ends at offset {}, inside the IDX header",
             head.size());
    Array array{.dtype = typeOf(head)->dtype};
    for (int64_t at = 4; at < dataOffset; at += 4)
        array.shape.push_back(qFromBigEndian<quint32>(head.data() + at));
    validateShape(array.shape, dtypeSize(array.dtype));
    array.header = {{"magic", qFromBigEndian<quint32>(head.data())}, {"data offset", dataOffset}};
    return array;
}

bool loadIdxWithNumpy(PythonLoader& loader) {
    const Array& array = loader.array;
    const PythonFile file = loader.file();
    const std::string opened = file.open(loader.script, PythonFile::Need::Stream);
    loader.script.import("numpy as np");
    return loader.finish(
        fmt::format(R"({}, ">{}", count={}, offset={}).reshape({}))",
                    file.isLocalPath() ? "np.fromfile(path" : "np.frombuffer(" + opened + ".read()",
                    numpyTypeCode(array.dtype), elementCount(array.shape), 4 + 4 * array.shape.size(),
                    formatShape(array.shape)));
}

SourcePtr open(const Input& input, Job& job) {
    Array array = described(input.head);
    const int64_t itemSize = dtypeSize(array.dtype);
    array.layout = Strided{input.file.bytes, dataOffsetOf(input.head), rowMajorStrides(array.shape, itemSize),
                           itemSize, Encoding::BigEndian};
    array.origin.recipe = loadIdxWithNumpy;
    return loneArraySource("idx", std::move(array), input.file, job);
}

int64_t mostBytesOfFile(std::string_view head) {
    constexpr int64_t toleratedTail = MiB;
    const Result<int64_t> most = attempt([&] {
        const Array array = described(head);
        return checkedAdd(dataOffsetOf(head) + toleratedTail,
                          elementCount(array.shape) * dtypeSize(array.dtype));
    });
    return most ? *most : INT64_MAX; // Opening it will say what is wrong.
}

} // namespace

const Format idxFormat{.recognises = recognises, .open = open, .mostBytes = mostBytesOfFile};

} // namespace tg
