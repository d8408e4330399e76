"""Prints how many tests of a JUnit report passed, failed, were skipped, and failed as they are known to."""

import sys
from collections import Counter
from xml.etree import ElementTree


def outcome(test: ElementTree.Element) -> str:
    if test.find("failure") is not None or test.find("error") is not None:
        return "failed"
    if (skipped := test.find("skipped")) is not None:
        return "known" if skipped.get("type") == "pytest.xfail" else "skipped"
    return "passed"


if __name__ == "__main__":
    counts = Counter(map(outcome, ElementTree.parse(sys.argv[1]).iter("testcase")))
    print(counts["passed"], counts["failed"], counts["skipped"], counts["known"])
