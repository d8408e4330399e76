// Orders and places boxes that already have their rows.

// A vertex is a box, or a place where a wire passes a row. Every link joins neighbouring rows.
function makeVertex(rank, width, height, box) {
  return {rank, width, height, box, above: [], below: [], position: -1, x: 0};
}

function link(upper, lower) {
  upper.below.push(lower);
  lower.above.push(upper);
}

function numberRow(row) {
  row.forEach((vertex, position) => { vertex.position = position; });
}

// A depth-first walk keeps each branch together, which is a good order to start from.
function firstOrder(vertices) {
  const top = vertices.reduce((rank, vertex) => Math.min(rank, vertex.rank), Infinity);
  const bottom = vertices.reduce((rank, vertex) => Math.max(rank, vertex.rank), -Infinity);
  const rows = Array.from({length: Math.max(bottom - top + 1, 0)}, () => []);
  const stack = vertices.filter(vertex => !vertex.above.length).sort((a, b) => a.rank - b.rank).reverse();
  while (stack.length) {
    const vertex = stack.pop();
    if (vertex.position < 0) {
      vertex.position = rows[vertex.rank - top].push(vertex) - 1;
      for (let i = vertex.below.length - 1; i >= 0; --i) stack.push(vertex.below[i]);
      // A source in the middle of the graph goes beside what it feeds.
      for (const upper of vertex.above) if (!upper.above.length) stack.push(upper);
    }
  }
  return rows;
}

// Counts inversions with a Fenwick tree.
function countCrossings(rows) {
  let crossings = 0;
  for (let r = 1; r < rows.length; ++r) {
    const tree = new Int32Array(rows[r].length + 1);
    let seen = 0;
    for (const upper of rows[r - 1]) {
      for (const lower of upper.below) {
        crossings += seen;
        for (let i = lower.position + 1; i > 0; i -= i & -i) crossings -= tree[i];
      }
      for (const lower of upper.below) {
        for (let i = lower.position + 1; i < tree.length; i += i & -i) ++tree[i];
        ++seen;
      }
    }
  }
  return crossings;
}

// Sorts by the mean position of the neighbours. A vertex with none keeps its place.
function sortRow(row, side, flipsTies) {
  const linked = row.filter(vertex => vertex[side].length);
  for (const vertex of linked) {
    vertex.mean = vertex[side].reduce((sum, other) => sum + other.position, 0) / vertex[side].length;
  }
  linked.sort((a, b) => a.mean - b.mean || (flipsTies ? b.position - a.position : 0));
  let next = 0;
  row.forEach((vertex, position) => { if (vertex[side].length) row[position] = linked[next++]; });
  numberRow(row);
}

function reduceCrossings(rows, sweeps) {
  let best = rows.map(row => row.slice());
  let fewest = countCrossings(rows);
  for (let sweep = 0; sweep < sweeps && fewest > 0; ++sweep) {
    const downwards = sweep % 2 === 1;
    for (const row of downwards ? rows : rows.slice().reverse()) {
      sortRow(row, downwards ? 'above' : 'below', sweep % 6 >= 4);
    }
    const crossings = countCrossings(rows);
    if (crossings < fewest) {
      fewest = crossings;
      best = rows.map(row => row.slice());
    }
  }
  best.forEach(numberRow);
  return best;
}

// What follows is the method of Brandes and Koepf (2002). Each vertex joins the block of a median neighbour, unless
// that would bend a long wire.
function alignRow(row, side) {
  const passing = vertex => (!vertex.box && vertex[side].find(other => !other.box)) || null;
  let limit = Infinity;
  for (let i = row.length - 1; i >= 0; --i) {
    row[i].limit = limit;
    if (passing(row[i])) limit = passing(row[i]).position;
  }
  let taken = -1;
  for (const vertex of row) {
    const others = vertex[side].slice().sort((a, b) => a.position - b.position);
    const medians = [others[(others.length - 1) >> 1], others[others.length >> 1]];
    const partner = (passing(vertex) ? [passing(vertex)] : medians)
      .find(other => other && other.position > taken && other.position < vertex.limit);
    vertex.block = partner ? partner.block : {x: 0, waiting: 0, right: []};
    if (partner) taken = partner.position;
  }
}

function distanceBetween(a, b) {
  return (a.width + b.width) / 2 + (a.box && b.box ? 22 : a.box || b.box ? 16 : 9);
}

// Pushes the blocks to the left, then draws each back towards those on its right.
function compact(rows) {
  for (const row of rows) {
    for (let i = 1; i < row.length; ++i) {
      row[i - 1].block.right.push([row[i].block, distanceBetween(row[i - 1], row[i])]);
      ++row[i].block.waiting;
    }
  }
  const order = [...new Set(rows.filter(row => row.length).map(row => row[0].block))].filter(block => !block.waiting);
  for (const block of order) {
    for (const [other, distance] of block.right) {
      other.x = Math.max(other.x, block.x + distance);
      if (--other.waiting === 0) order.push(other);
    }
  }
  for (const block of order.reverse()) {
    if (block.right.length) {
      block.x = block.right.reduce((x, [other, distance]) => Math.min(x, other.x - distance), Infinity);
    }
  }
}

// Aligns towards each of four corners, and takes the mean of the two middle results.
function placeColumns(rows) {
  const vertices = rows.flat();
  const results = [];
  for (const [side, sign] of [['above', 1], ['above', -1], ['below', 1], ['below', -1]]) {
    const turned = rows.map(row => (sign > 0 ? row : row.slice().reverse()));
    if (side === 'below') turned.reverse();
    turned.forEach(numberRow);
    turned.forEach(row => alignRow(row, side));
    compact(turned);
    results.push(vertices.map(vertex => sign * vertex.block.x));
  }
  vertices.forEach((vertex, i) => {
    const choices = results.map(result => result[i]).sort((a, b) => a - b);
    vertex.x = (choices[1] + choices[2]) / 2;
  });
}

// Gives each vertex its x, and the top and bottom of its row. Returns the size of the whole.
function layOut(vertices) {
  const rows = reduceCrossings(firstOrder(vertices), vertices.length > 100000 ? 4 : 24);
  placeColumns(rows);
  const left = vertices.reduce((x, vertex) => Math.min(x, vertex.x - vertex.width / 2), Infinity);
  let width = 0;
  let height = 0;
  rows.forEach((row, r) => {
    // A wire that moves far sideways needs more height to be told from its neighbours.
    const shift = row.reduce((most, vertex) =>
      vertex.above.reduce((far, upper) => Math.max(far, Math.abs(upper.x + left - vertex.x)), most), 0);
    const top = r === 0 ? 0 : height + Math.min(16 + shift / 9, 90);
    height = top + row.reduce((most, vertex) => Math.max(most, vertex.height), 0);
    for (const vertex of row) {
      Object.assign(vertex, {x: vertex.x - left, top, bottom: height});
      width = Math.max(width, vertex.x + vertex.width / 2);
    }
  });
  return {width, height};
}
