#pragma once

#include "core/array/array.h"
#include "core/formats/arrow/wire/messages.h"

namespace tg::columnar {

/// What the libraries that use Arrow say of a column beyond its type.
struct Annotation {
    std::shared_ptr<const Categories> categories;
    /// The Hugging Face feature that it is, or is a field of: "Image", "Audio" and so on.
    std::string feature;
    /// The lengths of its innermost lists, of which any may be `anyLength`.
    Shape declaredLengths;
    /// For a tensor, its shape as stored, which takes the place of the last list.
    std::optional<Shape> tensorShape;
    /// Empty, or the stored axis of each of the tensor's.
    std::vector<int64_t> permutation;
    std::vector<std::string> axisNames;
    /// Its integers count this type's units of time.
    std::optional<DType> periods;
    bool isIndex = false;
    std::vector<std::string> notes;
};

/// The metadata of a schema.
class Annotations {
public:
    explicit Annotations(const std::vector<KeyValue>& metadata);

    Annotation of(const Column& column) const;
    const Attributes& attributes() const { return m_attributes; }
    const std::vector<Error>& warnings() const { return m_warnings; }
    /// pandas keeps an index of evenly spaced integers in the metadata alone. One with a name is data.
    std::optional<Array> namedRangeIndex(int64_t rows) const;

private:
    void addFeature(const Column& column, Annotation& annotation) const;

    Attributes m_attributes;
    std::vector<Error> m_warnings;
    /// By the name of the top field.
    std::map<std::string, Json, std::less<>> m_features;
    std::map<std::string, Json, std::less<>> m_classes;
    std::vector<Json> m_indices;
};

/// The metadata that tells `datasets`, and ourselves, of the classes and pictures among the columns, and
/// pandas of the integers and bools with nulls. `categories` has an entry for each, which may be null.
std::vector<KeyValue> metadataFor(const std::vector<Column>& columns,
                                  const std::vector<std::shared_ptr<const Categories>>& categories);
/// Whether Hugging Face's ClassLabel can hold them: distinct names for 0, 1, 2 and so on.
bool isClassLabel(const Categories& categories);

} // namespace tg::columnar
