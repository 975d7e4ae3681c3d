#pragma once

#include <cstdint>
#include <string>
#include <vector>

// Thrift's bytes, put together by hand for files that no library would write.
namespace tg::test::thrift {

std::string i32(int32_t value);
std::string i64(int64_t value);
std::string real(double value);
std::string field(char type, int id);
std::string int64List(const std::vector<int64_t>& values);
/// A field that maps ids to values of `type`, which are encoded already.
std::string featureMap(int id, char type, const std::vector<std::pair<int64_t, std::string>>& entries);
/// A GeneralTensor of int64.
std::string tensor(const std::vector<int64_t>& values, const std::vector<int64_t>& shape);
/// A SparseTensor of int64. `indices` goes axis after axis.
std::string sparseTensor(const std::vector<int64_t>& shape, const std::vector<int64_t>& indices,
                         const std::vector<int64_t>& values);

inline const std::string stop(1, '\0');

/// A DataRecord of 42 bytes. Discrete feature 1 holds `number`, and so does 2, or 3 if it is odd.
std::string numbered(int64_t number);
std::string block(const std::vector<std::string>& records);
/// Numbered records, in blocks of `inBlock`.
std::string numberedBlocks(int64_t records, int64_t inBlock);

} // namespace tg::test::thrift
