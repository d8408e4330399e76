// The panel that describes the model, a node, a value or the results of a search.

const mostRows = 200;
const hasProfile = model.nodes.some(node => node.time);

// Strings become text nodes.
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function linkTo(item, text) {
  const anchor = make('a', '', text);
  anchor.tabIndex = 0;
  anchor.onclick = () => goTo(item);
  anchor.onkeydown = event => event.key === 'Enter' && goTo(item);
  return anchor;
}

const line = (className, content) => make('div', className, ...[content].flat());
const row = (first, ...details) => make('div', 'row', line('', first), ...details.map(text => line('detail', text)));
const nodeLink = node => linkTo(node, `${node.op} ${node.name}`);
const nodeRow = node => row(linkTo(node, node.op), node.name, node.time ?? '');
const valueRow = value => row(linkTo(value, value.name), value.preview);

function section(title, items, makeRow) {
  const rest = items.length > mostRows ? [row(`and ${items.length - mostRows} more`)] : [];
  return items.length ? [make('h3', '', title), ...items.slice(0, mostRows).map(makeRow), ...rest] : [];
}

function showInPanel(title, ...parts) {
  byId('panel').replaceChildren(make('h2', '', title), ...parts.flat());
  byId('panel').scrollTop = 0;
}

function inputRow(node, id, index) {
  const role = make('b', '', `${node.roles[index] ?? index}  `);
  if (id < 0) return row([role, 'left out']);
  const value = model.values[id];
  const source = value.producer < 0 ? [] : ['from ', nodeLink(model.nodes[value.producer])];
  return row([role, linkTo(value, value.name)], value.preview, source);
}

function outputRow(id) {
  if (id < 0) return row('left out');
  const value = model.values[id];
  const readers = value.consumers.slice(0, 12).map(reader => ['to ', nodeLink(model.nodes[reader])]);
  const rest = value.consumers.length > readers.length ? `and ${value.consumers.length - readers.length} more` : '';
  return row(linkTo(value, value.name), value.preview, ...readers, rest);
}

function graphRow(id) {
  const {caption, boxes} = model.graphs[id];
  const [top] = boxes.filter(box => box.node).sort((a, b) => a.rank - b.rank);
  return row(top ? linkTo(top.node, caption) : caption);
}

function showNode(node) {
  const owner = model.nodes[model.graphs[node.graph].owner];
  showInPanel(node.op,
    make('div', '', node.name),
    [node.domain, node.doc].map(text => make('div', 'detail', text)),
    section('Time', hasProfile ? [node.time || 'No step of its own: fused with another node, or folded away'] : [], text => row(text)),
    section('Inside', owner ? [owner] : [], nodeRow),
    section('Contains', node.body < 0 ? node.subgraphs : [node.body], graphRow),
    section('Attributes', node.attributes, ({name, text}) => row([make('b', '', `${name}  `), text])),
    section('Inputs', node.inputs, (id, index) => inputRow(node, id, index)),
    section('Outputs', node.outputs, outputRow));
}

function showValue(value) {
  showInPanel(value.name,
    make('div', '', value.preview),
    section('Produced by', value.producer < 0 ? [] : [model.nodes[value.producer]], nodeRow),
    section('Read by', value.consumers, id => nodeRow(model.nodes[id])));
}

function showModel() {
  const counts = new Map();
  for (const node of model.nodes) counts.set(node.op, (counts.get(node.op) ?? 0) + 1);
  const slowest = model.nodes.filter(node => node.time).sort((a, b) => b.seconds - a.seconds).slice(0, 15);
  showInPanel(model.title || 'Model',
    make('div', 'detail', `${model.nodes.length} nodes`),
    section('Slowest nodes', slowest, nodeRow),
    section('Inputs', model.graphs[0].inputs, id => valueRow(model.values[id])),
    section('Outputs', model.graphs[0].outputs, id => valueRow(model.values[id])),
    section('Operators', [...counts].sort((a, b) => b[1] - a[1]), ([op, count]) => row(`${count} \u00d7 ${op}`)));
}

function showMatches(matches) {
  showInPanel(matches.length ? 'Search' : 'Nothing matches',
    section('Nodes', matches.filter(isNode), nodeRow),
    section('Values', matches.filter(item => !isNode(item)), valueRow));
}

function isNode(item) {
  return 'op' in item;
}
