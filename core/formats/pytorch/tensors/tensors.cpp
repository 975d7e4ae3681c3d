#include "core/formats/pytorch/tensors/tensors.h"

#include "core/formats/pytorch/tensors/conversions.h"
#include "core/text/text.h"

namespace tg::pytorch {
namespace {

using Kind = Value::Kind;

/// A checksum covers a whole storage. Past this size, a small view does not wait for it.
constexpr int64_t largestStorageAlwaysVerified = 64 * MiB;

/// What follows "_rebuild_" in the name of one of torch's functions for unpickling; otherwise empty.
std::string_view rebuilderOf(std::string_view function) {
    for (const std::string_view prefix :
         {"torch._utils._rebuild_", "torch._tensor._rebuild_", "torch.tensor._rebuild_",
          "torch.nested._internal.nested_tensor._rebuild_"}) {
        if (function.starts_with(prefix))
            return function.substr(prefix.size());
    }
    return function == "torch.nn.parameter.Parameter" ? "parameter" : "";
}

std::string shortName(const Value& global) {
    const std::string_view name = global.text.substr(0, 100);
    return std::string(name.substr(name.rfind('.') + 1));
}

/// Fills in an array as it learns of it, so that one that fails still shows what is known.
class TensorReader {
public:
    TensorReader(const Storages& storages, int depth) : m_storages(storages), m_depth(depth) {}

    Array read(const Value& value) && {
        if (const auto outcome = attempt([&] { describe(value); }); !outcome)
            m_array.layout = Unreadable{outcome.error(), m_typeName};
        else if (m_isQuantised ||
                 m_typeName == dtypeName(m_array.dtype)) // Unlike types that we widen or unpack.
            m_array.origin.recipe = torchRecipe(m_isQuantised);
        return std::move(m_array);
    }

    Array read(const StorageReference& storage, Shape shape, Shape strides, int64_t offset) && {
        const auto outcome = attempt([&] {
            setShape(std::move(shape));
            view(storage, *storage.type, offset, std::move(strides));
            unpack(*storage.type);
        });
        if (!outcome)
            m_array.layout = Unreadable{outcome.error(), m_typeName};
        return std::move(m_array);
    }

private:
    void describe(const Value& value) {
        if (!value.is(Kind::Persistent))
            return rebuild(rebuilderOf(value.called()), value.at(Value::Arguments));
        const StorageReference storage = storageReference(value);
        setShape({(storage.bytes - std::min(storage.viewOffset, storage.bytes)) / storage.type->bytes});
        view(storage, *storage.type, 0, {1});
    }

    void rebuild(std::string_view how, const Value& arguments) {
        constexpr int deepestWrapping = 6;
        if (++m_depth > deepestWrapping)
            fail(ErrorKind::OverLimit, "it is wrapped more than the limit of {} times", deepestWrapping);
        if (how == "tensor" || how == "tensor_v2" || how == "tensor_v3")
            return dense(arguments, how == "tensor_v3");
        if (how == "parameter" || how == "parameter_with_state")
            return describe(arguments.at(0));
        if (how == "from_type" || how == "from_type_v2") {
            m_array.header.emplace_back("class", arguments.at(1).text.substr(0, 200));
            return rebuild(rebuilderOf(arguments.at(0).text), arguments.at(2));
        }
        if (how == "qtensor")
            return quantised(arguments);
        if (how == "sparse_tensor" || how == "sparse_csr_tensor")
            return sparse(shortName(arguments.at(0).argument(0)), arguments.at(1));
        if (how == "device_tensor_from_cpu_tensor")
            return describe(arguments.at(0));
        if (how == "meta_tensor_no_storage")
            return valueless(arguments.at(0), arguments.at(1),
                             "it is on the meta device, so it has no values");
        if (how == "wrapper_subclass")
            return valueless(arguments.at(1), arguments.at(2),
                             "it is a wrapper, and was saved without the tensors that it wraps");
        if (how.empty())
            fail(ErrorKind::Damaged, "its description is damaged: it holds no tensor");
        fail(ErrorKind::Unsupported, "a tensor that torch rebuilds as {} is not supported",
             inQuotes(how.substr(0, 100)));
    }

    void setShape(Shape shape) {
        validateShape(shape, 1);
        m_array.shape = std::move(shape);
    }

    void valueless(const Value& dtype, const Value& shape, const char* reason) {
        m_typeName = shortName(dtype);
        setShape(shape.asShape("shape"));
        throw Error(ErrorKind::Unsupported, reason);
    }

    /// `offset` and `strides` count items of `type`.
    void view(const StorageReference& storage, const TorchType& type, int64_t offset, Shape strides) {
        m_typeName = type.name;
        if (!type.dtype)
            fail(ErrorKind::Unsupported, "the dtype torch.{} is not supported", type.name);
        if (strides.size() != m_array.shape.size())
            fail(ErrorKind::Damaged, "its description is damaged: the strides {} do not suit the shape {}",
                 formatShape(strides), formatShape(m_array.shape));
        validateShape(m_array.shape, type.bytes);
        m_array.dtype = *type.dtype;
        m_array.storage = m_storages.storage;
        m_array.header.append({{"dtype", "torch." + m_typeName},
                               {"device", storage.device},
                               {"storage", std::string(storage.key)},
                               {"storage offset", offset},
                               {"strides", formatShape(strides)}});
        // A stride that is never taken may be anything.
        const bool isEmpty = elementCount(m_array.shape) == 0;
        for (size_t axis = 0; axis < strides.size(); ++axis)
            strides[axis] =
                isEmpty || m_array.shape[axis] == 1 ? 0 : checkedMultiply(strides[axis], type.bytes);
        const int64_t begin =
            isEmpty ? 0 : checkedAdd(storage.viewOffset, checkedMultiply(offset, type.bytes));
        auto& layout = m_array.layout.emplace<Strided>(
            Strided{storage.own ? storage.own : m_storages.find(storage), begin, std::move(strides),
                    type.bytes, m_storages.encoding});
        const int64_t span = spanOf(m_array);
        if (span > layout.source->sizeBound() - begin)
            fail(ErrorKind::Damaged, "it needs {} bytes at offset {} of storage {}, which has only {}", span,
                 begin, inQuotes(storage.key), layout.source->sizeBound());
        if (const ByteSourcePtr whole = layout.source; whole->sizeBound() > largestStorageAlwaysVerified &&
                                                       *m_array.byteSize() < whole->sizeBound() / 2 &&
                                                       !whole->hints().sequential)
            layout.source = forSmallView(whole);
    }

    /// Every kind of strided tensor begins with a storage, an offset, a shape and strides.
    const TorchType& strided(const Value& arguments, const Value* dtype = nullptr) {
        setShape(arguments.at(2).asShape("shape"));
        const Value& stored = arguments.at(0);
        const StorageReference storage = stored.called() == "torch.storage._load_from_bytes"
                                             ? m_storages.inPickle(stored.argument(0))
                                             : storageReference(stored);
        const TorchType* type = dtype ? torchType(*dtype) : storage.type;
        if (!type) {
            m_typeName = shortName(*dtype);
            fail(ErrorKind::Unsupported, "the dtype torch.{} is not supported", printable(m_typeName));
        }
        view(storage, *type, arguments.at(1).asCount("storage offset"), arguments.at(3).asShape("strides"));
        return *type;
    }

    void unpack(const TorchType& type) {
        if (type.name.ends_with("complex32"))
            widenComplex(m_array);
        if (m_array.dtype == DType::Float4E2M1FN)
            unpackFloat4(m_array);
    }

    void dense(const Value& arguments, bool statesDtype) {
        unpack(strided(arguments, statesDtype ? &arguments.at(6) : nullptr));
        const Value& flags = arguments.at(statesDtype ? 7 : 6);
        const bool negates = flags.member("neg").number != 0;
        const bool conjugates = flags.member("conj").number != 0;
        if (negates || conjugates)
            negateOrConjugate(m_array, negates, conjugates);
    }

    Array part(const Value& value, std::string name) const {
        Array array = TensorReader(m_storages, m_depth).read(value);
        if (const Error* problem = array.problem())
            throw problem->within("its " + name);
        if (array.sparse())
            fail(ErrorKind::Damaged, "its {} are themselves sparse", name);
        array.name = std::move(name);
        return array;
    }

    static ArrayPtr constant(double value) {
        Block block = Block::allocate(DType::Float64, {1});
        block.writable<double>()[0] = value;
        return arrayOf({}, block);
    }

    void quantised(const Value& arguments) {
        m_isQuantised = true;
        m_array.storage.codec = strided(arguments).name;
        m_array.storage.storedType = m_array.storage.codec;
        m_array.storage.storedBytes = m_array.byteSize();
        const Value& parameters = arguments.at(4);
        const std::string scheme = shortName(parameters.at(0));
        m_array.header.emplace_back("quantisation", scheme);
        if (scheme == "per_tensor_affine") {
            const double scale = parameters.at(1).asReal("scale");
            const double zeroPoint = parameters.at(2).asReal("zero point");
            m_array.header.append({{"scale", scale}, {"zero point", fmt::format("{}", zeroPoint)}});
            return dequantise(m_array, constant(static_cast<float>(scale)), constant(zeroPoint),
                              std::nullopt);
        }
        if (!scheme.starts_with("per_channel_affine") || !isTensor(parameters.at(1)))
            fail(ErrorKind::Unsupported, "this form of {} quantisation is not supported", inQuotes(scheme));
        const int64_t axis = parameters.at(3).asCount("channel axis");
        if (axis >= std::ssize(m_array.shape))
            fail(ErrorKind::Damaged, "its description is damaged: it has no axis {} for its channels", axis);
        dequantise(m_array, std::make_shared<Array>(part(parameters.at(1), "scales")),
                   std::make_shared<Array>(part(parameters.at(2), "zero points")), axis);
    }

    void sparse(const std::string& layout, const Value& parts) {
        const bool isCoordinates = layout == "sparse_coo";
        setShape(parts.at(isCoordinates ? 2 : 3).asShape("shape"));
        Array values = part(parts.at(isCoordinates ? 1 : 2), "values");
        validateShape(m_array.shape, dtypeSize(values.dtype));
        m_typeName = dtypeName(m_array.dtype = values.dtype);
        m_array.header.emplace_back("layout", "torch." + layout);
        if (isCoordinates)
            m_array.layout = coordinateLayout(m_array, part(parts.at(0), "indices"), std::move(values));
        else if (layout == "sparse_csr" || layout == "sparse_csc")
            m_array.layout = compressedLayout(m_array, layout == "sparse_csr" ? 0 : 1,
                                              part(parts.at(0), "compressed indices"),
                                              part(parts.at(1), "indices"), std::move(values));
        else
            fail(ErrorKind::Unsupported, "the layout torch.{} is not supported", printable(layout));
    }

    const Storages& m_storages;
    int m_depth;
    Array m_array;
    std::string m_typeName = "unknown";
    bool m_isQuantised = false;
};

} // namespace

bool isTensor(const Value& value) {
    return value.is(Kind::Persistent) || !rebuilderOf(value.called()).empty();
}

Array tensorArray(const Value& value, const Storages& storages) {
    return TensorReader(storages, 0).read(value);
}

Array viewArray(const StorageReference& storage, Shape shape, Shape strides, int64_t offset,
                const Storages& storages) {
    return TensorReader(storages, 0).read(storage, std::move(shape), std::move(strides), offset);
}

const Value& tensorState(const Value& value) {
    const std::string_view how = rebuilderOf(value.called());
    return how == "parameter_with_state" || how.starts_with("from_type") ? value.argument(3)
                                                                         : value.at(Value::State);
}

bool isWrapper(const Value& value) {
    const std::string_view how = rebuilderOf(value.argument(0).text);
    return rebuilderOf(value.called()).starts_with("from_type") &&
           (how == "wrapper_subclass" || how == "njt");
}

} // namespace tg::pytorch
