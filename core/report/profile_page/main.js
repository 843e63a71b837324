// Draws the page from the JSON that core/report/profile_html.cpp puts into it.

function launchFacts({launches: [launch], counts}) {
  const bytes = (count) => count && plural(count, 'byte');
  if (!launch) {
    return facts([['launches', formatCount(counts.launches ?? 0)],
                  ['copied to the device', bytes(counts.bytes_to_device)],
                  ['copied to the host', bytes(counts.bytes_to_host)],
                  ['copied within the device', bytes(counts.bytes_within_device)]]);
  }
  const limit = launch.occupancy_limit && `, limited by ${launch.occupancy_limit}`;
  return facts([['grid', `${plural(launch.blocks, 'block')} of ${plural(launch.threads_per_block, 'thread')}`],
                ['shared memory', bytes(launch.shared_bytes)],
                ['moved', bytes(launch.bytes_moved)],
                ['occupancy', formatPercent(launch.occupancy) + limit]]);
}

function overlapCard({overlaps}) {
  const title = ({name, file, line}) => line ? `${name} at ${file}:${line}` : name;
  return overlaps.length > 0 && el('div.card', el('h3', 'Free to overlap'), el('ul.overlaps',
    overlaps.map(({first, second}) => el('li', `${title(first)} and ${title(second)}`))));
}

// The lines near those that ran, so that the host's code does not push the kernels apart.
function numbersToShow(counted, length) {
  const [before, after] = [4, 3];
  const numbers = new Set(counted.flatMap((number) =>
    Array.from({length: before + after + 1}, (_, index) => number - before + index)));
  return [...numbers].filter((number) => counted.includes(number) || (number > 0 && number <= length))
    .sort((a, b) => a - b);
}

// Fills `openers` with a function for each of the view's lines, which shows that line's pictures.
function sourceCard(view, lines, source, openers) {
  const texts = source?.split(/\r?\n/) ?? [];
  const titles = view.columns.slice(1);
  const byNumber = new Map(lines.map((line) => [line.line, line]));
  const row = (number) => {
    const line = byNumber.get(number);
    const index = view.lines.indexOf(line);
    const wastes = view.wastes.filter((waste) => waste.index === index);
    const node = el('tr', el('td.line.number', `${number || ''}`), el('td.text', texts[number - 1]),
      titles.map((title, column) => el('td.number', {title}, view.cells[index]?.[column + 1])));
    node.classList.toggle('wasteful', wastes.length > 0);
    if (wastes.length > 0 || line?.examples.length > 0) {
      openers[index] = () => {
        document.querySelector('.details')?.remove();
        document.querySelector('[aria-expanded]')?.removeAttribute('aria-expanded');
        node.setAttribute('aria-expanded', true);
        node.after(el('tr.details', el('td', {colspan: titles.length + 2},
          line.examples.map(requestFigure), wastes.map(({words}) => el('p', `This line ${words}.`)))));
        return node;
      };
      node.classList.add('opens');
      fill(node, {tabindex: 0, click: openers[index],
                  keydown: (event) => event.key === 'Enter' && openers[index]()}, []);
    }
    return node;
  };
  const rows = numbersToShow([...byNumber.keys()], texts.length).map((number, index, numbers) =>
    [index > 0 && number > numbers[index - 1] + 1 && el('tr.gap', el('td'), el('td', '⋮')), row(number)]);
  return el('div.card.source', el('h3', lines[0].file || 'Lines with no name'),
    table(['', '', ...titles.map((title) => `>${title}`)], rows));
}

function drawView(profile, view, body) {
  const openers = [];
  const sources = [...groupBy(view.lines, (line) => line.path)].map(([path, lines]) =>
    sourceCard(view, lines, profile.sources[path], openers));
  const wastes = view.wastes.slice(0, 8).map(({index, words}) => {
    const {file, line} = view.lines[index];
    const show = () => openers[index]().scrollIntoView({block: 'start'});
    return el('li', el('button', {click: show}, `${file}:${line}`), ` ${words}`);
  });
  body.replaceChildren(el('div',
    el('div.card', launchFacts(view), profile.views.length === 2 && view === profile.views[0] &&
      launchFacts(profile.views[1])),
    estimateCards(profile, view),
    el('div.card', el('h3', wastes.length > 0 ? 'The lines that waste most' : 'No line wastes much'),
      el('ol.wastes', wastes),
      el('p.muted', 'Choose a line below to see the request that wastes most in it. ', profile.legend)),
    sources, overlapCard(view)));
  (openers[view.wastes[0]?.index] ?? openers.find((open) => open))?.();
}

function main() {
  const profile = JSON.parse(document.getElementById('data').textContent);
  document.title = `${profile.title} · gpulab profile`;
  const body = el('div');
  const draw = (view) => drawView(profile, view, body);
  document.body.append(el('main',
    el('header', el('h1', profile.title),
      picker('launch', profile.views.map((view) => [view.title, view]), draw)),
    body, el('p.muted', profile.caveat)));
  draw(profile.views[0]);
}
