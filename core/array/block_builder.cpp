#include "core/array/block_builder.h"

namespace tg {
namespace {

template <typename T> Bytes bytesOf(std::vector<T> items) {
    items.shrink_to_fit(); // The cache counts only what is used.
    const auto owner = std::make_shared<std::vector<T>>(std::move(items));
    return {owner, reinterpret_cast<const uint8_t*>(owner->data()),
            static_cast<int64_t>(owner->size() * sizeof(T))};
}

} // namespace

void BlockBuilder::addString(std::string_view text) {
    addPacked(text);
    m_offsets.push_back(std::ssize(m_data));
}

void BlockBuilder::add(const Block& from, int64_t position) {
    if (m_dtype == DType::String)
        return addString(from.stringAt(position));
    const int64_t size = dtypeSize(m_dtype);
    addPacked(from.data.text().substr(position * size, size));
}

Block BlockBuilder::finish() {
    if (m_dtype != DType::String)
        return {m_dtype, {std::ssize(m_data) / dtypeSize(m_dtype)}, bytesOf(std::move(m_data)), {}};
    return {m_dtype, {std::ssize(m_offsets) - 1}, bytesOf(std::move(m_data)), bytesOf(std::move(m_offsets))};
}

} // namespace tg
