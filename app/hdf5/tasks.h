#pragma once

#include "app/hdf5/library.h"

// One function for each task of messages.proto.
namespace tg::hdf5 {

wire::Reply listLinks(const wire::Request& request);
wire::Reply describeLinks(const wire::Request& request);
wire::Reply nameFiles(const wire::Request& request);
wire::Reply locateChunks(const wire::Request& request);
wire::Reply listChunks(const wire::Request& request);
wire::Reply surveyChunks(const wire::Request& request);
wire::Reply readValues(const wire::Request& request);
wire::Reply findNetcdf(const wire::Request& request);
wire::Reply measureUsers(const wire::Request& request);
wire::Reply layOutFile(const wire::Request& request);

} // namespace tg::hdf5
