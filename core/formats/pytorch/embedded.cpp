#include "core/formats/pytorch/embedded.h"

#include "core/formats/collection/collection.h"
#include "core/formats/numpy/npy.h"
#include "core/formats/pickle/pickle.h"
#include "core/formats/pickle/pickle_file.h"
#include "core/formats/pytorch/legacy.h"
#include "core/formats/support/lone_array.h"
#include "core/io/stores/unwrap.h"
#include "core/source/text_budget.h"
#include "core/text/text.h"
#include "core/work/job.h"

namespace tg::pytorch {
namespace {

constexpr int deepestFile = 4;

/// The pickle that the bytes are, perhaps compressed. Otherwise null.
ByteSourcePtr pickleIn(const ByteSourcePtr& bytes, Job& job) {
    const Result<ByteSourcePtr> pickle = attempt([&] {
        const ByteSourcePtr plain = unwrapped({bytes, {}}, job).bytes;
        const bool isPickle = pickle::isBinaryPickle(plain->peek(0, 32, job)) &&
                              plain->peek(plain->size(job) - 1, 1, job) == ".";
        return isPickle ? plain : nullptr;
    });
    return pickle ? *pickle : nullptr;
}

/// Their fields are among the arrays.
void dropTables(Listing& listing) {
    listing.tables.clear();
    listing.derived.clear();
}

} // namespace

void dropRecipes(Listing& listing) {
    for (Array& array : listing.arrays)
        array.origin = {};
}

std::optional<Listing> listEmbedded(const ByteSourcePtr& bytes, int depth, Job& job) {
    const std::string head = bytes->peek(0, 32, job);
    const bool isFile = looksLikeZip(head) || isLegacy(head) || head.starts_with(npyMagic);
    const ByteSourcePtr pickle = isFile ? nullptr : pickleIn(bytes, job);
    Result<Listing> listing = attempt([&] {
        if (depth >= deepestFile)
            fail(ErrorKind::OverLimit, "files lie inside each other beyond the limit of {}", deepestFile);
        return pickle ? pickle::listDumps({pickle, {}}, depth + 1, job)
                      : listingOf(*openStoredFile({bytes, {}}, nullptr, {}, depth + 1, job), job);
    });
    job.checkCancelled();
    // Other formats have weaker signs, which any bytes may show by chance.
    if (!isFile && !pickle &&
        (!listing || (listing->arrays.empty() && listing->problems.empty() && listing->format != "pytorch")))
        return std::nullopt;
    if (!listing)
        listing = Listing{.arrays = {{.name = std::string(unnamedArray),
                                      .layout = Unreadable{listing.error(), "unknown"}}}};
    dropRecipes(*listing);
    dropTables(*listing);
    return std::move(*listing);
}

Listing listEmbeddedOrBytes(const ByteSourcePtr& bytes, int depth, Job& job) {
    if (std::optional<Listing> listing = listEmbedded(bytes, depth, job))
        return std::move(*listing);
    return {.arrays = {{.name = std::string(unnamedArray),
                        .shape = {bytes->size(job)},
                        .layout = Strided{bytes, 0, {1}},
                        .header = {{"class", "bytes"}}}}};
}

Listing prefixed(Listing listing, const std::string& prefix) {
    TextBudget names("the names in the checkpoint");
    const auto extend = [&](std::string& name) {
        names.spend(prefix.size());
        name.insert(0, prefix);
    };
    dropTables(listing);
    for (Array& array : listing.arrays)
        extend(array.name);
    for (Attribute attribute : std::exchange(listing.attributes, {})) {
        extend(attribute.name);
        listing.attributes.push_back(std::move(attribute));
    }
    for (auto& [group, attributes] : std::exchange(listing.groupAttributes, {})) {
        std::string name = group;
        extend(name);
        listing.groupAttributes[name] = std::move(attributes);
    }
    return listing;
}

Listing named(Listing listing, const std::string& name) {
    const bool isOneArray = listing.arrays.size() == 1 && listing.arrays[0].name == unnamedArray;
    const Attributes attributes = listing.attributes;
    listing = prefixed(std::move(listing), name + "/");
    if (isOneArray)
        listing.arrays[0].name = name;
    else if (!listing.arrays.empty() && !attributes.empty())
        listing.groupAttributes[name] = attributes;
    if (const AttributeValue* value = attributes.unnamed())
        listing.attributes = {{name, *value}};
    for (std::vector<Error>* errors : {&listing.problems, &listing.warnings}) {
        for (Error& error : *errors)
            error = error.within(printable(name));
    }
    return listing;
}

} // namespace tg::pytorch
