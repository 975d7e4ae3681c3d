// What the shared suite does not see of NetCDF: meanings, stored values, and bad input.
#include "core/analysis/derive/reduction.h"
#include "core/engine/computed_layout.h"
#include "core/formats/open_source.h"
#include "core/source/interpretation.h"
#include "tests/core/matchers.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/made.h"
#include "tests/support/reading.h"

namespace tg::test {
namespace {

class Netcdf : public testing::TestWithParam<std::string> {
protected:
    TestJob m_job;
    SourcePtr m_source = openSource(fixture("netcdf/" + GetParam()), m_job);
};

TEST_P(Netcdf, AxesHaveNamesUnitsAndDecodedCoordinates) {
    const ArrayPtr sst = m_source->require("sst", m_job);
    EXPECT_EQ(sst->unit, "K");
    ASSERT_EQ(sst->axes.size(), 3);
    EXPECT_EQ(sst->axes[0].name, "time");
    EXPECT_EQ(readWhole(*sst->axes[0].coordinates).textAt(1), "2020-02-01T06:00:00.000000000");
    EXPECT_EQ(sst->axes[1].unit, "degrees_north");
    EXPECT_EQ(sst->axes[1].rising, Axis::Rising::Upward);
    EXPECT_EQ(readWhole(*axesOf(*sst, parseSlice("0, ::-1", sst->shape))[0].coordinates).textAt(0), "45.0");
    EXPECT_FALSE(sst->attributes.find("scale_factor"));
    EXPECT_TRUE(sst->bookkeeping.find("scale_factor"));
    EXPECT_THAT(m_source->firstUseful(m_job)->name, testing::StartsWith("masked_"));
}

TEST_P(Netcdf, RawValuesAndCoordinatesAreAsStored) {
    const SourcePtr raw = interpretedSource(m_source, {.isRaw = true}, m_job);
    const ArrayPtr sst = raw->require("sst", m_job);
    EXPECT_EQ(raw->require("sst", m_job), sst);
    EXPECT_EQ(sst->unit, "");
    EXPECT_TRUE(sst->attributes.find("scale_factor"));
    EXPECT_THAT(readWhole(*sst).values<int16_t>().first(3), testing::ElementsAre(0, -32768, 100));
    EXPECT_THAT(sst->axes[0].unit, testing::StartsWith("days since 2020-01-01"));
    EXPECT_EQ(readWhole(*sst->axes[0].coordinates).textAt(1), "31.25");
}

INSTANTIATE_TEST_SUITE_P(Files, Netcdf, testing::Values("classic.nc", "xarray_v2.zip", "xarray_v3.zip"));

TEST(NetcdfMeaning, WhatCannotBeAppliedSpoilsOnlyItselfAndIsSaid) {
    const std::string path = fixture("netcdf/odd.nc");
    const CliResult time = runCli({"show", path, "time"});
    EXPECT_EQ(time.status, 0);
    EXPECT_THAT(time.out, testing::HasSubstr("30"));
    EXPECT_THAT(time.err,
                testing::HasSubstr("NumPy lacks its calendar '360_day', so its times stay numbers"));
    EXPECT_EQ(readWhole(path, "future").textAt(2), "2547-08-01T00:00:00.000000");

    const Block sst = readWhole(path, "sst");
    EXPECT_EQ(sst.textAt(1), "nan");
    EXPECT_EQ(sst.textAt(2), "100.0");
    const std::string listing = runCli({"ls", path, "--json"}).out;
    EXPECT_THAT(listing, testing::HasSubstr("its scale_factor is not a number"));
    EXPECT_THAT(listing, testing::Not(testing::HasSubstr(R"("units": "K")")));
}

TEST(NetcdfMeaning, AVariableBesideOnlyItsCoordinatesNeedsNoName) {
    const Scratch scratch;
    ASSERT_EQ(runCli({"export", fixture("netcdf/classic.nc"), "sst", "-o", scratch.path("x.h5")}).status, 0);
    TestJob job;
    EXPECT_EQ(openSource(scratch.path("x.h5"), job)->onlyArray(job)->name, "sst");
}

TEST(NetcdfMeaning, ACutFileIsNamedAsOne) {
    const Scratch scratch;
    const std::string whole = readFile(fixture("netcdf/one_record_variable.nc"));
    for (size_t length = 4; length < whole.size() - 3; ++length) {
        const std::string path = scratch.write("cut.nc", whole.substr(0, length));
        EXPECT_EQ(errorOf([&] { readWhole(path, "v"); }).kind(), ErrorKind::Truncated) << length;
    }
}

TEST(NetcdfMeaning, RecordsThatTheHeaderDoesNotCountAreReadOrReported) {
    const Scratch scratch;
    std::string file = readFile(fixture("netcdf/one_record_variable.nc"));
    const std::string streamed = scratch.write("streamed.nc", file.replace(4, 4, 4, '\xff'));
    EXPECT_EQ(readWhole(streamed, "v").shape, (Shape{3, 5}));
    const CliResult stale = runCli({"check", scratch.write("stale.nc", file.replace(4, 4, 4, '\0'))});
    EXPECT_EQ(stale.status, 2);
    EXPECT_THAT(stale.out + stale.err, testing::HasSubstr("the file goes on after offset"));
}

TEST(NetcdfMeaning, PaddingHidesNoRecord) {
    const Scratch scratch;
    const std::string file = readFile(fixture("netcdf/one_record_variable.nc"));
    EXPECT_EQ(runCli({"check", scratch.write("whole.nc", file)}).status, 0);
    EXPECT_EQ(runCli({"check", scratch.write("zeros.nc", file + std::string(8, '\0'))}).status, 2);
}

TEST(NetcdfMeaning, ReductionsLeaveOutWhatIsMasked) {
    TestJob job;
    const ArrayPtr bytes = openSource(fixture("netcdf/classic.nc"), job)->require("masked_byte", job);
    const auto over = [&](const char* slice, Reduction reduction) {
        return readWhole(*reduced(bytes, parseSlice(slice, bytes->shape), reduction, {}, job.runtime()))
            .textAt(0);
    };
    EXPECT_EQ(over("0", Reduction::Mean), "2.25");
    EXPECT_EQ(over("0", Reduction::Max), "4.0");
    EXPECT_EQ(over("0, 1:2", Reduction::Sum), "nan");
}

TEST(UntypedBytes, TakeTheDtypeThatIsGiven) {
    using namespace std::string_view_literals;
    const Scratch scratch;
    const std::string path =
        scratch.write("x.npy", npyFile("{'descr': '<V2', 'fortran_order': True, 'shape': (2, 2)}",
                                       "\x80\x3f\x20\xc0\x40\x40\0\0"sv));
    TestJob job;
    const ArrayPtr typed =
        interpretedSource(openSource(path, job), {.dtype = DType::BFloat16}, job)->onlyArray(job);
    EXPECT_EQ(misreadOf(*typed, blockOf<uint16_t>(DType::BFloat16, {2, 2}, {0x3f80, 0x4040, 0xc020, 0})), "");
    EXPECT_THAT(runCli({"show", path, "--dtype", "bfloat16"}).out, testing::HasSubstr("-2.5"));
    EXPECT_THAT(runCli({"show", path, "--dtype", "float32"}).err,
                testing::HasSubstr("float32 takes 4 bytes, but the items of array 'data' have 2"));
    EXPECT_THAT(runCli({"ls", fixture("netcdf/odd.nc"), "--dtype", "int8"}).err,
                testing::HasSubstr("the source has none"));
    const std::string plain =
        scratch.write("y.npy", npyFile(blockOf<float>(DType::Float32, {2, 2}, {1, 3, -2.5, 0})));
    EXPECT_THAT(runCli({"diff", path, plain, "--dtype", "bfloat16", "--json"}).out,
                testing::HasSubstr(R"("differing": 0)"));
}

TEST(UntypedBytes, InChunksToo) {
    const Block bytes = blockOf<uint8_t>(DType::UInt8, {3, 2}, {1, 0, 0, 1, 255, 255});
    Array chunked = chunkedArray(bytes, {AxisCuts::every(2, 3), AxisCuts::every(2, 2)});
    chunked.isUntyped = true;
    const ArrayPtr typed = interpreted(std::make_shared<const Array>(chunked), {.dtype = DType::Int16});
    EXPECT_EQ(misreadOf(*typed, blockOf<int16_t>(DType::Int16, {3}, {1, 256, -1})), "");
}

} // namespace
} // namespace tg::test
