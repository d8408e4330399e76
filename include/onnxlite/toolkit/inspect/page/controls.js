// Pan, zoom, the map, selection and search.

const picture = byId('picture');
const world = drawModel();
const view = {x: 0, y: 0, scale: 1};
const marks = {selected: [], match: []};
const pointers = new Map();
let coloursByTime = hasProfile;
let dragged = 0;
let matches = [];
let nextMatch = 0;

const clamp = (number, least, most) => Math.max(least, Math.min(most, number));
const viewport = () => picture.getBoundingClientRect();
const fittingScale = () => Math.min((viewport().width - 40) / world.width, (viewport().height - 40) / world.height);

// Some of the graph always stays in sight.
function moveView(x, y) {
  const {width, height} = viewport();
  const {scale} = view;
  view.x = clamp(x, 40 - world.width * scale, width - 40);
  view.y = clamp(y, 40 - world.height * scale, height - 40);
  byId('world').setAttribute('transform', `translate(${view.x} ${view.y}) scale(${scale})`);
  picture.classList.toggle('far', scale < 0.25);
  const share = (pixels, size) => 100 * clamp(pixels / scale / size, 0, 1);
  Object.assign(byId('map').lastChild.style, {
    left: `${share(-view.x, world.width)}%`,
    right: `${100 - share(width - view.x, world.width)}%`,
    top: `${share(-view.y, world.height)}%`,
    bottom: `${100 - share(height - view.y, world.height)}%`,
  });
}

function centreOn(x, y) {
  moveView(viewport().width / 2 - x * view.scale, viewport().height / 2 - y * view.scale);
}

// The point x, y of the viewport stays where it is.
function zoom(factor, x = viewport().width / 2, y = viewport().height / 2) {
  const before = view.scale;
  view.scale = clamp(before * factor, clamp(fittingScale(), 1e-6, 0.2), 4);
  moveView(x - (x - view.x) * view.scale / before, y - (y - view.y) * view.scale / before);
}

function fit() {
  view.scale = clamp(fittingScale(), 1e-6, 1.3);
  centreOn(world.width / 2, world.height / 2);
}

// A large graph opens at its first box, at a size that can be read.
function showStart() {
  if (fittingScale() > 0.75) return fit();
  const first = allBoxes.reduce((best, box) => (box.y < best.y ? box : best), allBoxes[0]);
  const {width} = viewport();
  const centred = width / 2 - first.x - first.width / 2;
  moveView(world.width < width - 40 ? (width - world.width) / 2 : clamp(centred, width - 20 - world.width, 20), 24);
}

function colourOf(box) {
  if (!box.node) return '#9aa3ad';
  return coloursByTime ? box.node.heat : model.families[box.node.family].colour;
}

// The map is stretched to fill its strip, since most graphs are far taller than wide.
function paintMap() {
  const canvas = byId('map').firstChild;
  canvas.width = canvas.clientWidth;
  canvas.height = canvas.clientHeight;
  const pen = canvas.getContext('2d');
  const paint = (box, colour, least) => {
    const [across, down] = [canvas.width / world.width, canvas.height / world.height];
    pen.fillStyle = colour;
    const [width, height] = [box.width * across, box.textHeight * down].map(size => Math.max(size, least));
    pen.fillRect(box.x * across, box.y * down, width, height);
  };
  for (const box of allBoxes) paint(box, colourOf(box), 2.5);
  for (const element of marks.match) paint(element.box, '#c25e00', 3);
}

function paintColours() {
  for (const box of allBoxes) box.head?.setAttribute('fill', colourOf(box));
  const byTime = [['fused or folded', '#eceef1'], ['fast', '#fff7cd'], ['slower', '#faa684'], ['slowest', '#f5553c']];
  const entries = coloursByTime ? byTime : model.families.map(({name, colour}) => [name, colour]);
  byId('legend').replaceChildren(...entries.map(([name, colour]) => {
    const swatch = make('span', '', name);
    swatch.style.background = colour;
    return swatch;
  }));
  byId('colours').textContent = coloursByTime ? 'Colour by family' : 'Colour by time';
  paintMap();
}

function mark(kind, elements) {
  for (const element of marks[kind]) element.classList.remove(kind);
  for (const element of elements) element.classList.add(kind);
  marks[kind] = elements;
}

// A weight has no box, so its readers stand for it; any other value starts at its producer.
function boxesOf(item) {
  if (isNode(item)) return item.boxes;
  const nodes = item.producer >= 0 ? [item.producer] : item.boxes.length ? [] : item.consumers;
  return [...nodes.flatMap(id => model.nodes[id].boxes), ...item.boxes];
}

function select(item) {
  const values = isNode(item) ? [...item.inputs, ...item.outputs].flatMap(id => model.values[id] ?? []) : [item];
  mark('selected', [...boxesOf(item).map(box => box.element), ...values.flatMap(value => value.paths)]);
  (isNode(item) ? showNode : showValue)(item);
}

function goTo(item) {
  select(item);
  const [box] = boxesOf(item);
  if (box) {
    view.scale = Math.max(view.scale, 1);
    centreOn(box.x + box.width / 2, box.y + box.textHeight / 2);
  }
}

function clearSelection() {
  mark('selected', []);
  if (byId('search').value) showMatches(matches);
  else showModel();
}

function search() {
  const query = byId('search').value.toLowerCase();
  const has = text => query !== '' && text.toLowerCase().includes(query);
  const nodes = model.nodes.filter(node => node.boxes.length && (has(node.op) || has(node.name)));
  // Exporters name a value after its node, which need not be listed twice.
  const listed = new Set(nodes);
  matches = [...nodes, ...model.values.filter(value => has(value.name) && !listed.has(model.nodes[value.producer]))];
  nextMatch = 0;
  mark('match', matches.flatMap(boxesOf).map(box => box.element));
  byId('count').textContent = query ? `${matches.length} found` : '';
  clearSelection();
  paintMap();
}

function goToNextMatch() {
  if (!matches.length) return;
  byId('count').textContent = `${nextMatch + 1} of ${matches.length}`;
  goTo(matches[nextMatch]);
  nextMatch = (nextMatch + 1) % matches.length;
}

function followAddress() {
  const wanted = new URLSearchParams(`name=${location.hash.slice(1)}`).get('name');
  const item = wanted && [...model.nodes, ...model.values].find(({name}) => name === wanted);
  if (item) goTo(item);
}

// One pointer pans, and two zoom.
function drag(event) {
  const last = pointers.get(event.pointerId);
  if (!last) return;
  const other = [...pointers.values()].find(pointer => pointer !== last);
  const distance = from => Math.hypot(from.clientX - other.clientX, from.clientY - other.clientY) || 1;
  const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
  dragged += Math.abs(dx) + Math.abs(dy);
  if (other) zoom(distance(event) / distance(last), other.clientX - viewport().x, other.clientY - viewport().y);
  else moveView(view.x + dx, view.y + dy);
  pointers.set(event.pointerId, event);
}

function onWheel(event) {
  event.preventDefault();
  const unit = event.deltaMode ? 30 : 1;
  const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
  if (event.ctrlKey || event.metaKey) {
    zoom(Math.exp(-clamp(dy, -25, 25) / 100), event.clientX - viewport().x, event.clientY - viewport().y);
  } else {
    moveView(view.x - dx, view.y - dy);
  }
}

function onClick(event) {
  if (dragged > 5) return;
  const box = event.target.closest('.box')?.box;
  if (box && !event.target.classList.contains('frame')) select(box.node ?? model.values[box.subject]);
  else clearSelection();
}

function onKey(event) {
  if (event.target === byId('search') || event.ctrlKey || event.metaKey || event.altKey) return;
  const pan = (dx, dy) => () => moveView(view.x + dx, view.y + dy);
  const action = {
    '/': () => byId('search').focus(),
    '+': () => zoom(1.4), '=': () => zoom(1.4), '-': () => zoom(1 / 1.4), '0': fit,
    ArrowUp: pan(0, 80), ArrowDown: pan(0, -80), ArrowLeft: pan(80, 0), ArrowRight: pan(-80, 0),
    PageUp: pan(0, 0.9 * viewport().height), PageDown: pan(0, -0.9 * viewport().height),
    Escape: clearSelection,
  }[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
}

function onMap(event) {
  const {x, y, width, height} = byId('map').getBoundingClientRect();
  if (event.buttons) centreOn((event.clientX - x) / width * world.width, (event.clientY - y) / height * world.height);
}

picture.onpointerdown = event => {
  dragged = 0;
  pointers.set(event.pointerId, event);
};
picture.onclick = onClick;
picture.addEventListener('wheel', onWheel, {passive: false});
window.onpointermove = drag;
window.onpointerup = window.onpointercancel = event => pointers.delete(event.pointerId);
window.onkeydown = onKey;
window.onhashchange = followAddress;
window.onresize = () => {
  moveView(view.x, view.y);
  paintMap();
};
byId('map').onpointerdown = byId('map').onpointermove = onMap;
byId('zoom-in').onclick = () => zoom(1.4);
byId('zoom-out').onclick = () => zoom(1 / 1.4);
byId('fit').onclick = fit;
byId('search').oninput = search;
byId('search').onkeydown = event => {
  if (event.key === 'Enter') goToNextMatch();
};
byId('colours').hidden = !hasProfile;
byId('colours').onclick = () => {
  coloursByTime = !coloursByTime;
  paintColours();
};

document.title = document.querySelector('h1').textContent = model.title || 'Model';
paintColours();
showModel();
showStart();
followAddress();
