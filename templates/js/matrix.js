// Sums over a sparse confusion matrix. A view is groups of classes down the side and across the top.

const UNMERGED = 100;
const TILES = 50;
const NEIGHBOURS = 15;

export class Matrix {
  constructor({ model, runs, cells: [rows, columns, counts], order, window, examples }, size) {
    Object.assign(this, { model, runs, order, window, size });
    [this.listed, this.items, this.confidence] = examples ?? [[], [], []];
    let end = 0;
    this.cells = counts.map((n, at) => {
      const start = end;
      end += this.listed[at] ?? 0;
      return { row: rows[at], column: columns[at], n, start, end };
    });
    this.mistakes = this.cells.filter(({ row, column }) => row !== column).sort((a, b) => b.n - a.n);
    [this.trueTotals, this.predictedTotals] = [new Float64Array(size), new Float64Array(size)];
    for (const { row, column, n } of this.cells) {
      this.trueTotals[row] += n;
      this.predictedTotals[column] += n;
    }
  }

  // A cell's count, and the items that the page holds of it.
  find(row, column) {
    const { n = 0, start = 0, end = 0 } = this.cells.find((cell) => cell.row === row && cell.column === column) ?? {};
    return { n, examples: this.items.slice(start, end).map((item, at) => [item, this.confidence[start + at] / 1000]) };
  }

  // The mistakes on which two models differ, the largest difference per run first.
  minus(other) {
    const found = new Map();
    for (const [{ mistakes, runs }, sign] of [[this, 1], [other, -1]]) {
      for (const { row, column, n } of mistakes) {
        const key = row * this.size + column;
        found.set(key, { row, column, n: (found.get(key)?.n ?? 0) + (sign * n) / runs });
      }
    }
    return [...found.values()].filter(({ n }) => Math.abs(n) > 1e-9).sort((a, b) => Math.abs(b.n) - Math.abs(a.n));
  }

  // The classes of the first few of some mistakes, as many as the opening view has.
  windowOn(mistakes) {
    const found = new Set();
    for (const { row, column } of mistakes) {
      if (found.size < this.window.length - 1 && column < this.size - 1) found.add(row).add(column);
    }
    return this.window.length === this.size - 1 || !found.size ? this.window : [...found];
  }

  // Past a hundred classes, neighbours share a tile: a lone cell would be thinner than a pixel.
  whole() {
    const each = this.order.length > UNMERGED ? Math.ceil(this.order.length / TILES) : 1;
    return Array.from({ length: Math.ceil(this.order.length / each) }, (_, at) => this.order.slice(at * each, (at + 1) * each));
  }

  // Some classes, and those most confused with them.
  around(classes) {
    const found = new Set(classes.filter((k) => k < this.size - 1));
    for (const { row, column } of this.mistakes) {
      if (found.size < NEIGHBOURS && column < this.size - 1 && (classes.includes(row) || classes.includes(column))) found.add(row).add(column);
    }
    return [...found].map((k) => [k]);
  }

  // Mode 0 counts, 1 divides by the true total and 2 by the predicted. Tiles of several classes hold only mistakes.
  tiles(down, across, mode) {
    const places = (groups) => new Map(groups.flatMap((group, at) => group.map((k) => [k, at])));
    const [rowOf, columnOf, isMerged] = [places(down), places(across), down[0].length > 1];
    const sums = down.map(() => new Array(across.length).fill(0));
    for (const { row, column, n } of isMerged ? this.mistakes : this.cells) {
      if (rowOf.has(row) && columnOf.has(column)) sums[rowOf.get(row)][columnOf.get(column)] += n;
    }
    const totals = (groups, of) => groups.map((group) => group.reduce((sum, k) => sum + of[k], 0));
    const [byRow, byColumn] = [totals(down, this.trueTotals), totals(across, this.predictedTotals)];
    return sums.map((row, y) => row.map((n, x) => (n && mode ? n / (mode === 1 ? byRow[y] : byColumn[x]) : n)));
  }
}
