#pragma once

#include "core/array/array.h"
#include "core/formats/onnx/data_types.h"
#include "core/formats/onnx/wire.h"

namespace tg::onnx {

/// The encoded values of a repeated field of numbers. Writers pack them into one run, which is left in the
/// file, but protobuf allows any number of runs and of single values. Those are copied.
struct Numbers {
    Field run;
    std::optional<std::string> copied;

    void add(Wire& wire, const Field& field);
    int64_t size() const { return copied ? std::ssize(*copied) : run.size(); }
};

/// What a file says of a tensor. None of it has been validated.
struct TensorProto {
    std::string name;
    Shape dims;
    int64_t type = 0;
    std::optional<Field> raw;
    std::map<TypedField, Numbers> numbers;
    std::vector<std::string> strings;
    bool isSegment = false;
    bool isExternal = false;
    std::map<std::string, std::string> external;
    Attributes attributes;
    /// Of a sparse tensor: its values and its indices, or those of the two that it has.
    std::shared_ptr<const TensorProto> sparseValues;
    std::shared_ptr<const TensorProto> sparseIndices;
    bool isSparse = false;
    bool hasUnknownFields = false;
    /// Set if its message does not parse.
    std::optional<Error> damage;
};

TensorProto readTensor(Wire& wire, const Field& message);
TensorProto readSparseTensor(Wire& wire, const Field& message);
/// A StringStringEntryProto.
std::pair<std::string, std::string> readEntry(Wire& wire, const Field& message);

/// Gives the damage that `read` meets. That stays inside one message, as its length is known.
std::optional<Error> damageIn(const std::function<void()>& read);

} // namespace tg::onnx
