#include "core/formats/onnx/tensor_proto.h"

namespace tg::onnx {
namespace {

void readTensorField(Wire& wire, const Field& field, TensorProto& tensor) {
    switch (field.tag) {
    case varint(1):
    case delimited(1):
        return wire.addIntegers(field, tensor.dims);
    case varint(2):
        tensor.type = field.integer;
        return;
    case delimited(3):
        tensor.isSegment = true;
        return;
    case delimited(4):
    case fixed32(4):
    case delimited(5):
    case varint(5):
    case delimited(7):
    case varint(7):
    case delimited(10):
    case fixed64(10):
    case delimited(11):
    case varint(11):
        return tensor.numbers[TypedField{field.number()}].add(wire, field);
    case delimited(6):
        wire.spend(sizeof(std::string));
        return tensor.strings.push_back(wire.text(field));
    case delimited(8):
        tensor.name = wire.text(field);
        return;
    case delimited(9):
        tensor.raw = field;
        return;
    case delimited(12):
        wire.spend(sizeof(Attribute));
        return tensor.attributes.emplace_back("doc_string", wire.text(field));
    case delimited(13): {
        auto [key, value] = readEntry(wire, field);
        tensor.external[key] = std::move(value);
        return;
    }
    case varint(14):
        tensor.isExternal = field.integer == 1;
        return;
    case delimited(16): {
        auto [key, value] = readEntry(wire, field);
        return tensor.attributes.emplace_back(key, std::move(value));
    }
    default:
        tensor.hasUnknownFields = true;
    }
}

} // namespace

void Numbers::add(Wire& wire, const Field& field) {
    if (!copied && run.size() == 0 && field.tag == delimited(field.number())) {
        run = field;
        return;
    }
    if (!copied)
        copied = wire.text(run);
    *copied += wire.contentOf(field);
}

std::optional<Error> damageIn(const std::function<void()>& read) {
    const Result<Done> outcome = attempt(read);
    if (outcome)
        return std::nullopt;
    if (outcome.error().kind() != ErrorKind::Damaged)
        throw outcome.error();
    return outcome.error();
}

std::pair<std::string, std::string> readEntry(Wire& wire, const Field& message) {
    std::pair<std::string, std::string> entry;
    wire.spend(sizeof(Attribute));
    wire.forEachField(message, [&](const Field& field) {
        if (field.tag == delimited(1) || field.tag == delimited(2))
            (field.number() == 1 ? entry.first : entry.second) = wire.text(field);
    });
    return entry;
}

TensorProto readTensor(Wire& wire, const Field& message) {
    TensorProto tensor;
    tensor.damage = damageIn([&] {
        wire.forEachField(message, [&](const Field& field) { readTensorField(wire, field, tensor); });
    });
    return tensor;
}

TensorProto readSparseTensor(Wire& wire, const Field& message) {
    TensorProto tensor{.isSparse = true};
    tensor.damage = damageIn([&] {
        wire.forEachField(message, [&](const Field& field) {
            if (field.tag == delimited(1) || field.tag == delimited(2))
                (field.number() == 1 ? tensor.sparseValues : tensor.sparseIndices) =
                    std::make_shared<const TensorProto>(readTensor(wire, field));
            else if (field.tag == varint(3) || field.tag == delimited(3))
                wire.addIntegers(field, tensor.dims);
        });
    });
    if (tensor.sparseValues) {
        tensor.name = tensor.sparseValues->name;
        tensor.type = tensor.sparseValues->type;
        tensor.attributes = tensor.sparseValues->attributes;
    }
    return tensor;
}

} // namespace tg::onnx
