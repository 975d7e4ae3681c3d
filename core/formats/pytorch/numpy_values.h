#pragma once

#include "core/array/array.h"
#include "core/formats/pytorch/value.h"
#include "core/io/byte_source.h"

#include <unordered_map>

namespace tg::pytorch {

bool isNumpyArray(const Value& value);
bool isNumpyScalar(const Value& value);

/// NumPy's values lie in the pickle itself, so these arrays hold them in memory.
class NumpyValues {
public:
    /// The nameless array for an array or a scalar. It is Unreadable if need be.
    Array arrayOf(const Value& value);

private:
    void describe(Array& array, const Value& value);
    ByteSourcePtr bytesOf(const Value& value);

    /// One copy, however many values share the bytes.
    std::unordered_map<const Value*, ByteSourcePtr> m_bytes;
};

} // namespace tg::pytorch
