#pragma once

#include "core/formats/twml/record.h"

namespace tg::twml {

class Wire;

/// How far a struct reaches into some bytes.
struct Extent {
    int64_t length = 0;
    int64_t missing = 0; ///< If not 0, the bytes ended first, at least so many too soon.
};

/// Tells DataRecord, TensorRecord, batches and one-record wrappers apart by the types of their fields.
class ThriftDecoder {
public:
    ThriftDecoder();
    ~ThriftDecoder();

    /// Decodes the struct with which `bytes` begin. Throws if it is not well-formed Thrift.
    Extent decode(std::string_view bytes, Draft& draft);
    /// Only finds where it ends.
    Extent measure(std::string_view bytes);

private:
    std::unique_ptr<Wire> m_wire;
};

/// Whether `head` begins a struct that has a field of the schema.
bool beginsThriftRecord(std::string_view head);

/// The names in a FeatureMetaInfoList, by id. Empty if the bytes are anything else.
std::vector<std::pair<int64_t, std::string>> catalogueNames(std::string_view bytes);

} // namespace tg::twml
