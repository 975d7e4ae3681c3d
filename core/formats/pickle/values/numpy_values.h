#pragma once

#include "core/array/array.h"
#include "core/formats/pickle/value.h"
#include "core/io/bytes/byte_source.h"

#include <unordered_map>

namespace tg::pickle {

/// Also an array of Python's own `array` module, which is pickled in much the same way.
bool isNumpyArray(const Value& value);
bool isNumpyScalar(const Value& value);
/// Bytes, however the protocol spells them. Its text is at least as long as they are. Otherwise None.
const Value& bytesIn(const Value& value);
/// The list of what a 1-D array of Python objects holds. Otherwise None.
const Value& objectsIn(const Value& value);

/// NumPy's values lie in the pickle itself, so these arrays hold them in memory.
class NumpyValues {
public:
    /// The nameless array for an array or a scalar. It is Unreadable if need be.
    Array arrayOf(const Value& value);
    /// Which values of a masked array are hidden. Nothing for any other array.
    std::optional<Array> maskOf(const Value& value, const Array& array);
    ByteSourcePtr bytesOf(const Value& value);

private:
    void describe(Array& array, const Value& value);
    void describeBuiltIn(Array& array, const Value& value);

    /// One copy, however many values share the bytes.
    std::unordered_map<const Value*, ByteSourcePtr> m_bytes;
};

/// The opposite of a masked array's mask. Null if nothing is masked.
ArrayPtr validityFrom(const Array& mask, Job& job);

} // namespace tg::pickle
