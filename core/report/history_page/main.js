// history.html: the changes, and a chart of each case over the runs.

function shortLabel(label) {
  const letters = [...label];
  if (/^[0-9a-f]{40,64}$/.test(label)) {
    return label.slice(0, 8);
  }
  return letters.length > 16 ? `${letters.slice(0, 15).join('')}…` : label;
}

function changeTone(step) {
  return step.ratio > 1 ? 'bad' : 'good';
}

function lineKey(line) {
  return JSON.stringify([line.case, line.device, line.method]);
}

function stepMark(step, x) {
  const {top, bottom, right} = chartFrame;
  const [from, to] = [x(step.before_run), x(step.after_run)];
  const nearEdge = to > right - 120;
  return svg('g', {class: `mark ${changeTone(step)}`, 'data-run': step.after_run},
    svg('title', {}, `${step.before} → ${step.after}`),
    step.kind === 'drift' ? svg('rect', {x: from, y: top, width: to - from, height: bottom - top})
                          : svg('line', {x1: to, x2: to, y1: top, y2: bottom}),
    svg('text', {x: to, y: top - 3, 'text-anchor': nearEdge ? 'end' : 'middle'},
      formatChange(step.ratio)));
}

function historyChart(line, runs) {
  const {width, height, left, right, top, bottom} = chartFrame;
  const points = line.ms.flatMap((ms, run) => ms === null ? [] : [[run, ms]]);
  const last = runs.length - 1;
  const xAxis = {
    ticks: [...new Set([0, 1, 2, 3].map((third) => Math.round(last * third / 3)))],
    at: (run) => last === 0 ? 0.5 : 0.02 + 0.96 * run / last,
  };
  const yAxis = valueAxis(points.map((point) => point[1]), 40);
  const x = (run) => left + xAxis.at(run) * (right - left);
  const y = (ms) => bottom - yAxis.at(ms) * (bottom - top);
  const formatX = (run) => shortLabel(runs[run].label);

  const reading = el('p.reading');
  const read = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const at = (event.clientX - box.left) / box.width * width;
    const [run, ms] = points[indexOfBest(points, ([one]) => -Math.abs(x(one) - at))];
    reading.textContent = `${runs[run].label}, ${runs[run].started}: ${formatTime(ms)}`;
  };
  const yLabel = line.method === 'estimate' ? 'estimated time' : `time (${line.method})`;
  return el('figure',
    svg('svg', {class: 'chart', viewBox: `0 0 ${width} ${height}`, role: 'img', pointermove: read,
                'aria-label': `${yLabel} of ${line.case} in each run`},
      chartGrid(xAxis, yAxis, x, y, {xLabel: 'run', yLabel, formatX, formatY: formatTime}),
      line.steps.map((step) => stepMark(step, x)),
      chartSeries({name: line.case, colour: 0, points}, x, y, formatTime, formatX),
      line.failed.map((run) =>
        svg('line', {class: 'failed', x1: x(run), x2: x(run), y1: bottom - 12, y2: bottom},
          svg('title', {}, `failed in ${runs[run].label}`)))),
    reading);
}

function changesTable(steps, show) {
  const run = (label) => el('td', {title: label}, shortLabel(label));
  return el('div.card', pagedTable(['case', 'device', 'kind', '>change', 'last run before', 'first run after'],
    steps, (step) => el('tr.opens', {click: () => show(step.case)},
      el('td', step.case), el('td', step.device), el('td', step.kind),
      el('td.number', badge(formatChange(step.ratio), changeTone(step))),
      run(step.before), run(step.after)), 20));
}

function main() {
  const {runs, skipped, steps, cases, threshold} = JSON.parse(document.getElementById('data').textContent);
  const size = (step) => Math.abs(Math.log(step.ratio));
  steps.sort((a, b) => (b.ratio > 1) - (a.ratio > 1) || size(b) - size(a));
  const stepsByLine = groupBy(steps, lineKey);
  const rank = new Map([...stepsByLine.keys()].map((key, index) => [key, index]));
  const lines = cases.map((line) => ({...line, steps: stepsByLine.get(lineKey(line)) ?? [],
                                      rank: rank.get(lineKey(line)) ?? rank.size}))
    .sort((a, b) => a.rank - b.rank);

  const list = el('div');
  const draw = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const shown = lines.filter((line) =>
      words.every((word) => `${line.case} ${line.device}`.toLowerCase().includes(word)));
    const charts = el('div.charts');
    list.replaceChildren(charts, paged(charts, shown, (line) => el('div.card.history',
      el('div.card-head', el('h3', line.case), el('span.muted', line.device)),
      historyChart(line, runs)), 24));
  };
  const search = el('input', {type: 'search', placeholder: 'Filter by case or device',
                              'aria-label': 'Filter', input: draw});
  const show = (id) => {
    search.value = id;
    draw();
    search.scrollIntoView();
  };
  draw();

  const slower = steps.filter((step) => step.ratio > 1).length;
  document.body.append(el('main',
    el('header', el('h1', 'History'),
      el(`p.headline.${slower > 0 ? 'bad' : 'good'}`,
        `${plural(slower, 'slowdown')}, ${plural(steps.length - slower, 'speed-up')}`),
      facts([['runs', formatCount(runs.length)], ['from', runs[0].started],
             ['to', runs.at(-1).started], ['threshold', formatPercent(threshold, 1)]])),
    skipped.map((message) => el('p.notice.warn', `Skipped: ${message}`)),
    steps.length > 0 && section('changes', 'Changes', '', changesTable(steps, show)),
    section('cases', 'Cases', lines.length === 0 ? 'No case has a time.' : '',
      el('div.filters', search), list)));
}
