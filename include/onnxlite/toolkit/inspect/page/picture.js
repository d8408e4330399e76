// Measures the boxes, and turns them and their wires into SVG elements.

const headHeight = 21;
const lineHeight = 13;
const labelHeight = 17;
const padding = 14;
const captionHeight = 26;
const mostLabels = 6;  // Under one box.
const mostNestedBoxes = 30;  // A larger subgraph would make its node too wide to take in.

const byId = id => document.getElementById(id);
const ruler = document.createElement('canvas').getContext('2d');
const allBoxes = [];

function textWidth(text, font = '10px') {
  ruler.font = `${font} Helvetica, Arial, sans-serif`;
  return ruler.measureText(text).width;
}

// Text from the model only ever becomes textContent.
function addShape(parent, tag, attributes, text) {
  const shape = document.createElementNS(byId('picture').namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  if (text !== undefined) shape.textContent = text;
  return parent.appendChild(shape);
}

// Side by side, each with a caption. Returns the size of the whole.
function measureFrames(graphs) {
  let width = 0;
  let height = 0;
  for (const graph of graphs) {
    measureGraph(graph);
    graph.frameWidth = Math.max(graph.width, textWidth(graph.caption, 'bold 12px')) + 2 * padding;
    graph.frameHeight = graph.height + captionHeight + padding;
    width += graph.frameWidth + padding;
    height = Math.max(height, graph.frameHeight + padding);
  }
  return {width: width && width + padding, height};
}

function measureBox(box) {
  box.node = box.kind === 'operator' ? model.nodes[box.subject] : null;
  box.details = box.lines.slice(1).map((text, i) => ({text, style: i === 0 ? 'name' : 'weight'}));
  box.details.push({text: box.node?.time, style: 'time'});
  const subgraphs = (box.node?.subgraphs ?? []).map(id => model.graphs[id]);
  for (const graph of subgraphs) box.details.push({text: !graph.isNested && `${graph.name} \u2192`, style: 'aside'});
  box.details = box.details.filter(line => line.text);
  box.frames = subgraphs.filter(graph => graph.isNested);
  const frames = measureFrames(box.frames);
  const title = textWidth(box.lines[0], box.kind === 'elsewhere' ? '10px' : 'bold 12px');
  box.width = Math.max(44, title + 20, frames.width, ...box.details.map(line => textWidth(line.text) + 12));
  box.textHeight = headHeight + (box.details.length && box.details.length * lineHeight + 5);
  box.height = box.textHeight + (frames.height && frames.height + 6);
  box.outgoing = [];
  box.incoming = [];
}

// All readers of a value branch off one trunk.
function addTrunk(graph, wire, vertices) {
  const source = graph.boxes[wire.from];
  const lowest = wire.to.reduce((rank, to) => Math.max(rank, graph.boxes[to].rank), source.rank);
  wire.trunk = [source.vertex];
  for (let rank = source.rank + 1; rank < lowest; ++rank) {
    const vertex = makeVertex(rank, 0, 0, null);
    link(wire.trunk.at(-1), vertex);
    wire.trunk.push(vertex);
    vertices.push(vertex);
  }
  wire.ends = wire.to.map(to => {
    const box = graph.boxes[to];
    const end = {wire, box, from: wire.trunk[box.rank - source.rank - 1]};
    link(end.from, box.vertex);
    box.incoming.push(end);
    return end;
  });
}

function measureGraph(graph) {
  graph.boxes.forEach(measureBox);
  for (const wire of graph.wires) {
    wire.room = Math.max(textWidth(model.values[wire.value].label) + 10, 14);
    graph.boxes[wire.from].outgoing.push(wire);
  }
  const vertices = graph.boxes.map(box => {
    if (box.outgoing.length > mostLabels) box.outgoing.forEach(wire => { wire.room = 6; });
    box.room = box.outgoing.reduce((sum, wire) => sum + wire.room, 0);
    if (box.outgoing.length > 1) box.width = Math.max(box.width, box.room);
    box.vertex = makeVertex(box.rank, Math.max(box.width, box.room), box.height + (box.room && labelHeight), box);
    return box.vertex;
  });
  graph.wires.forEach(wire => addTrunk(graph, wire, vertices));
  Object.assign(graph, layOut(vertices));
}

// Wires leave and arrive in the order of the places that they join, so that they do not cross at the box.
function placePorts(box) {
  const {x} = box.vertex;
  const heading = wire => (wire.trunk[1] ?? wire.ends[0].box.vertex).x;
  let left = x - box.room / 2;
  for (const wire of box.outgoing.sort((a, b) => heading(a) - heading(b))) {
    wire.x = left + wire.room / 2;
    left += wire.room;
  }
  const step = Math.min(18, (box.width - 16) / box.incoming.length);
  box.incoming.sort((a, b) => a.from.x - b.from.x).forEach((end, i) => {
    end.x = x + (i - (box.incoming.length - 1) / 2) * step;
  });
}

function pathOf(wire) {
  const xOf = vertex => (vertex.box ? wire.x : vertex.x);
  const curve = (from, x, y) => {
    const middle = (from.bottom + y) / 2;
    return x === xOf(from) ? '' : `V${from.bottom}C${xOf(from)} ${middle} ${x} ${middle} ${x} ${y}`;
  };
  const [source] = wire.trunk;
  let path = `M${wire.x} ${source.top + source.box.height}`;
  for (let i = 1; i < wire.trunk.length; ++i) path += curve(wire.trunk[i - 1], wire.trunk[i].x, wire.trunk[i].top);
  path += `V${wire.trunk.at(-1).bottom}`;
  for (const {from, x, box} of wire.ends) {
    const y = box.vertex.top;
    path += `M${xOf(from)} ${from.bottom}${curve(from, x, y - 6)}V${y - 1}m-3 -5l3 5l3 -5`;
  }
  return path;
}

function drawBox(parent, box, origin) {
  const {width, height} = box;
  const left = box.vertex.x - width / 2;
  box.x = origin.x + left;
  box.y = origin.y + box.vertex.top;
  box.element = addShape(parent, 'g', {class: `box ${box.kind}`, transform: `translate(${left} ${box.vertex.top})`});
  box.element.box = box;
  allBoxes.push(box);
  const rx = box.node ? 4 : headHeight / 2;
  addShape(box.element, 'rect', {class: 'body', width, height, rx});
  if (box.node) box.head = addShape(box.element, 'rect', {width, height: headHeight, rx});
  addShape(box.element, 'rect', {class: 'border', width, height, rx});
  // Over wide subgraphs too, the text stays where the wires arrive.
  const textLeft = box.frames.length ? (width - Math.max(0, ...box.details.map(line => textWidth(line.text)))) / 2 : 6;
  addShape(box.element, 'text', {class: 'title', x: width / 2, y: 14.5}, box.lines[0]);
  box.details.forEach(({text, style}, i) => {
    addShape(box.element, 'text', {class: style, x: textLeft, y: headHeight + (i + 1) * lineHeight - 1}, text);
  });
  drawFrames(box.element, box.frames, padding, box.textHeight + 6, box);
  (box.node ?? model.values[box.subject]).boxes.push(box);
}

function drawFrames(parent, graphs, left, top, origin) {
  let x = left;
  for (const graph of graphs) {
    addShape(parent, 'rect', {class: 'frame', x, y: top, width: graph.frameWidth, height: graph.frameHeight, rx: 6});
    addShape(parent, 'text', {class: 'caption', x: x + 10, y: top + 17}, graph.caption);
    drawGraph(parent, graph, x + (graph.frameWidth - graph.width) / 2, top + captionHeight, origin);
    x += graph.frameWidth + padding;
  }
}

function drawGraph(parent, graph, x, y, origin) {
  const group = addShape(parent, 'g', {transform: `translate(${x} ${y})`});
  graph.boxes.forEach(placePorts);
  for (const wire of graph.wires) {
    model.values[wire.value].paths.push(addShape(group, 'path', {class: 'wire', d: pathOf(wire)}));
  }
  for (const wire of graph.wires) {
    const {box, top} = wire.trunk[0];
    const {label} = model.values[wire.value];
    if (label && box.outgoing.length <= mostLabels) {
      addShape(group, 'text', {class: 'label', x: wire.x, y: top + box.height + 14}, label);
    }
  }
  graph.boxes.forEach(box => drawBox(group, box, {x: origin.x + x, y: origin.y + y}));
}

// Subgraphs follow the graph around them in the list, so going backwards meets the inner ones first.
function chooseNesting() {
  for (const graph of model.graphs.slice().reverse()) {
    const inner = graph.boxes.flatMap(box => (box.kind === 'operator' ? model.nodes[box.subject].subgraphs : []));
    graph.size = inner.reduce((sum, id) => sum + model.graphs[id].size, graph.boxes.length);
    const owner = model.nodes[graph.owner];
    graph.isNested = Boolean(owner) && graph.size <= mostNestedBoxes;
    graph.caption = owner ? graph.name : `function ${graph.name}`;
    if (owner && !graph.isNested) graph.caption += ` of ${owner.name.slice(-40) || owner.op.slice(0, 40)}`;
  }
}

// Large subgraphs and local functions stand to the right of the main graph. Returns the size of the whole.
function drawModel() {
  for (const item of [...model.nodes, ...model.values]) Object.assign(item, {boxes: [], paths: []});
  chooseNesting();
  const [main, ...others] = model.graphs.filter(graph => !graph.isNested);
  measureGraph(main);
  const frames = measureFrames(others);
  const gap = frames.width && 60;
  drawGraph(byId('world'), main, 0, 0, {x: 0, y: 0});
  drawFrames(byId('world'), others, main.width + gap, 0, {x: 0, y: 0});
  return {width: Math.max(main.width + gap + frames.width, 1), height: Math.max(main.height, frames.height, 1)};
}
