#pragma once

#include "core/array/dtype.h"
#include "core/formats/arrow/wire/packing.h"

// What the program and the helper that runs Apache Arrow say to each other.
namespace tg::columnar {

/// A request begins with one of these, and goes on as its comment says.
enum class Task {
    Describe,   ///< Request. The answer is a Description.
    Read,       ///< Request. The answer is a Run.
    Dictionary, ///< Request. The answer is a Run of strings, which is empty if a row may hold another.
    Compare,    ///< Request. The answer is a Verdict on whether all lists in a group have its `lengths`.
    Create,     ///< Description, of the file that is to be written.
    Append,     ///< A Run for each Column.
    Finish,
};

/// A reply begins with one of these. The last two come before the others.
enum class Reply {
    Answer,
    Failure,     ///< An ErrorKind, and the message.
    WantedBytes, ///< An offset and a length. The program sends those bytes of the file, bare.
    Output,      ///< The next bytes of the file that is being written.
};

enum class Container { Parquet, IpcFile, IpcStream };

struct Request {
    uint64_t file = 0; ///< Never given to two.
    Container container = Container::Parquet;
    int64_t fileSize = 0;
    /// What the helper may keep of open columns for the next request.
    int64_t bytesKept = 0;
    int64_t column = 0;
    int64_t group = 0;
    int64_t first = 0; ///< Inside the group.
    int64_t rows = 0;
    /// If not 0, each row is known to hold so many values.
    int64_t valuesInRow = 0;
    /// Only the lengths of the lists, and what is missing.
    bool skipsValues = false;
    std::vector<int64_t> lengths;

    auto members() {
        return std::tie(file, container, fileSize, bytesKept, column, group, first, rows, valuesInRow,
                        skipsValues, lengths);
    }
};

enum class Verdict { Yes, No, NeedsReading };

enum class Meaning {
    Plain,
    Binary,
    Decimal,   ///< Strings that spell it.
    TimeOfDay, ///< The time since midnight.
    Uuid,      ///< Strings that spell it.
    /// For writing. The column after the files is that of their paths.
    PictureFiles,
    PicturePaths,
};

enum class Presence { Whole, Unknown, Gappy };

/// The part of a column that lies in one group of rows.
struct Part {
    int64_t bytes = 0; ///< Once decoded, roughly.
    /// Values, and in Parquet also empty and null lists.
    int64_t entries = 0;

    auto members() { return std::tie(bytes, entries); }
};

inline constexpr int64_t anyLength = -1;

/// A leaf of the schema: values of one type, inside any structs and lists.
struct Column {
    /// The names of the top field, and of the fields of structs on the way.
    std::vector<std::string> path;
    /// Of each list on the way, or `anyLength`.
    std::vector<int64_t> lengths;
    DType dtype = DType::UInt8;
    Meaning meaning = Meaning::Plain;
    std::string typeName; ///< As Arrow prints it.
    std::string timeZone;
    int64_t precision = 0;
    int64_t scale = 0;
    /// The innermost extension type on the way.
    std::string extension;
    std::string extensionMetadata;
    bool isDictionary = false;
    bool isOrdered = false;
    /// For writing: what the integers of a dictionary stand for.
    std::vector<std::string> dictionary;
    /// Whether a row may be null, and whether anything at any depth may be.
    Presence rows = Presence::Whole;
    Presence values = Presence::Whole;
    /// If set, why it cannot be read.
    std::string problem;
    std::string codec;
    int64_t storedBytes = 0;
    /// What must be read of the file to learn the lengths of all its lists.
    int64_t surveyBytes = 0;
    bool seeksCheaply = false;
    std::vector<Part> parts;

    auto members() {
        return std::tie(path, lengths, dtype, meaning, typeName, timeZone, precision, scale, extension,
                        extensionMetadata, isDictionary, isOrdered, dictionary, rows, values, problem, codec,
                        storedBytes, surveyBytes, seeksCheaply, parts);
    }
};

struct KeyValue {
    std::string key;
    std::string value;

    auto members() { return std::tie(key, value); }
};

struct Description {
    /// Of each row group or record batch.
    std::vector<int64_t> groupRows;
    std::vector<Column> columns;
    std::vector<KeyValue> metadata;
    std::string writer;
    /// If set, the file ends in the middle of a batch, which is not among the groups.
    bool isCutShort = false;
    /// What follows the mark that ends a stream.
    int64_t surplusBytes = 0;

    auto members() { return std::tie(groupRows, columns, metadata, writer, isCutShort, surplusBytes); }
};

/// Consecutive rows of a column. The first level has a slot for each row, the next one for each item of the
/// rows' lists, and the last one for each value. A null list is empty.
template <template <typename> typename List> struct BasicRun {
    struct Level {
        int64_t count = 0;
        /// Where each list begins in the next level, or each string in `values`, and where the last ends.
        List<int64_t> offsets;
        /// 0 for a slot that is null, or lies in a null struct. Empty if none is.
        List<uint8_t> validity;

        bool isMissing(int64_t slot) const { return !validity.empty() && validity[slot] == 0; }
        auto members() { return std::tie(count, offsets, validity); }
    };

    std::vector<Level> levels;
    List<char> values;

    std::string_view stringAt(int64_t slot) const {
        const auto& offsets = levels.back().offsets;
        return {values.data() + offsets[slot], values.data() + offsets[slot + 1]};
    }
    auto members() { return std::tie(levels, values); }
};

template <typename T> using Owned = std::vector<T>;
template <typename T> using Viewed = std::span<const T>;
using Run = BasicRun<Owned>;
using RunView = BasicRun<Viewed>;

} // namespace tg::columnar
