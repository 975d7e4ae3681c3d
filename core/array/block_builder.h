#pragma once

#include "core/array/block.h"

namespace tg {

/// Collects values whose number is not known beforehand.
class BlockBuilder {
public:
    explicit BlockBuilder(DType dtype) : m_dtype(dtype) {}

    /// `T` is the type that stores the dtype.
    template <typename T> void addNumber(T value) {
        const auto* bytes = reinterpret_cast<const uint8_t*>(&value);
        m_data.insert(m_data.end(), bytes, bytes + sizeof(T));
    }
    /// Numbers in the host's byte order.
    void addPacked(std::string_view numbers) { m_data.insert(m_data.end(), numbers.begin(), numbers.end()); }
    void addString(std::string_view text);
    /// One value of a block of the same dtype.
    void add(const Block& from, int64_t position);

    /// A block of one axis. The builder is spent.
    Block finish();

private:
    DType m_dtype;
    std::vector<uint8_t> m_data;
    std::vector<int64_t> m_offsets{0};
};

} // namespace tg
