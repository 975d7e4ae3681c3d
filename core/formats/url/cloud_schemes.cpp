#include "core/formats/url/cloud_schemes.h"

#include "core/formats/registry.h"
#include "core/formats/url/url.h"
#include "core/io/cloud/bucket.h"
#include "core/io/cloud/hub.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg {
namespace {

constexpr auto zarrMetadata = std::to_array<std::string_view>({"zarr.json", ".zgroup", ".zarray", ".zattrs"});

/// The formats look at a folder one subfolder and one document at a time. This gets the same in fewer round
/// trips.
void prepareFolder(const Store& store, Job& job) {
    // A Zarr store needs no list of all its chunks.
    if (!cloud::listsQuickly(store, "", cloud::Depth::Tree, job) &&
        std::ranges::any_of(
            zarrMetadata, [&](std::string_view name) { return !!store.open(std::string(name), job).bytes; }))
        return;
    constexpr size_t mostDocuments = 2048;
    std::vector<std::string> keys = store.keys(job);
    std::erase_if(keys, [](std::string_view key) {
        return std::ranges::count(zarrMetadata, key.substr(key.rfind('/') + 1)) == 0;
    });
    keys.resize(std::min(keys.size(), mostDocuments));
    // Whoever reads the document reports its fault.
    const auto warm = [&](int64_t i) { attempt([&] { store.open(keys[i], job).bytes->peek(0, 1, job); }); };
    job.forEach(std::ssize(keys), warm, Workload::Waiting);
}

Place locateIn(cloud::Volume volume, const std::string& path, Job& job) {
    volume.blockBytes = UrlOptions().blockBytes;
    std::optional<Error> refusal;
    Place place = cloud::placeIn(volume, path, refusal, job);
    const auto opensUnlisted = [&](const Format* format) {
        const Result<bool> isIts = attempt([&] {
            return !format->unlistedFolder.empty() && format->recognises({.store = place.store}, job);
        });
        return isIts && *isIts;
    };
    if (refusal && std::ranges::none_of(formats(), opensUnlisted))
        throw *refusal;
    if (!refusal && place.key.empty())
        prepareFolder(*place.store, job);
    return place;
}

Place locateOnHub(const Location& location, Job& job) {
    const std::optional<cloud::HubAddress> page = cloud::HubAddress::ofPage(location.withSecrets());
    const cloud::HubAddress address = page ? *page : cloud::HubAddress::parse(location.withSecrets());
    return locateIn(cloud::hubVolume(address, std::make_shared<http::Client>(UrlOptions().retry), job),
                    address.path, job);
}

Place locateInBucket(const Location& location, Job& job) {
    const auto address = cloud::BucketAddress::parse(location.withSecrets());
    auto settings =
        location.scheme() == "gs" ? cloud::BucketSettings::ofGoogle() : cloud::BucketSettings::ofS3();
    const auto client = std::make_shared<http::Client>(UrlOptions().retry);
    const auto bucket = std::make_shared<const cloud::Bucket>(settings, address.bucket);
    const Result<Place> place = attempt([&] { return locateIn(bucket->volume(client), address.path, job); });
    if (const std::optional<std::string> region = bucket->otherRegion()) {
        settings.region = *region;
        return locateIn(std::make_shared<const cloud::Bucket>(settings, address.bucket)->volume(client),
                        address.path, job);
    }
    if (!place)
        throw place.error();
    return *place;
}

SourcePtr refuseOtherHost(const Location&, Job&) {
    fail(ErrorKind::Usage,
         "a file:// address must be of this machine, as in file:///path; for another, use ssh://");
}

} // namespace

const Scheme hubScheme{.name = "hf", .locate = locateOnHub};
const Scheme s3Scheme{.name = "s3", .locate = locateInBucket};
const Scheme gsScheme{.name = "gs", .locate = locateInBucket};
const Scheme fileScheme{.name = "file", .open = refuseOtherHost};

bool isHubPage(const Location& location) {
    return location.scheme().starts_with("http") && cloud::HubAddress::ofPage(location.withSecrets());
}

} // namespace tg
