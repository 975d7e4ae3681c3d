#pragma once

#include "core/formats/format.h"
#include "core/formats/writer.h"

namespace tg {

/// An .npz is read as a collection of these.
extern const Format npyFormat;
extern const Writer npyWriter;
extern const Writer npzWriter;

/// The PythonRecipe for a file's first array. The key is the path of a field, as in "/position/x", or empty.
bool loadWithNumpy(PythonLoader& loader);

inline constexpr std::string_view npyMagic = "\x93NUMPY";

/// NumPy's letter and size, as in "f4". Empty for strings, and for types that NumPy lacks.
std::string numpyTypeCode(DType dtype);

struct NumpyItemType {
    DType dtype;
    int64_t size;
    Encoding encoding;
};

/// Reads NumPy's `dtype.str`, as in "<f4" or "<U5".
std::variant<NumpyItemType, Unreadable> parseNumpyType(const std::string& descr);

/// One item as the bytes of an .npy file.
class NpyEncoder {
public:
    /// Reads strings once, to find the longest.
    NpyEncoder(const ExportItem& item, Job& job);

    int64_t size() const;
    void stream(const std::function<void(std::string_view)>& write, Job& job) const;

    // For a target that keeps NumPy's items under a header of its own.
    const std::string& descr() const { return m_descr; }
    int64_t valueBytes() const;
    void streamValues(const std::function<void(std::string_view)>& write, Job& job) const;

private:
    void measureStrings(Job& job);
    Bytes encode(const Block& block) const;

    const ExportItem& m_item;
    DType m_dtype;
    int64_t m_itemSize;
    bool m_isText = true;
    std::string m_descr;
    std::string m_header;
};

} // namespace tg
