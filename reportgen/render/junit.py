"""The gate as JUnit XML, which GitLab and Jenkins show: a test case for each rule and model."""

from xml.etree import ElementTree

from reportgen.content.blocks import Report
from reportgen.wording import printable


def render(report: Report) -> str:
    failures = sum(not check.passed for check in report.rulings)
    counts = {"tests": str(len(report.rulings)), "failures": str(failures), "errors": "0"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name=_text(report.title))
    for check in report.rulings:
        case = ElementTree.SubElement(
            suite, "testcase", classname=_text(check.subject), name=_text(check.rule), time="0"
        )
        if check.passed:
            ElementTree.SubElement(case, "system-out").text = _text(check.text)
        else:  # GitLab shows the element's text, and Jenkins its message.
            ElementTree.SubElement(case, "failure", message=_text(check.text)).text = _text(check.text)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _text(text: str) -> str:
    """The text without the characters that XML forbids: control characters, and these two."""
    return printable(text).replace("\ufffe", " ").replace("\uffff", " ")
