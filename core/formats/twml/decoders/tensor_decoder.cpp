#include "core/formats/twml/decoders/tensor_decoder.h"

#include "core/formats/twml/decoders/named_values.h"
#include "core/text/text.h"

#include <unordered_map>

namespace tg::twml {
namespace {

/// By the numbers of TensorFlow's DataType.
DType dtypeOf(const proto::Tensor& tensor) {
    static const std::unordered_map<int, DType> types{
        {1, DType::Float32}, {2, DType::Float64},   {3, DType::Int32},   {4, DType::UInt8},
        {6, DType::Int8},    {7, DType::String},    {9, DType::Int64},   {10, DType::Bool},
        {5, DType::Int16},   {14, DType::BFloat16}, {17, DType::UInt16}, {19, DType::Float16}};
    const auto found = types.find(tensor.type());
    if (found == types.end())
        fail(ErrorKind::Unsupported, "TensorFlow's data type {} is not supported", tensor.type());
    return found->second;
}

/// A list that is shorter than its tensor repeats its last value.
template <typename List, typename Add> void spread(const List& list, int64_t count, const Add& add) {
    constexpr int64_t mostRepeats = 4096;
    if (list.size() > count)
        fail(ErrorKind::Damaged, "its shape needs {}, but its data has {}", formatCount(count, "value"),
             list.size());
    if (count - list.size() > mostRepeats)
        fail(ErrorKind::Unsupported, "it repeats its last value more than the limit of {} times",
             formatCount(mostRepeats));
    const typename List::value_type zero{};
    for (int i = 0; i < count; ++i)
        add(list.empty() ? zero : list[std::min(i, list.size() - 1)]);
}

std::string listedValues(const proto::Tensor& tensor, DType dtype, int64_t count) {
    std::string bytes;
    const auto addNumber = [&](auto number) { bytes += bytesOf(number).substr(0, dtypeSize(dtype)); };
    if (dtype == DType::String)
        spread(tensor.strings(), count, [&](const std::string& text) { packString(text, bytes); });
    else if (dtype == DType::Float32)
        spread(tensor.floats(), count, addNumber);
    else if (dtype == DType::Float64)
        spread(tensor.doubles(), count, addNumber);
    else if (dtype == DType::Float16 || dtype == DType::BFloat16)
        spread(tensor.halves(), count, addNumber);
    else if (dtype == DType::Int64)
        spread(tensor.integers(), count, addNumber);
    else if (dtype == DType::Bool)
        spread(tensor.flags(), count, addNumber);
    else
        spread(tensor.small_integers(), count, addNumber);
    return bytes;
}

void takeSoundTensor(const proto::Tensor& tensor, Draft& draft, Value& value) {
    const DType dtype = dtypeOf(tensor);
    Shape shape;
    for (const auto& axis : tensor.shape().axes())
        shape.push_back(axis.length());
    validateShape(shape, dtypeSize(dtype));
    const int64_t count = elementCount(shape);
    const std::string& content = tensor.content();
    if (hasUnknownFields(tensor) || (dtype == DType::String && !content.empty()))
        fail(ErrorKind::Unsupported, "its values are stored in a form that is not supported");
    if (!content.empty() && std::ssize(content) != count * dtypeSize(dtype))
        fail(ErrorKind::Damaged, "its shape {} needs {} bytes, but its data has {}", formatShape(shape),
             count * dtypeSize(dtype), content.size());
    value.items =
        keptItems(draft, content.empty() ? listedValues(tensor, dtype, count) : content, dtype, count);
    setShape(draft, value, shape);
}

bool listsFloats(const proto::Tensor& tensor) {
    return !tensor.floats().empty() || !tensor.doubles().empty() || !tensor.halves().empty();
}

/// Protobuf takes nearly any message for a tensor, so all of it has to fit.
bool parsesAsTensor(std::string_view bytes, proto::Tensor& tensor) {
    return tensor.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) &&
           (!tensor.content().empty() || listsFloats(tensor)) && !hasUnknownFields(tensor, tensor.shape()) &&
           std::ranges::none_of(tensor.shape().axes(), hasUnknownFields<proto::Tensor::Axis>);
}

} // namespace

void takeTensor(const proto::Tensor& tensor, Draft& draft, Value& value) {
    if (const auto outcome = attempt([&] { takeSoundTensor(tensor, draft, value); }); !outcome)
        value.fault = draft.keep(outcome.error());
}

bool mayBeWeights(const proto::Tensor& tensor) {
    constexpr size_t longestShape = 64;
    const Result<DType> dtype = attempt([&] { return dtypeOf(tensor); });
    if (dtype && dtypeKind(*dtype) == DTypeKind::Float)
        return !tensor.content().empty() ||
               tensor.floats_size() + tensor.doubles_size() + tensor.halves_size() > 1;
    return tensor.content().size() > longestShape && !(dtype && *dtype == DType::String);
}

void addIfSerialised(Draft& draft, const std::string& name, int64_t number, std::string_view bytes) {
    const auto add = [&]() -> Value& {
        return addNamed(draft,
                        draft.keepText(number == 0 ? name + " (tensor)"
                                                   : fmt::format("{} (tensor {})", name, number + 1)),
                        Kind::Tensor);
    };
    if (bytes.starts_with("\x93NUMPY")) {
        add().fault = draft.keep({ErrorKind::Unsupported, "a .npy file inside a record is not read"});
        return;
    }
    // Its type comes first, and then its shape.
    if (bytes.size() < 4 || bytes[0] != '\x08' || bytes[2] != '\x12')
        return;
    proto::Tensor tensor;
    if (!parsesAsTensor(bytes, tensor))
        return;
    Value& value = add();
    takeTensor(tensor, draft, value);
    if (value.fault && value.fault->isDamage()) // Another message, with much the same fields.
        draft.values.pop_back();
}

} // namespace tg::twml
