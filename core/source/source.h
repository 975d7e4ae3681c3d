#pragma once

#include "core/array/array.h"

#include <map>

namespace tg {

/// Of the arrays in a group, at any depth.
struct Totals {
    int64_t arrays = 0;
    int64_t values = 0;
    int64_t bytes = 0;
    /// Set where the sum leaves something out: an unknown shape, or strings of varying length.
    bool lacksValues = false;
    bool lacksBytes = false;

    /// Sums stop at the largest int64.
    void add(const Array& array);
    bool operator==(const Totals&) const = default;
};

/// An array or a group in a source's tree.
struct Entry {
    std::string name;  ///< In full, from the root.
    std::string label; ///< Its last part, for the tree.
    /// Null for a group, unless that is a table, whose columns are its children.
    ArrayPtr array;
    /// For a group, if they are known without reading.
    std::optional<Totals> totals;

    bool isGroup() const { return !array || (array->table() && !array->isDerived); }
};

struct Page {
    std::vector<Entry> entries;
    int64_t total = 0; ///< How many children the group has.
};

/// How many files there are of each kind, such as ".md".
using FileKinds = std::map<std::string, int64_t>;

/// How the user wants stored values read, where that is not as the file says.
struct Interpretation {
    /// Without scale, offset, fill or units of time.
    bool isRaw = false;
    /// For untyped bytes whose items have its size.
    std::optional<DType> dtype;
    /// A folder of like files is one source, with a new first axis that runs over them.
    bool isStacked = false;
    bool operator==(const Interpretation&) const = default;
};

/// What sets a source apart from one whose header lists all its arrays.
struct SourceTraits {
    /// The tree may change at any time, as a store's does.
    bool isLive = false;
    /// Its data is a run of rows, each with a group of its own (see RecordName). There may be millions, so
    /// nobody walks the tree whole.
    bool hasRowGroups = false;
    /// `index` decodes every value, so that afterwards `problems` tells of all that is damaged.
    bool indexReadsValues = false;
    /// It knows its arrays by number, so that a file of names helps.
    bool takesNames = false;
    /// It lists its files in `index`. Until that ends, its arrays hold only what has been found so far.
    bool isListedLazily = false;
    /// That which it has been given by `interpretedSource`.
    Interpretation interpretation;
};

/// How far `Source::index` has come.
struct RowCount {
    int64_t rows = 0;
    int64_t arrays = 0; ///< Of those rows, together.
    bool isFinal = true;
};

/// What `Source::index` has learnt of one column. Its rows need not agree in dtype or shape.
struct ColumnSummary {
    std::string name;
    std::string id;   ///< Empty if the file itself names its columns.
    std::string kind; ///< In the format's own words.
    std::string dtype;
    std::string shape; ///< "(3, 4)", with "1..5" for an axis whose length varies.
    int64_t rows = 0;  ///< That have it.
    int64_t notFinite = 0;
    /// The finite extremes, exactly as they print. Both are empty if there are none.
    std::string min;
    std::string max;
    /// Where to look at it: across the rows if that can be, else in the first that has it.
    std::string array;
};

class Source;

/// One of the files, or folders, of a stack.
struct Step {
    std::string name; ///< Its key in the stack's folder.
    /// Its coordinate on the new axis: the number in its name if all have one, or else its position.
    int64_t number = 0;
    /// Its arrays have the names of the stack's. It is the same pointer after a reload, unless the file has
    /// changed. Null if it does not open, as while it is half written.
    std::shared_ptr<const Source> source;
    std::optional<Error> problem;
};

/// An opened file, folder or store: a tree that describes arrays and never reads their values.
/// Several threads may use it at once. Members that take a Job may read or wait; the others do not.
class Source {
public:
    virtual ~Source() = default;

    /// As `ls --json` gives it.
    virtual std::string format() const = 0;
    virtual SourceTraits traits() const { return {}; }
    /// What the source says about itself as a whole.
    virtual Attributes attributes() const { return {}; }

    /// What the file's author attached to a group.
    virtual Attributes attributesOf(const std::string& /*group*/, Job&) const { return {}; }
    /// Up to `limit` children of `group`, from the `first` on. The root is "".
    virtual Page children(const std::string& group, int64_t first, int64_t limit, Job& job) const = 0;
    /// Null if no array has that name.
    virtual ArrayPtr find(const std::string& name, Job& job) const = 0;
    /// Visits the arrays that hold each of the source's values once, until `visit` returns false.
    virtual void forEachArray(Job& job, const std::function<bool(const ArrayPtr&)>& visit) const = 0;
    /// Those that `forEachArray` passes over, as they are derived from its arrays. The most useful is first.
    virtual std::vector<ArrayPtr> derivedArrays(Job&) const { return {}; }
    /// Of a group or, for "", the source. It may have to visit every array.
    virtual Totals totalsOf(const std::string& group, Job& job) const;

    /// Up to `limit` arrays whose names contain `text`, in any case.
    virtual Page search(const std::string& text, int64_t limit, Job& job) const;
    /// The array to show first: the earliest that makes a picture, if there is one. May be null.
    virtual ArrayPtr firstUseful(Job& job) const;
    /// Data that no array stands for, damaged or unread, each with the reason. While there is any, no
    /// answer covers the whole source.
    virtual std::vector<Error> problems(Job&) const { return {}; }
    /// Faults that cost no data, such as a file of names that does not parse.
    virtual std::vector<Error> warnings(Job&) const { return {}; }
    /// The files in it that hold no tensor data, such as notes and logs.
    virtual FileKinds passedOver() const { return {}; }

    /// For a source that must be scanned: reads on until the tree is whole, which meanwhile grows.
    virtual void index(Job&) const {}
    /// Differs from the last answer if the tree has changed. The window asks while it indexes, and
    /// always of a live source. `find` gives the same pointer for as long as an array is unchanged.
    virtual int64_t revision(Job&) const { return 0; }

    /// These three are for a source with row groups. The first two read nothing.
    virtual RowCount rowCount() const { return {}; }
    virtual std::vector<ColumnSummary> columnSummaries() const { return {}; }
    /// The arrays of up to `count` rows. It indexes only as far as those.
    virtual std::vector<ArrayPtr> arraysOfRows(int64_t /*first*/, int64_t /*count*/, Job&) const {
        return {};
    }

    /// In the order of the first axis of its arrays. Null unless it is a stack.
    virtual std::shared_ptr<const std::vector<Step>> steps() const { return nullptr; }

    /// Renames the arrays for which the file has a name, which is a new revision.
    virtual void addNames(const std::string& path, Job& job) const;

    /// As `find`, but "NAME[7]" also gives that item of a list of items.
    ArrayPtr resolve(const std::string& name, Job& job) const;
    /// The same, but it throws Usage if there is no such array.
    ArrayPtr require(const std::string& name, Job& job) const;
    /// The source's one array, or else the matrix or the table of all its columns. Throws Usage.
    ArrayPtr onlyArray(Job& job) const;
    std::vector<ArrayPtr> allArrays(Job& job) const;
};

using SourcePtr = std::shared_ptr<const Source>;

/// The earliest that makes a picture, or else comes nearest to it. Null if there are none.
ArrayPtr mostUseful(const std::vector<ArrayPtr>& arrays);

} // namespace tg
