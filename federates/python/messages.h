#ifndef LRD_FEDERATES_PYTHON_MESSAGES_H_
#define LRD_FEDERATES_PYTHON_MESSAGES_H_

// What Python's callbacks are given.

#include <nanobind/nanobind.h>

#include "lrd/message.h"
#include "lrd/ownership.h"

namespace lrd::python {

namespace nb = nanobind;

void DefineMessages(nb::module_& module);

// These need the GIL. A message is copied only if the callback keeps it.
void Deliver(nb::handle callback, const Message& message);
void Deliver(nb::handle callback, const Departure& departure);
void Deliver(nb::handle callback, const Ownership& ownership);

}  // namespace lrd::python

#endif  // LRD_FEDERATES_PYTHON_MESSAGES_H_
