// Appended to a page by drawings_test.py, after `expected`. It uses the page as a user does, through the DOM alone,
// and writes a line for each check.
(() => {
  const lines = [];
  const check = (name, holds) => lines.push(`${holds ? 'ok' : 'FAILED'} ${name}`);
  const all = selector => [...document.querySelectorAll(selector)];
  const one = selector => document.querySelector(selector);
  const canvas = one('#picture');
  const matrix = () => one('#world').getCTM();
  const send = (target, Kind, type, details) => target.dispatchEvent(new Kind(type, {bubbles: true, ...details}));
  const rectangleOf = box => box.querySelector(':scope > .border').getBoundingClientRect();
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

  const click = element => {
    send(element, PointerEvent, 'pointerdown');
    send(element, PointerEvent, 'pointerup');
    send(element, MouseEvent, 'click');
  };

  const type = text => {
    one('#search').value = text;
    send(one('#search'), Event, 'input');
  };

  const boxes = all('.box');
  const placed = boxes.map(box => ({parent: box.parentNode, area: rectangleOf(box)}));
  check('every node has a box', all('.box.operator').length === expected.operators);
  check('no boxes overlap',
    !placed.some((a, i) => placed.slice(0, i).some(b => a.parent === b.parent && overlap(a.area, b.area))));
  check('text stays in its box', boxes.every((box, i) => [...box.querySelectorAll(':scope > text')]
    .every(text => text.getBoundingClientRect().right <= placed[i].area.right + 1)));
  check('every wire has a path', all('.wire').every(wire => wire.getTotalLength() > 0));
  check('it opens at a readable size, on a box',
    matrix().a >= 0.75 && placed.some(({area}) => overlap(area, canvas.getBoundingClientRect())));

  let before = matrix();
  send(canvas, PointerEvent, 'pointerdown', {clientX: 200, clientY: 200});
  send(canvas, PointerEvent, 'pointermove', {clientX: 190, clientY: 180});
  send(canvas, PointerEvent, 'pointerup');
  check('dragging pans', Math.round(matrix().e - before.e) === -10 && Math.round(matrix().f - before.f) === -20);
  before = matrix();
  send(canvas, WheelEvent, 'wheel', {deltaY: -100, ctrlKey: true, clientX: 200, clientY: 200});
  check('the wheel zooms', matrix().a > before.a);

  for (const name of expected.names) {
    type(name);
    send(one('#search'), KeyboardEvent, 'keydown', {key: 'Enter'});
    const found = one('.box.selected');
    check(`searching goes to ${name}`, found && overlap(rectangleOf(found), canvas.getBoundingClientRect()));
    type('');
    click(found.querySelector('.body'));
    check(`the panel shows ${name}`, [name, 'Inputs'].every(text => one('#panel').textContent.includes(text)));
  }
  type('no node has this name');
  check('a search can find nothing', all('.match').length === 0 && one('#count').textContent === '0 found');

  const colours = () => all('.box.operator > rect[fill]').map(head => head.getAttribute('fill')).join();
  const first = colours();
  one('#colours').click();
  check('a profile colours the nodes',
    expected.profile ? colours() !== first && first.includes('#f5553c') : one('#colours').hidden);
  check('no name became markup', document.title !== 'owned' && !one('img') && document.scripts.length === 2);

  document.body.replaceChildren(Object.assign(document.createElement('pre'), {textContent: lines.join('\n')}));
})();
