#include "core/formats/hdf5/matlab_cells.h"

#include "core/array/block_builder.h"
#include "core/engine/computed_layout.h"
#include "core/engine/slicer.h"
#include "core/formats/hdf5/arrays.h"
#include "core/formats/hdf5/matlab_arrays.h"
#include "core/formats/matlab/characters.h"
#include "core/formats/matlab/classes.h"
#include "core/source/text_budget.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <unordered_set>

namespace tg::hdf5 {
namespace {

constexpr int64_t cellsPerRequest = 512;

void requireFewReferences(int64_t count) {
    if (constexpr int64_t most = 4'000'000; count > most)
        fail(ErrorKind::OverLimit, "its {} cells or fields are over the limit of {}", formatCount(count),
             formatCount(most));
}

Shape matlabShapeOfDataset(const wire::Object& object) {
    return matlabShapeOf(toShape(object.dataset().shape()));
}

/// In the stored order, which is MATLAB's column-major one.
std::vector<int64_t> readReferences(const Files& files, const wire::Object& object, Job& job) {
    const Shape shape = toShape(object.dataset().shape());
    validateShape(shape, sizeof(int64_t));
    requireFewReferences(elementCount(shape));
    if (elementCount(shape) == 0)
        return {};
    wire::Request request = requestTo(wire::Request::READ, object.place());
    request.set_as_addresses(true);
    request.mutable_start()->Resize(static_cast<int>(shape.size()), 0);
    request.mutable_count()->Add(shape.begin(), shape.end());
    const wire::Reply reply = files.ask(request, job);
    if (reply.offsets_size() != elementCount(shape))
        fail(ErrorKind::Damaged, "it is damaged: libhdf5 gave other values than were asked for");
    return {reply.offsets().begin(), reply.offsets().end()};
}

/// Visits each object once, until `visit` gives false. The first requests are small, for a visitor that
/// stops early.
bool forEachReferent(const Files& files, const wire::ObjectAddress& neighbour,
                     std::span<const int64_t> addresses, Job& job,
                     const std::function<bool(int64_t, const wire::Object&)>& visit) {
    std::unordered_set<int64_t> seen;
    for (int64_t batch = 2; !addresses.empty(); batch = std::min(8 * batch, cellsPerRequest)) {
        std::vector<Link> links;
        for (; !addresses.empty() && std::ssize(links) < batch; addresses = addresses.subspan(1)) {
            if (seen.insert(addresses[0]).second)
                links.push_back({.address = addresses[0], .isReference = true});
        }
        const std::vector<wire::Object> objects = describeLinks(files, neighbour, links, job);
        for (size_t i = 0; i < links.size(); ++i) {
            if (!visit(links[i].address, objects.at(i)))
                return false;
        }
    }
    return true;
}

/// The characters of an object that is one string. Otherwise nothing.
std::optional<Array> unitsOfString(const FilesPtr& files, const wire::Object& object, Job& job) {
    const MatlabMarks marks(toAttributes(object.attributes()));
    if (marks.className != "char" || marks.isObject || object.has_failure() || !object.has_dataset() ||
        object.has_attributes_failure())
        return std::nullopt;
    const ArrayPtr stored = arrayOfDataset(files, object, {}, job);
    Array units =
        marks.isEmpty ? emptyMatrix(DType::UInt16, shapeOfEmpty(*stored, job)) : matlabCharacters(*stored);
    return matlab::isOneString(units.shape) ? std::optional(std::move(units)) : std::nullopt;
}

Block readStrings(const FilesPtr& files, const wire::ObjectAddress& cell, std::span<const int64_t> addresses,
                  Job& job) {
    TextBudget budget("the strings of neighbouring cells");
    std::map<int64_t, std::string> strings;
    forEachReferent(*files, cell, addresses, job, [&](int64_t address, const wire::Object& object) {
        const std::optional<Array> units = unitsOfString(files, object, job);
        if (!units)
            fail(ErrorKind::Changed, "the file changed while it was open; open it again");
        budget.spend(elementCount(units->shape));
        const Block codes =
            matlab::castNumbers(readUnverified(*units, wholeBox(units->shape), job), DType::UInt32);
        strings[address] = matlab::textOfUnits(codes.values<uint32_t>());
        return true;
    });
    TextBudget withRepeats("the strings of neighbouring cells");
    BlockBuilder block(DType::String);
    for (const int64_t address : addresses) {
        withRepeats.spend(strings[address].size());
        block.addString(strings[address]);
    }
    return block.finish();
}

bool isFieldOfStructArray(const wire::Object& member) {
    return holdsReferences(member) && !member.has_attributes_failure() &&
           !toAttributes(member.attributes()).find("MATLAB_class");
}

} // namespace

bool holdsReferences(const wire::Object& object) {
    const auto& fields = object.dataset().fields();
    return !object.has_failure() && fields.size() == 1 && fields[0].reference() && fields[0].name().empty() &&
           fields[0].shape().empty();
}

std::vector<Link> linksOfCell(const Files& files, const wire::Object& cell, Job& job) {
    const Shape shape = matlabShapeOfDataset(cell);
    std::vector<Link> links;
    for (const int64_t address : readReferences(files, cell, job))
        links.push_back({matlab::elementLabel(std::ssize(links), shape), address, true});
    return links;
}

std::optional<Chunked> stringsOfCell(const FilesPtr& files, const wire::Object& cell, Job& job) {
    const auto addresses = std::make_shared<const std::vector<int64_t>>(readReferences(*files, cell, job));
    const auto isString = [&](int64_t, const wire::Object& object) {
        const auto units = attempt([&] { return unitsOfString(files, object, job); });
        job.checkCancelled();
        if (!units && !units.error().isDamage() && units.error().kind() != ErrorKind::Unsupported)
            throw units.error();
        return units && units->has_value();
    };
    if (!forEachReferent(*files, cell.place(), *addresses, job, isString))
        return std::nullopt;
    Array stored{.dtype = DType::String, .shape = toShape(cell.dataset().shape())};
    // Each box of a row-major grid is one run of the references.
    const auto read = [files, place = cell.place(), addresses,
                       strides = rowMajorStrides(stored.shape)](const Box& box, Job& reader) {
        int64_t first = 0;
        for (size_t axis = 0; axis < box.size(); ++axis)
            first += box[axis].start * strides[axis];
        const std::span some = std::span(*addresses).subspan(first, elementCount(shapeOf(box)));
        Block strings = readStrings(files, place, some, reader);
        strings.shape = shapeOf(box);
        return strings;
    };
    Chunked layout = computedLayout(rowMajorGrid(stored.shape, cellsPerRequest), {{}, 256, read});
    layout.remote = files->named(cell.place().file(), job).bytes->hints().remote;
    stored.layout = std::move(layout);
    return std::get<Chunked>(inMatlabOrder(std::move(stored)).layout);
}

std::optional<Shape> shapeOfStructArray(const Files& files, const wire::ObjectAddress& group, Job& job) {
    // The first member that opens speaks for all.
    for (const Link& link : storedLinks(files, group, job)) {
        const wire::Object member = describeLink(files, group, link, job);
        if (isFieldOfStructArray(member))
            return matlabShapeOfDataset(member);
        if (!member.has_failure() && !member.has_attributes_failure())
            break;
    }
    return std::nullopt;
}

std::vector<Link> linksOfStructArray(const Files& files, const wire::ObjectAddress& group, const Shape& shape,
                                     Job& job) {
    const std::vector<Link> members = storedLinks(files, group, job);
    validateShape(shape, sizeof(int64_t));
    requireFewReferences(checkedMultiply(elementCount(shape), std::ssize(members)));
    std::vector<std::vector<Link>> elements(elementCount(shape));
    std::vector<Link> links;
    TextBudget names("the names of its fields");
    for (const Link& member : members) {
        const wire::Object object = describeLink(files, group, member, job);
        if (!isFieldOfStructArray(object) || matlabShapeOfDataset(object) != shape) {
            links.push_back(member);
            continue;
        }
        for (size_t position = 0; const int64_t address : readReferences(files, object, job)) {
            names.spend(member.name.size());
            elements[position++].push_back({member.name, address, true});
        }
    }
    if (elements.size() == 1) {
        std::ranges::move(elements[0], std::back_inserter(links));
        return links;
    }
    std::unordered_set<std::string> others;
    std::ranges::transform(links, std::inserter(others, others.end()), &Link::name);
    for (int64_t position = 0; std::vector<Link> & fields : elements) {
        const std::string label = matlab::elementLabel(position++, shape);
        if (others.contains(label))
            fail(ErrorKind::Damaged, "it is damaged: a member has the name of its element {}", label);
        links.push_back(
            {.name = label, .fields = std::make_shared<const std::vector<Link>>(std::move(fields))});
    }
    return links;
}

} // namespace tg::hdf5
