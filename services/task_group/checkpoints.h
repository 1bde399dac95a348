// How a task group's checkpoint is put together from its members' reports.

#ifndef LRD_SERVICES_TASK_GROUP_CHECKPOINTS_H_
#define LRD_SERVICES_TASK_GROUP_CHECKPOINTS_H_

#include "proto/stored.pb.h"

namespace lrd::services {

void AddSaveReport(const v1::SaveReport& report, v1::StoredGroup& stored);
// Makes a checkpoint of the reports once they are all in, or drops them once they cannot be.
void SettleCheckpoint(v1::StoredGroup& stored);

}  // namespace lrd::services

#endif  // LRD_SERVICES_TASK_GROUP_CHECKPOINTS_H_
