// A table's rows as CSV or LaTeX.

const textOf = (node) => node.textContent.replace(/\s+/g, " ").trim();
const LATEX = { "\\": "\\textbackslash{}", "~": "\\textasciitilde{}", "^": "\\textasciicircum{}", "<": "\\textless{}", ">": "\\textgreater{}", "|": "\\textbar{}", "−": "$-$", "–": "--", "→": "$\\to$", "[": "{[}", "*": "{*}" };

// Rows of texts. An interval gets a column of its own.
export function cellsOf(head, rows) {
  const columns = [...head.cells].flatMap((heading, at) => {
    if (heading.tagName !== "TH") return [];
    const intervals = rows.map((row) => row.cells[at].querySelector("small")?.textContent ?? "");
    const values = rows.map((row, index) => textOf(row.cells[at]).replace(` ${intervals[index] || "\0"}`, ""));
    const column = [textOf(heading), ...values];
    return intervals.some(Boolean) ? [column, [`${column[0]} interval`, ...intervals]] : [column];
  });
  return columns[0].map((_, at) => columns.map((column) => column[at]));
}

export function asCsv(rows) {
  const cell = (text) => {
    if (/^[+−]?\d{1,3}(,\d{3})*(\.\d+)?$/.test(text)) return text.replace(/[,+]/g, "").replace("−", "-");
    return `"${text.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
  };
  return rows.map((row) => `${row.map(cell).join(",")}\n`).join("");
}

export function asLatex(rows) {
  const cell = (text) => text.replace(/[\\~^<>|−–→[*&%$#_{}]/g, (found) => LATEX[found] ?? `\\${found}`);
  const [head, ...body] = rows.map((row) => `${row.map(cell).join(" & ")} \\\\`);
  const opening = `\\begin{tabular}{l${"r".repeat(rows[0].length - 1)}}`;
  return [opening, "\\toprule", head, "\\midrule", ...body, "\\bottomrule", "\\end{tabular}", ""].join("\n");
}

// Unlike navigator.clipboard, this also works on a page served over plain HTTP.
export function copyText(text) {
  const put = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", put, { once: true });
  return document.execCommand("copy");
}
