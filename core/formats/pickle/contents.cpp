#include "core/formats/pickle/contents.h"

#include "core/formats/collection/other_files.h"
#include "core/formats/pickle/key_path.h"
#include "core/formats/pickle/optimiser_names.h"
#include "core/formats/pickle/settings.h"
#include "core/formats/pickle/values/pandas_values.h"
#include "core/formats/pickle/values/sparse_matrices.h"
#include "core/formats/pytorch/embedded.h"
#include "core/formats/pytorch/legacy.h"
#include "core/formats/pytorch/tensors/tensors.h"
#include "core/formats/support/lone_array.h"
#include "core/formats/support/table_listing.h"
#include "core/source/text_budget.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg::pickle {
namespace {

using namespace pytorch;
using Kind = Value::Kind;

constexpr int64_t mostArrays = 1'000'000;
constexpr size_t mostAttributes = 100'000;
/// The source's own list repeats those of its groups, so it is kept short.
constexpr size_t mostSourceAttributes = 1'000;
/// Containers that hold each other twice over have more paths than could ever be walked.
constexpr int64_t mostRepeatedValues = 200'000;

/// A longer list is data, wherever it lies.
constexpr size_t longestShortList = 16;

struct TooManyRepeats {};

enum class Shared { UnderEachName, Once };

/// Marks an array's value, and those that it is made from, such as a tensor's storage.
void markListed(const Value& array) {
    std::vector<const Value*> waiting{&array};
    while (!waiting.empty()) {
        const Value& value = *waiting.back();
        waiting.pop_back();
        const bool isPart = value.is(Kind::Object) || value.is(Kind::Tuple) || value.is(Kind::Persistent);
        if (!isPart || std::exchange(value.isListed, true))
            continue;
        if (value.is(Kind::Object))
            waiting.push_back(&value.at(Value::Arguments));
        else if (value.is(Kind::Tuple))
            waiting.insert(waiting.end(), value.items.begin(), value.items.end());
    }
}

/// The same for all that a value holds, at any depth.
void markAllListed(const Value& whole) {
    for (std::vector<const Value*> waiting{&whole}; !waiting.empty();) {
        const Value* value = waiting.back();
        waiting.pop_back();
        if (value && !value->items.empty() && !std::exchange(value->isListed, true))
            waiting.insert(waiting.end(), value->items.begin(), value->items.end());
    }
}

Array unreadable(const Error& reason) {
    return {.layout = Unreadable{reason, "unknown"}};
}

/// An optimiser's group lists its parameters by number, which makes a long list that is no data.
bool listsParameters(const Value& dict, const Value& key, const Value& value) {
    return key.text == "params" && value.is(Kind::List) && !dict.member("lr").is(Kind::None) &&
           std::ranges::all_of(value.items, [](const Value* item) { return item->is(Kind::Integer); });
}

class Walk {
public:
    Walk(const Pickle& pickle, Storages storages, Host host, Shared shared, Job& job)
        : m_pickle(pickle), m_storages(std::move(storages)), m_host(host), m_shared(shared), m_job(job),
          m_numpy(pickle.text(), job), m_numbers(m_numpy, job), m_objects(m_numpy, m_numbers, job),
          m_pandas(m_numpy, m_objects),
          m_settings(m_numpy, m_numbers, host == Host::Checkpoint ? SIZE_MAX : longestShortList, job) {
        m_storages.inPickle = [this](const Value& bytes) { return storageIn(bytes); };
    }

    Listing list() && {
        visit(m_pickle.root(), {});
        for (size_t i = 1; i < m_pickle.roots().size(); ++i) {
            const std::string name = fmt::format("#{}", i + 1);
            visit(*m_pickle.roots()[i], {name, name + "/", std::nullopt});
        }
        visitUnnamed(m_pickle);
        nameParameters(m_optimisers, m_listing.arrays, m_job);
        const auto depthOf = [](const Attribute& attribute) {
            return std::ranges::count(attribute.name, '/');
        };
        std::ranges::stable_sort(m_attributes, {}, depthOf);
        if (m_isOneValue && m_attributes.size() == 1) {
            m_listing.attributes = Attributes::ofUnnamed(m_attributes[0].value);
        } else {
            for (Attribute& attribute : m_attributes)
                m_listing.attributes.push_back(std::move(attribute));
        }
        m_listing.attributes.abbreviate(mostSourceAttributes);
        return std::move(m_listing);
    }

private:
    enum class Visit { Open, WithoutArrays, WithArrays };

    bool isPlain() const { return m_host != Host::Checkpoint; }
    int level() const { return m_depth - m_unnested; }

    /// A short list is a setting, unless it lies so near the root that it is what was saved.
    bool isListOfData(const Value& value) const {
        return isPlain() && value.isSequence() && !value.items.empty() &&
               (value.items.size() > longestShortList || level() <= (value.is(Kind::List) ? 1 : 0));
    }

    /// A short list of floats that is data all the same, as `losses` is early in a run.
    bool isShortSeries(const Value& value, const KeyPath& place) {
        const auto isFloat = [&](const Value* item) {
            const std::optional<Numbers::Number> number = m_numbers.numberOf(*item);
            return number && dtypeKind(number->dtype) == DTypeKind::Float;
        };
        return !isPlain() && value.is(Kind::List) && value.items.size() <= longestShortList &&
               std::ranges::any_of(value.items, isFloat) && m_numbers.isRegular(value) &&
               (level() == 1 || (level() == 0 ? m_storages.depth == 0 : isNamedAsLog(place.name)));
    }

    StorageReference storageIn(const Value& bytes) {
        auto known = m_loneStorages.find(&bytesIn(bytes));
        if (known == m_loneStorages.end())
            known = m_loneStorages
                        .emplace(&bytesIn(bytes),
                                 attempt([&] { return loneStorage(m_numpy.bytesOf(bytes), m_job); }))
                        .first;
        return known->second ? *known->second : throw known->second.error();
    }

    void visit(const Value& value, const KeyPath& place) {
        m_job.checkCancelled();
        m_text.spend(place.name.size() + (place.code ? place.code->size() : 0));
        if (m_repeating > 0 && ++m_repeatedValues > mostRepeatedValues)
            throw TooManyRepeats();
        if (isTensor(value)) {
            visitTensor(value, place);
        } else if (isNumpyArray(value)) {
            visitNumpyArray(value, place);
        } else if (isDataFrame(value) || isSeries(value) || isPandasArray(value)) {
            visitPandas(value, place);
        } else if (isPlain() && isSparseMatrix(value)) {
            markAllListed(value);
            add(sparseMatrixOf(value, m_numpy, m_job), place);
        } else if (m_numbers.isArray(value)) {
            add(m_numbers.arrayOf(value), place.unreachable());
            noteValue(value, place);
        } else if (isShortSeries(value, place)) {
            Array series = m_numbers.arrayOf(value);
            series.isAuxiliary = true; // A tensor beside it is still the file's only array.
            add(std::move(series), place.unreachable());
            noteValue(value, place);
        } else if (isBlob(value)) {
            visitBlob(value, place);
        } else if (isListOfData(value)) {
            visitList(value, place);
        } else if (!m_settings.isSetting(value)) {
            enter(value, place,
                  [&] { value.is(Kind::Object) ? visitObject(value, place) : visitItems(value, place); });
        } else {
            noteValue(value, place);
        }
    }

    /// A wrapper is a group, since the tensors in its state hold all its values.
    void visitTensor(const Value& value, const KeyPath& place) {
        markListed(value);
        const size_t before = m_listing.arrays.size();
        if (!isWrapper(value))
            add(tensorArray(value, m_storages), place);
        if (const Value& state = tensorState(value); !state.items.empty())
            enter(state, place, [&] {
                if (isWrapper(value))
                    note(place.prefix + "__class__", std::string(value.argument(1).text.substr(0, 200)));
                visitState(state, place);
            });
        if (m_listing.arrays.size() == before)
            add(tensorArray(value, m_storages), place);
    }

    /// Arrays that no name leads to, such as the keys of a dict or the attributes of an OrderedDict.
    void visitUnnamed(const Pickle& pickle) {
        std::vector<const Value*> found;
        // Backwards, so that a tensor comes before its parts.
        for (auto value = pickle.values().rbegin(); value != pickle.values().rend(); ++value) {
            if (!value->isListed && (value->is(Kind::Object) || value->is(Kind::Persistent)) &&
                (isTensor(*value) || isNumpyArray(*value))) {
                markListed(*value);
                found.push_back(&*value);
            }
        }
        const KeyPath group{"(unnamed)", "(unnamed)/", std::nullopt};
        size_t count = 0;
        for (; count < found.size(); ++count)
            visit(*found[found.size() - 1 - count], group.item(count));
        for (const Value* dict : pickle.asides()) {
            forEachEntry(*dict, [&](const Value& key, const Value& value, std::string_view) {
                m_text.spend(1 + key.text.size());
                // A state dict keeps its layers' version numbers there.
                if (!value.isListed && key.text != "_metadata" && !m_settings.isSetting(value))
                    visit(value, group.item(count++));
            });
        }
    }

    void visitNumpyArray(const Value& value, const KeyPath& place) {
        markListed(value);
        if (holdsRecords(value))
            return visitRecords(value, place);
        if (holdsObjects(value) && isPlain())
            return visitObjectArray(NumpyParts(value), place);
        if (const NumpyParts parts(value);
            holdsObjects(value) && parts.lengths->items.size() == 1 && !isRecord(*parts.dtype))
            return visit(*parts.values, place.unreachable());
        Array array = m_numpy.arrayOf(value);
        std::optional<Array> mask = m_numpy.maskOf(value, array);
        if (mask)
            array.validity = m_numpy.validityFrom(*mask);
        add(std::move(array), place);
        if (mask)
            add(std::move(*mask), {place.prefix + "mask", place.prefix + "mask/", std::nullopt});
    }

    void visitRecords(const Value& value, const KeyPath& place) {
        Listing fields;
        const Array whole{.name = nameAt(place), .storage = m_storages.storage};
        if (const auto outcome = attempt([&] { m_numpy.listRecords(value, whole, fields); }); !outcome)
            return add(unreadable(outcome.error()), place);
        std::ranges::move(fields.tables, std::back_inserter(m_listing.tables));
        for (Array& field : fields.arrays) {
            m_text.spend(field.name.size());
            keep(std::move(field));
        }
    }

    /// One array or table for the objects, if they make one. That is worked out once for a shared list.
    const std::optional<Frame>& gathered(const Value& list,
                                         const std::function<std::optional<Frame>()>& gather) {
        const auto [known, isNew] = m_gathered.try_emplace(&list);
        if (isNew) {
            Result<std::optional<Frame>> frame = attempt(gather);
            known->second = frame ? std::move(*frame) : Frame{oneArray, {unreadable(frame.error())}};
        }
        return known->second;
    }

    std::optional<Frame> gather(const Value& list, const Shape& shape, Objects::Nesting nesting) {
        if (std::optional<Array> array = m_objects.arrayOf(list.items, shape, nesting))
            return Frame{oneArray, {std::move(*array)}};
        // Rows that hold arrays are groups, as in a checkpoint.
        const auto inCells =
            list.items.size() > longestShortList ? Objects::Nesting::Lists : Objects::Nesting::Scalars;
        if (shape.size() != 1)
            return m_objects.frameOfMatrix(list.items, shape, inCells);
        return nesting != Objects::Nesting::Scalars || level() == 0
                   ? m_objects.frameOfRows(list.items, inCells)
                   : std::nullopt;
    }

    void visitList(const Value& list, const KeyPath& place) {
        const bool isLong = list.items.size() > longestShortList;
        const Shape shape{std::ssize(list.items)};
        const std::optional<Frame>& frame = gathered(list, [&]() -> std::optional<Frame> {
            if (m_numbers.isRegular(list))
                return Frame{oneArray, {m_numbers.arrayOf(list)}};
            const bool hasRecords = level() > 0 || list.is(Kind::List);
            if (!isLong && !hasRecords && list.at(0).isSequence()) // As in `dump((names, labels))`.
                return std::nullopt;
            std::optional<Frame> all =
                gather(list, shape, isLong ? Objects::Nesting::Lists : Objects::Nesting::Scalars);
            // Each may be a file with arrays of its own.
            const bool areFiles =
                all && !all->columns[0].pictures() &&
                std::ranges::any_of(list.items, [](const Value* item) { return isBlob(*item); });
            return areFiles ? std::nullopt : std::move(all);
        });
        if (frame)
            addFrame(*frame, place);
        else if (isLong)
            visitOneByOne(list, shape, place);
        else if (level() > 0 && m_settings.isSetting(list))
            noteValue(list, place);
        else
            enter(list, place, [&] { visitItems(list, place); });
    }

    void visitObjectArray(const NumpyParts& parts, const KeyPath& place) {
        const Value& list = *parts.values;
        const Result<Shape> shape = attempt([&] {
            Shape lengths = parts.shape();
            validateShape(lengths, 8);
            if (elementCount(lengths) != std::ssize(list.items))
                fail(ErrorKind::Damaged, "its objects do not fill its shape {}", formatShape(lengths));
            return lengths;
        });
        if (!shape)
            return add(unreadable(shape.error()), place);
        if (isRecord(*parts.dtype))
            return visitRecordsOfObjects(parts, *shape, place);
        const std::optional<Frame>& frame =
            gathered(list, [&] { return gather(list, *shape, Objects::Nesting::Arrays); });
        if (!frame)
            return visitOneByOne(list, *shape, place);
        markAllListed(list);
        addFrame(*frame, place);
    }

    void visitRecordsOfObjects(const NumpyParts& parts, const Shape& shape, const KeyPath& place) {
        Result<std::vector<Array>> fields =
            attempt([&] { return m_objects.fieldsOfRecords(parts.values->items, shape, *parts.dtype); });
        if (!fields || fields->empty())
            return add(fields ? Objects::refusal(parts.values->items, shape) : unreadable(fields.error()),
                       place);
        markAllListed(*parts.values);
        std::vector<ArrayPtr> columns;
        for (Array& field : *fields) {
            field.name = nameAt(place) + "/" + field.name;
            m_text.spend(field.name.size());
            columns.push_back(std::make_shared<const Array>(field));
            keep(std::move(field));
        }
        m_listing.tables.push_back(
            std::make_shared<const Array>(tableOf({.name = nameAt(place), .shape = shape}, columns)));
    }

    /// Objects that make no array are named by their positions. If none of them holds an array either, that
    /// is reported, as attributes are no part of any answer.
    void visitOneByOne(const Value& list, const Shape& shape, const KeyPath& place) {
        // What an array without axes holds is as near the root as the array.
        const int hidden = shape.empty() ? 1 : 0;
        enter(list, shape.empty() ? KeyPath() : place, [&] {
            m_unnested += hidden;
            for (int64_t i = 0; i < std::ssize(list.items); ++i) {
                KeyPath below = place;
                for (const int64_t position : unravel(i, shape))
                    below = below.item(position);
                visit(list.at(i), below);
            }
            m_unnested -= hidden;
        });
        if (m_visits.at(&list) == Visit::WithoutArrays)
            add(Objects::refusal(list.items, shape), place);
    }

    void visitPandas(const Value& value, const KeyPath& place) {
        const Value& state = value.at(Value::State);
        Result<Frame> frame = attempt([&] {
            return isDataFrame(value) ? m_pandas.frameOf(value) : Frame{oneArray, m_pandas.arraysOf(value)};
        });
        if (!frame)
            add(unreadable(frame.error()), place);
        else if (isDataFrame(value))
            addFrame(std::move(*frame), place);
        else
            addWithIndex(std::move(frame->columns), isSeries(value), place);
        if (isPandasArray(value))
            return markAllListed(value);
        // The rest of the state is what the author, or a subclass, has attached.
        enter(state, place, [&] {
            forEachEntry(state, [&](const Value& key, const Value& member, std::string_view label) {
                if (key.text == "_mgr" || key.text == "_data")
                    markAllListed(member);
                else if (!key.text.starts_with('_') && key.text != "name" &&
                         !(member.is(Kind::Dict) && member.items.empty()))
                    visit(member, place.unreachable().attribute(key, label));
            });
        });
    }

    /// The first array takes the place's name, unless it is one of several levels.
    void addWithIndex(std::vector<Array> arrays, bool hasValues, const KeyPath& place) {
        const size_t firstLevel = hasValues || arrays.size() == 1 ? 1 : 0;
        for (size_t i = 0; i < arrays.size(); ++i) {
            Array& array = arrays[i];
            if (!array.name.empty())
                array.attributes.emplace_back("name", array.name);
            const std::string label =
                arrays.size() - firstLevel == 1 ? "index" : fmt::format("level_{}", i - firstLevel);
            const std::string name = place.prefix + label;
            array.isAuxiliary = hasValues && i > 0;
            add(std::move(array),
                i < firstLevel ? place.unreachable() : KeyPath{name, name + "/", std::nullopt});
        }
    }

    void addFrame(Frame frame, const KeyPath& place) {
        if (frame.rows == oneArray)
            return add(std::move(frame.columns[0]), place.unreachable());
        if (frame.columns.empty())
            return note(place.prefix + "rows", ItemCount{frame.rows});
        for (Array& column : frame.columns)
            column.storage = m_storages.storage;
        Listing table = tableListing("", frame.rows, std::move(frame.columns));
        const bool isWholeFile =
            place.prefix.empty() && m_host == Host::PlainFile && m_pickle.roots().size() == 1;
        const std::string name = nameAt(place);
        for (Array& column : table.arrays) {
            column.name.insert(0, isWholeFile ? "" : name + "/");
            m_text.spend(column.name.size());
        }
        if (isWholeFile) {
            m_listing.derived = std::move(table.derived);
            note("rows", ItemCount{frame.rows});
        } else {
            m_listing.tables.push_back(std::make_shared<const Array>(
                tableOfColumns(name, frame.rows, table.arrays, name.size() + 1)));
        }
        for (Array& column : table.arrays)
            keep(std::move(column));
    }

    void visitBlob(const Value& value, const KeyPath& place) {
        const auto [known, isNew] = m_blobs.try_emplace(&bytesIn(value));
        if (isNew)
            known->second = listEmbeddedOrBytes(m_numpy.bytesOf(value), m_storages.depth, m_job);
        else if (m_shared == Shared::Once)
            return;
        else if ((m_repeatedValues += std::ssize(known->second.arrays) +
                                      std::ssize(known->second.attributes) +
                                      std::ssize(known->second.problems)) > mostRepeatedValues)
            throw TooManyRepeats();
        Listing inner = place.prefix.empty() ? known->second : named(known->second, place.name);
        for (Array& array : inner.arrays) {
            m_text.spend(array.name.size());
            keep(std::move(array));
        }
        m_isOneValue |= place.prefix.empty() && inner.attributes.unnamed() != nullptr;
        for (const auto& [name, content] : inner.attributes)
            note(name, content);
        std::ranges::move(inner.problems, std::back_inserter(m_listing.problems));
        if (isNew)
            std::ranges::move(inner.warnings, std::back_inserter(m_listing.warnings));
    }

    /// Runs `visitMembers`, unless that would go round a cycle or find nothing new.
    void enter(const Value& container, const KeyPath& place, const std::function<void()>& visitMembers) {
        const auto [known, isNew] = m_visits.try_emplace(&container, Visit::Open);
        Visit& state = known->second;
        if (!isNew && (state != Visit::WithArrays || m_shared == Shared::Once))
            return;
        if (m_depth >= limits::nesting)
            fail(ErrorKind::OverLimit, "the pickle nests beyond the limit of {} levels", limits::nesting);
        const size_t arrays = m_listing.arrays.size();
        const size_t attributes = m_unplaced.size();
        const int repeats = isNew ? 0 : 1;
        state = Visit::Open;
        ++m_depth;
        m_repeating += repeats;
        visitMembers();
        m_repeating -= repeats;
        --m_depth;
        const bool hasArrays = m_listing.arrays.size() > arrays;
        state = hasArrays || !isNew ? Visit::WithArrays : Visit::WithoutArrays;
        // Only what holds arrays is in the tree, so any other container leaves its attributes to its parent.
        for (size_t i = attributes; hasArrays && place.prefix.ends_with('/') && i < m_unplaced.size(); ++i) {
            const auto& [name, value] = m_attributes[m_unplaced[i]];
            m_listing.groupAttributes[place.name].emplace_back(name.substr(place.prefix.size()), value);
        }
        if (hasArrays && place.prefix.ends_with('/'))
            m_unplaced.resize(attributes);
    }

    void visitItems(const Value& container, const KeyPath& place) {
        if (isOptimiserState(container))
            m_optimisers.push_back({&container, place.prefix});
        if (container.is(Kind::Dict))
            return forEachEntry(container, [&](const Value& key, const Value& value, std::string_view label) {
                const KeyPath below = place.entry(key, label);
                listsParameters(container, key, value) ? noteValue(value, below) : visit(value, below);
            });
        for (size_t i = 0; i < container.items.size(); ++i)
            visit(container.at(i), place.item(i));
    }

    void visitObject(const Value& object, const KeyPath& place) {
        note(place.prefix + "__class__", std::string(object.called().substr(0, 200)));
        // Those of a named tuple are its items. No code leads back to any others.
        if (const Value& arguments = object.at(Value::Arguments); !m_settings.isSetting(arguments))
            visitItems(arguments, object.number != 0 ? place : place.unreachable());
        if (const Value& items = object.at(Value::ListItems); m_numbers.isArray(items))
            add(m_numbers.arrayOf(items), place.unreachable());
        else
            visitItems(items, place);
        visitItems(object.at(Value::DictItems), place);
        visitState(object.at(Value::State), place);
    }

    void visitState(const Value& state, const KeyPath& place) {
        const auto isDictOrNone = [](const Value& value) {
            return value.is(Kind::Dict) || value.is(Kind::None);
        };
        if (isDictOrNone(state)) {
            visitAttributes(state, place);
        } else if (state.is(Kind::Tuple) && state.items.size() == 2 && isDictOrNone(state.at(0)) &&
                   isDictOrNone(state.at(1))) { // The second has those in __slots__.
            visitAttributes(state.at(0), place);
            visitAttributes(state.at(1), place);
        } else if (state.isSequence()) {
            visitItems(state, place.unreachable());
        } else {
            visit(state, place.unreachable().item(0));
        }
    }

    /// A module's tensors get the names that its state dict gives them.
    void visitAttributes(const Value& attributes, const KeyPath& place) {
        const bool isModule = attributes.member("_modules").is(Kind::Dict);
        forEachEntry(attributes, [&](const Value& key, const Value& value, std::string_view label) {
            const KeyPath below = place.attribute(key, label);
            if (isModule && value.is(Kind::Dict) &&
                (key.text == "_parameters" || key.text == "_buffers" || key.text == "_modules")) {
                forEachEntry(value, [&](const Value& name, const Value& member, std::string_view text) {
                    const KeyPath inside = KeyPath{place.name, place.prefix, below.code}.entry(name, text);
                    visit(member, key.text == "_modules" ? inside.dotted() : inside);
                });
            } else if (value.called().starts_with("__torch__.")) { // A module of TorchScript.
                visit(value, below.dotted());
            } else if (isModule && key.text.starts_with('_') && m_settings.isSetting(value)) {
                m_text.spend(below.name.size()); // Every module has a dozen empty tables of hooks.
            } else {
                visit(value, below);
            }
        });
    }

    template <typename Visitor> void forEachEntry(const Value& dict, const Visitor& visitEntry) {
        for (size_t i = 0; i < dict.items.size() / 2; ++i) {
            const Value& key = dict.at(2 * i);
            // A bare position could be taken for an integer key.
            const std::string label = key.is(Kind::Text)          ? ""
                                      : m_settings.isSetting(key) ? m_settings.textOf(key)
                                                                  : fmt::format("#{}", i);
            visitEntry(key, dict.at(2 * i + 1), label);
        }
    }

    static std::string nameAt(const KeyPath& place) {
        return place.prefix.empty() ? std::string(unnamedArray) : place.name;
    }

    void add(Array array, const KeyPath& place) {
        array.name = nameAt(place);
        if (isPlain() && array.storage.codec.empty())
            array.storage = m_storages.storage;
        // No script may load a plain pickle, as that would run it.
        if (place.code && !isPlain())
            array.origin.key = *place.code;
        else
            array.origin = {};
        keep(std::move(array));
    }

    void keep(Array array) {
        if (std::ssize(m_listing.arrays) >= mostArrays)
            fail(ErrorKind::OverLimit, "the pickle holds more than the limit of {} arrays",
                 formatCount(mostArrays));
        m_listing.arrays.push_back(std::move(array));
    }

    void noteValue(const Value& value, const KeyPath& place) {
        m_isOneValue |= place.prefix.empty();
        if (m_attributes.size() < mostAttributes)
            note(place.prefix.empty() ? "value" : place.name, m_settings.attributeOf(value));
    }

    void note(const std::string& name, AttributeValue value) {
        if (m_attributes.size() >= mostAttributes)
            return;
        m_text.spend(name.size() + value.string().value_or("").size());
        m_unplaced.push_back(m_attributes.size());
        m_attributes.emplace_back(name, std::move(value));
    }

    /// The `rows` of a Frame that stands for one array.
    static constexpr int64_t oneArray = -1;

    const Pickle& m_pickle;
    Storages m_storages;
    Host m_host;
    Shared m_shared;
    Job& m_job;
    NumpyValues m_numpy;
    Numbers m_numbers;
    Objects m_objects;
    PandasValues m_pandas;
    Settings m_settings;
    std::unordered_map<const Value*, std::optional<Frame>> m_gathered;
    std::unordered_map<const Value*, Result<StorageReference>> m_loneStorages;
    std::unordered_map<const Value*, Listing> m_blobs;
    Listing m_listing{.format = "pytorch"};
    std::vector<SavedOptimiser> m_optimisers;
    std::vector<Attribute> m_attributes;
    /// Whether the pickle's root is itself an attribute.
    bool m_isOneValue = false;
    /// The attributes that no group has taken yet, by position.
    std::vector<size_t> m_unplaced;
    std::unordered_map<const Value*, Visit> m_visits;
    int m_depth = 0;
    /// How many of those levels add nothing to a name.
    int m_unnested = 0;
    int m_repeating = 0;
    int64_t m_repeatedValues = 0;
    TextBudget m_text{"the names and text in the pickle"};
};

} // namespace

Listing contentsOf(const Pickle& pickle, const pytorch::Storages& storages, Job& job, Host host) {
    try {
        return Walk(pickle, storages, host, Shared::UnderEachName, job).list();
    } catch (const TooManyRepeats&) {
        Listing listing = Walk(pickle, storages, host, Shared::Once, job).list();
        listing.warnings.emplace_back(
            ErrorKind::OverLimit,
            fmt::format("shared containers repeat more than the limit of {} values, so each is listed only "
                        "under its first name",
                        formatCount(mostRepeatedValues)));
        return listing;
    }
}

} // namespace tg::pickle
