#include "core/formats/pickle/pickle.h"
#include "core/formats/pickle/values/numpy_types.h"

namespace tg::pickle {

/// joblib pickles a description of each array, and writes the values after it, outside the pickle's grammar.
/// The description becomes what NumPy itself would have pickled.
void Pickle::readJoblibArray(Value& wrapper) {
    m_isJoblib = true;
    const Value& description = wrapper.at(Value::State);
    const Value& dtype = description.member("dtype");
    if (hasObjects(dtype)) {
        if (std::exchange(m_isNested, true))
            failDamaged("joblib's arrays lie inside each other");
        Machine outer = std::exchange(m_machine, {});
        Value* array = run();
        if (!array->is(Value::Kind::Object))
            failDamaged("an array of objects is missing");
        // It stays an object, as other values may take it for one, but of no class.
        wrapper.items =
            std::exchange(array->items, {make({}), make({Value::Kind::Tuple}), nullptr, nullptr, nullptr});
        m_machine = std::move(outer);
        m_isNested = false;
        return;
    }
    const Shape shape = description.member("shape").asShape("shape");
    const int64_t itemSize = itemSizeOf(dtype);
    validateShape(shape, itemSize);
    if (description.member("numpy_array_alignment_bytes").is(Value::Kind::Integer))
        m_stream.take(m_stream.number<uint8_t>());
    const auto own = [&](const Value& value) {
        spend(std::ssize(value.items));
        return make(value);
    };
    const bool isFortran = description.member("order").text == "F";
    Value* state = make({.kind = Value::Kind::Tuple,
                         .items = {make({Value::Kind::Integer, 1}), own(description.member("shape")),
                                   own(dtype), make({Value::Kind::Bool, isFortran ? 1 : 0}),
                                   make(payload(Value::Kind::Bytes, elementCount(shape) * itemSize))}});
    wrapper.items = {global("numpy.core.multiarray", "_reconstruct"), make({Value::Kind::Tuple}), state,
                     nullptr, nullptr};
}

} // namespace tg::pickle
