// A table's rows as CSV or LaTeX.
import { all, make } from "./dom.js";

const textOf = (node) => node.textContent.replace(/\s+/g, " ").trim();
const LATEX = { "\\": "\\textbackslash{}", "~": "\\textasciitilde{}", "^": "\\textasciicircum{}", "<": "\\textless{}", ">": "\\textgreater{}", "|": "\\textbar{}", "−": "$-$", "–": "--", "→": "$\\to$", "[": "{[}", "*": "{*}" };

// Rows of texts. An interval gets a column of its own, and so does a remark.
function cellsOf(head, rows) {
  const columns = [...head.cells].flatMap((heading, at) => {
    if (heading.tagName !== "TH") return [];
    const cells = rows.map((row) => row.cells[at].cloneNode(true));
    const pulled = (selector) => cells.map((cell) => all(selector, cell).map((part) => textOf(cell.removeChild(part))).join(" "));
    const [intervals, remarks, title] = [pulled("small"), pulled("i, mark"), textOf(heading)];
    const values = cells.map(textOf);
    const filled = [[title, ...values], [`${title} interval`, ...intervals], [values.some(Boolean) ? `${title} note` : title, ...remarks]];
    return filled.filter((column) => column.slice(1).some(Boolean));
  });
  return (columns[0] ?? []).map((_, at) => columns.map((column) => column[at]));
}

function asCsv(rows) {
  const cell = (text) => {
    if (/^[+−]?\d{1,3}(,\d{3})*(\.\d+)?$/.test(text)) return text.replace(/[,+]/g, "").replace("−", "-");
    return `"${text.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
  };
  return rows.map((row) => `${row.map(cell).join(",")}\n`).join("");
}

function asLatex(rows) {
  const cell = (text) => text.replace(/[\\~^<>|−–→[*&%$#_{}]/g, (found) => LATEX[found] ?? `\\${found}`);
  const [head, ...body] = rows.map((row) => `${row.map(cell).join(" & ")} \\\\`);
  const opening = `\\begin{tabular}{l${"r".repeat(Math.max(0, (rows[0]?.length ?? 0) - 1))}}`;
  return [opening, "\\toprule", head, "\\midrule", ...body, "\\bottomrule", "\\end{tabular}", ""].join("\n");
}

// Unlike navigator.clipboard, this also works on a page served over plain HTTP.
function copyText(text) {
  const put = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", put, { once: true });
  return document.execCommand("copy");
}

// `table` gives the heading row and the rows to copy, as they are at the time.
export function copyButtons(table) {
  return Object.entries({ CSV: asCsv, LaTeX: asLatex }).map(([name, format]) => {
    const button = make("button", {}, `Copy ${name}`);
    button.addEventListener("click", () => {
      button.textContent = copyText(format(cellsOf(...table()))) ? "Copied" : "Not copied";
      setTimeout(() => button.replaceChildren(`Copy ${name}`), 1200);
    });
    return button;
  });
}
