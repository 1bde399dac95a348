#ifndef LRD_ERROR_H_
#define LRD_ERROR_H_

#include <stdexcept>
#include <string>

#define LRD_API __attribute__((visibility("default")))

namespace lrd {

// What every SDK call throws. what() says what happened and, where it can, what to do.
class LRD_API Error : public std::runtime_error {
 public:
  enum class Code {
    // The call was refused and changed nothing. The federate may carry on.
    kInvalidArgument,  // Such as a time in the past, or a value of another type.
    kNotFound,         // No such value, parameter, federation, file or interface.
    kAlreadyExists,    // The name is taken.
    kWrongState,       // Such as advancing from within a callback.

    // The wait ended early. What it waited for is still under way: repeat the call to go on.
    kTimedOut,
    kCancelled,

    // This federate is out of the run, and every further call throws the same error.
    kRunFailed,      // The run was stopped, or a federate was lost, perhaps this one.
    kLimitExceeded,  // A limit on memory or microsteps. A refused send alone is not the end.
    kRefused,        // The credential was not accepted.
    kUnavailable,    // The services or the other members cannot be reached.
    kInternal,
  };

  Error(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}

  Code code() const { return code_; }

 private:
  Code code_;
};

}  // namespace lrd

#endif  // LRD_ERROR_H_
