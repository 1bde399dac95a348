#ifndef LRD_FEDERATES_DIS_TEST_PDUS_H_
#define LRD_FEDERATES_DIS_TEST_PDUS_H_

// PDUs for tests. No two fields are alike, and every number fits a float exactly.

#include "federates/dis/pdu.h"

namespace lrd::dis {

inline EntityState Tank(uint16_t number = 3) {
  return {.id = {1, 2, number},
          .force = 2,
          .type = {1, 1, 222, 4, 5, 6, 7},
          .alternate_type = {1, 1, 225, 8, 9, 10, 11},
          .motion = {Algorithm::kRvw,
                     false,
                     {4e6, 1e6, -4.5e6},
                     {0.5, -0.25, 1.5},
                     {1, 2, 3},
                     {4, 5, 6},
                     {0.125, 0.0625, -1}},
          .appearance = 0x00441019,  // Destroyed, in forest paint, with head lights and engine on.
          .marking = Marking::Ascii("Tank"),
          .capabilities = 2,
          .parts = {{.change = 1, .type = 4096 + 11, .value = 0.75},
                    {.attached = true,
                     .change = 2,
                     .parent = 1,
                     .type = 512,
                     .store = {2, 1, 57, 1, 2, 3, 4}}}};
}

inline Shot Round() {
  return {{1, 2, 3},
          {4, 5, 6},
          {1, 2, 9},
          {1, 2, 77},
          {4e6, 1e6, -4.5e6},
          {1, 2, 3},
          {2, 2, 57, 1, 2, 3, 4},
          1000,
          1100,
          5,
          600};
}
inline Fire Firing() { return {Round(), 55, 1500}; }
inline Detonation Hit() { return {Round(), {4, 5, 6}, 1, {Tank().parts[0]}}; }
inline StartResume Start() { return {{{1, 2, 0}, {kAll, kAll, kAll}, {7, 8}, 40}, {9, 10}}; }
inline StopFreeze Stop() { return {{{1, 2, 0}, {kAll, kAll, kAll}, {7, 8}, 41}, 2, 5}; }

}  // namespace lrd::dis

#endif  // LRD_FEDERATES_DIS_TEST_PDUS_H_
