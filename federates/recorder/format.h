// How a recording is laid out. docs/recordings.md is its manual.

#ifndef LRD_FEDERATES_RECORDER_FORMAT_H_
#define LRD_FEDERATES_RECORDER_FORMAT_H_

#include <cstdint>

namespace lrd::recorder {

inline constexpr int64_t kApplicationId = 0x4c524452;  // "LRDR"
// It covers the tables, sdk::Call's numbers, the encoding of fields, and v1::Task.
inline constexpr int64_t kFormatVersion = 1;

// A call's id is its federate's, shifted by this, plus its own number. So each federate's calls lie
// together and in order, with no index to keep up.
inline constexpr int kFederateShift = 40;

inline constexpr char kTables[] = R"(
  CREATE TABLE run (task BLOB NOT NULL);
  CREATE TABLE modules (path TEXT NOT NULL, text BLOB NOT NULL);
  CREATE TABLE federates (id INTEGER PRIMARY KEY, name TEXT NOT NULL, incarnation INTEGER NOT NULL);
  CREATE TABLE classes (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
  CREATE TABLE calls (
    id INTEGER PRIMARY KEY, kind INTEGER, flags INTEGER, time_ns INTEGER, microstep INTEGER,
    clock_ns INTEGER, callback INTEGER, object INTEGER, class INTEGER, name TEXT, fields BLOB);
)";

// The columns of `calls`.
enum Column {
  kId,
  kKind,
  kFlags,
  kTime,
  kMicrostep,
  kClock,
  kCallback,
  kObject,
  kClass,
  kName,
  kFields,
  kColumns
};

}  // namespace lrd::recorder

#endif  // LRD_FEDERATES_RECORDER_FORMAT_H_
