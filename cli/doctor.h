#ifndef LRD_CLI_DOCTOR_H_
#define LRD_CLI_DOCTOR_H_

#include "cli/cluster.h"
#include "services/node/catalogue.h"

namespace lrd::cli {

// Tests the way from this host to the services, and then runs a federation of probes, one here and
// one on each node. Prints what it finds. Returns 1 if something would stop a run, and otherwise 0.
int RunDoctor(const Whereabouts& where, bool json);

// The probe: what a node offers, and the program itself.
services::Catalogue::Entry ProbeEntry();
int RunProbeFederate();

}  // namespace lrd::cli

#endif  // LRD_CLI_DOCTOR_H_
