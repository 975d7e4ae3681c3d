#pragma once

#include "core/formats/pickle/values/numpy_types.h"
#include "core/io/bytes/byte_source.h"

#include <unordered_map>

namespace tg::pickle {

/// Also an array of Python's own `array` module, which is pickled in much the same way.
bool isNumpyArray(const Value& value);
bool isNumpyScalar(const Value& value);
bool isMaskedArray(const Value& value);
/// Bytes, however the protocol spells them. Its length is at least theirs. Otherwise None.
const Value& bytesIn(const Value& value);

/// What NumPy pickles of an array or a scalar.
struct NumpyParts {
    explicit NumpyParts(const Value& value);

    const Value* dtype;
    const Value* lengths;
    /// Bytes, or a list of objects in row-major order.
    const Value* values;
    bool isFortran = false;
    bool isScalar;

    Shape shape() const { return isScalar ? Shape() : lengths->asShape("shape"); }
};

/// Whether it is an array whose values are pickled one by one.
bool holdsObjects(const Value& value);
/// Whether it is a structured array that `listRecords` takes.
bool holdsRecords(const Value& value);

/// An array of numbers that are in memory.
Array inMemory(const Block& numbers);

/// Describes NumPy's values where they lie: long ones in the file, and short ones in the pickle's memory.
class NumpyValues {
public:
    /// `text` keeps the text of the pickle's values alive.
    NumpyValues(std::shared_ptr<const void> text, Job& job) : m_text(std::move(text)), m_job(job) {}

    /// The nameless array for an array or a scalar. It is Unreadable if need be.
    Array arrayOf(const Value& value);
    /// Adds an array like `whole` for each field, and the tables of them.
    void listRecords(const Value& value, Array whole, Listing& listing);
    /// Which values of a masked array are hidden. Nothing for any other array.
    std::optional<Array> maskOf(const Value& value, const Array& array);
    /// The opposite of a mask. Null if nothing is masked.
    ArrayPtr validityFrom(const Array& mask);
    /// `size` is what they should number, which spares counting them. The caller compares it.
    ByteSourcePtr bytesOf(const Value& value, std::optional<int64_t> size = {});

    /// All of an array that listing cannot do without, with its validity. There is a limit for them together.
    Block readWhole(const Array& array);
    const std::shared_ptr<const void>& text() const { return m_text; }

private:
    void describe(Array& array, const Value& value);
    void describeBuiltIn(Array& array, const Value& value);
    Strided itemsOf(const Value& value, const Shape& shape, int64_t itemSize);

    std::shared_ptr<const void> m_text;
    Job& m_job;
    /// Each is decoded once, however many values share it.
    std::unordered_map<const Value*, ByteSourcePtr> m_encoded;
    std::unordered_map<const Value*, ItemLayout> m_records;
    int64_t m_fieldsLeft = 1'000'000;
    int64_t m_bytesRead = 0;
};

} // namespace tg::pickle
