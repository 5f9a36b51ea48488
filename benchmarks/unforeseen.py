"""A benchmark fails on any exception that Unbundle did not foresee, even one that a retry hid."""

import re
from collections import Counter

# A line of the log, and the lines of its trace, which do not start with a date.
_FAULT = re.compile(r"(?:code=internal_error|Unbundle failed with|broke off|Traceback \().*(?:\n\D.*)*")


def none_unforeseen(*logs: str) -> bool:
    faults = Counter(fault for log in logs for fault in _FAULT.findall(log))
    for fault, times in faults.most_common(10):
        print(f"{times} times: {fault}")
    print(f"{faults.total()} unforeseen exceptions")
    return not faults
