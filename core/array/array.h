#pragma once

#include "core/array/attributes.h"
#include "core/array/axis_cuts.h"
#include "core/array/block.h"
#include "core/array/cache_owner.h"
#include "core/base/error.h"

#include <functional>
#include <map>
#include <optional>

namespace tg {

class ByteSource;
class Job;
class Location;
struct PythonLoader;
struct Array;
using ArrayPtr = std::shared_ptr<const Array>;

/// How one stored item becomes a value.
enum class Encoding {
    LittleEndian,
    BigEndian,
    Utf32LittleEndian, ///< A string of fixed width, padded with zeros; so are the next two.
    Utf32BigEndian,
    PaddedBytes,
};

/// Turns stored numbers into those that they stand for, one for one, as they are read. See `converted`.
struct Conversion {
    DType stored = DType::UInt8;
    /// Gives a block of the same shape, in the array's dtype. Several workers may call it at once.
    std::function<Block(const Block&)> apply;
};

/// Items at fixed distances in a ByteSource. The format has checked that all lie inside it.
struct Strided {
    std::shared_ptr<const ByteSource> source;
    int64_t offset = 0;
    Shape strides; ///< In bytes; may be zero or negative.
    int64_t itemSize = 1;
    Encoding encoding = Encoding::LittleEndian;
    std::shared_ptr<const Conversion> conversion;
};

/// A chunk that is decoded whole, once, and cached.
struct EncodedChunk {
    /// The memory that decoding takes, for the budget.
    int64_t bytes = 0;
    /// Gives at least the chunk's shape: padding at the far edges is ignored.
    std::function<Block(Job&)> decode;
};

/// A chunk that is not stored. Every value in it is the one that `fill` holds.
struct AbsentChunk {
    Block fill;
};

/// An ArrayPtr is a chunk that can itself be read in part, such as a shard or a partition.
using Chunk = std::variant<EncodedChunk, AbsentChunk, ArrayPtr>;

struct Chunked {
    std::vector<AxisCuts> grid;
    /// Describes the chunk at a position of the grid. Several workers may call it at once.
    std::function<Chunk(const Index&, Job&)> chunkAt;
    /// Its chunks wait on a network, so they are kept off the decoding pool.
    bool remote = false;
    /// If set, it hears of a box before that is streamed, and may fetch its chunks side by side.
    std::function<void(const Box&, Job&)> prefetch;
    CacheOwner cacheOwner;
    /// If set, the chunks hold its stored dtype.
    std::shared_ptr<const Conversion> conversion;
};

/// Some of the stored values of a sparse array, in the order of the file.
struct SparseEntries {
    Block indices; ///< int64, of shape (count, rank). The format has checked that all lie inside the array.
    Block values;  ///< Of shape (count,).
};

/// Values at listed indices; all others are zero, or the empty string. Numbers that share an index
/// add up, as in SciPy and PyTorch.
struct Sparse {
    int64_t storedCount = 0;
    /// Visits, in turn, parts that hold every entry inside the box, and maybe others. Entries that
    /// share an index come in the same part.
    std::function<void(const Box&, Job&, const std::function<void(const SparseEntries&)>&)> forEachPart;
};

/// The files behind items that are encoded pictures. See core/engine/pictures.h.
struct PictureFiles {
    /// The bytes of the files at these indices, in this order, or why one cannot be had. Several workers may
    /// call it at once.
    std::function<std::vector<Result<Bytes>>(std::span<const int64_t>, Job&)> read;
    /// If set, strings of shape (N,): each file's path or name.
    ArrayPtr paths;
    /// Its values are the classes of another picture's pixels.
    bool areMasks = false;
};

/// An array of shape (N,) whose items are arrays, each with a shape of its own. They have the array's dtype,
/// except that a picture has its own. A value inside a list may be missing.
struct Items {
    /// The items at these positions. Several workers may call it at once.
    std::function<std::vector<Block>(const Range&, Job&)> read;
    /// Null unless the items are pictures.
    std::shared_ptr<const PictureFiles> pictures;
};

/// Named columns over the same rows. The array that has this layout has the axes of the rows, and then one
/// that runs over the columns. It holds no values of its own, so it is read by column: see Cells.
struct Table {
    struct Column {
        std::string name;
        /// Its shape begins with that of the rows. Any further axes make each of its cells a list.
        ArrayPtr values;
    };
    std::vector<Column> columns;
};

/// An array that is listed, but whose values cannot be had.
struct Unreadable {
    Error reason;
    /// Shown in place of the dtype if we have none for it, as with "object".
    std::string typeName;
};

/// What the positions along one axis mean. Each part may be empty.
struct Axis {
    /// Which way coordinates rise when the axis runs up and down a picture.
    enum class Rising { AsStored, Upward, Downward };

    std::string name;
    std::string unit;
    /// One value for each position.
    ArrayPtr coordinates;
    /// The coordinates are the numbers of records in a file, as int64.
    bool isOfRecords = false;
    Rising rising = Rising::AsStored;
};

/// The names of classes, by their integer codes.
using Categories = std::map<int64_t, std::string>;

struct Storage {
    std::string codec; ///< Empty if uncompressed.
    std::string chunks;
    std::optional<int64_t> storedBytes;
    /// Set if the values are stored as another type than the array's dtype, such as "Q4_0".
    std::string storedType;
};

/// Adds the lines of Python that load an array with its format's usual library, or gives false if that
/// library cannot.
using PythonRecipe = std::function<bool(PythonLoader&)>;

/// Where an array lies, in the terms of its format's own library.
struct Origin {
    /// The reader sets it only if the library gives the same values as we do.
    PythonRecipe recipe;
    /// The keys that lead through folders and zips to its file. Empty if that is the source itself.
    std::vector<std::string> files;
    /// What leads to it inside that file, in the form that the recipe takes.
    std::string key;
    /// Set if it is listed beside a source's own arrays, but is the only array of the source that lies here.
    std::shared_ptr<const Location> source;
    /// The file's own attributes, if an export to the same format should bring them along.
    std::shared_ptr<const Attributes> exportedAttributes;
    /// The name of the source's file, if that name paired its only array with another file's.
    std::string pairedFile;
    /// It is a member of a dataset, and the last of `files` holds nothing else.
    bool isAloneInFile = false;
};

/// A description of values and where they lie. It is immutable, so any thread may use it.
struct Array {
    std::string name;
    DType dtype = DType::UInt8;
    Shape shape;
    std::variant<Strided, Chunked, Sparse, Items, Table, Unreadable> layout;
    Storage storage;
    Attributes header;     ///< What the format records about the array.
    Attributes attributes; ///< What the file's author attached to it.
    /// If set, reading has a cost that the window states, in this sentence, before it reads.
    std::string readWarning;
    /// If set, this sentence says which values the array lacks because its file is damaged.
    std::string omission;
    /// If set, the array is a stack, and this gives why it has no values at a position of its first axis, or
    /// nothing if it has. `validity` is false there.
    std::function<std::optional<std::string>(int64_t)> gapAt;
    /// If set, it gives facts about the storage that take a search, such as how many chunks are absent.
    std::function<Attributes(Job&)> survey;
    Origin origin;
    /// None, or one for each of the shape's.
    std::vector<Axis> axes;
    /// If set, the values are the codes of classes.
    std::shared_ptr<const Categories> categories;
    /// If set, bools of the same shape that are false where a value or an item is missing. What the layout
    /// holds there means nothing, so the array is read only through core/engine/missing_values.h.
    ArrayPtr validity;
    /// Of the values, as the file spells it.
    std::string unit;
    /// Attributes that a library wrote for its own use, or that have been applied to the values.
    Attributes bookkeeping;
    /// Each is a sentence on a meaning that the file states, but that could not be applied.
    std::vector<std::string> notes;
    /// If set, the values have been decoded from these. See core/source/interpretation.h.
    ArrayPtr raw;
    /// It is uint8, and its last axis runs over the bytes of items whose type the file does not say.
    bool isUntyped = false;
    /// It only describes other arrays, as coordinates and their bounds do.
    bool isAuxiliary = false;
    /// It shows values of other arrays in another form, as the table of a file's columns does. Answers about
    /// a whole source pass over it.
    bool isDerived = false;
    /// Its strings are bytes, not text.
    bool isBinary = false;
    /// If set, the times are instants in UTC, and are shown in this zone: "Europe/Paris" or "+01:00".
    std::string timeZone;
    /// If set, strings of the same shape that spell each value exactly, as a decimal's float does not.
    ArrayPtr exactText;

    std::string typeName() const;
    /// The size of the values when decoded; unknown for strings of varying length.
    std::optional<int64_t> byteSize() const;
    /// Null unless the array is Unreadable.
    const Error* problem() const;
    /// Null unless the array is Sparse.
    const Sparse* sparse() const { return std::get_if<Sparse>(&layout); }
    const Items* items() const { return std::get_if<Items>(&layout); }
    const PictureFiles* pictures() const { return items() ? items()->pictures.get() : nullptr; }
    const Table* table() const { return std::get_if<Table>(&layout); }
    /// Whether there is one value of its dtype at every index, which is what most operations need.
    bool isRegular() const { return !items() && !table() && !validity; }
    /// "array 'name'", to begin a message.
    std::string place() const;
};

/// An array whose values are already in memory.
ArrayPtr arrayOf(std::string name, const Block& values);

/// The table of `columns`, whose shapes begin with `like.shape` and whose names with `like.name` and a slash.
/// All else is as in `like`.
Array tableOf(Array like, const std::vector<ArrayPtr>& columns);

} // namespace tg
