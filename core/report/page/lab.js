// A lab's section: its ladder, its sweeps and its own pictures.

// Each sweep is the timed cases that differ in one numeric parameter and in nothing else.
function findSweeps(cases) {
  const steps = cases.filter(isTimed).flatMap((result) => {
    const given = Object.entries(result.given);
    return given.filter(([, text]) => Number.isFinite(Number(text))).map(([param, text]) => {
      const others = given.filter(([name]) => name !== param);
      const rest = [formatPairs(others), result.device.title].filter((part) => part).join(' on ');
      return {result, param, x: Number(text), label: rest ? `${param}, at ${rest}` : param};
    });
  });
  return [...groupBy(steps, (step) => step.label)]
    .filter(([, some]) => new Set(some.map((step) => step.x)).size > 1);
}

function sweepChart(steps, metric, colours) {
  const yOf = ({time, metrics}) => metric === null ? time.ms : metrics[metric];
  const drawn = steps.filter(({result}) => Number.isFinite(yOf(result)));
  const series = [...groupBy(drawn, ({result}) => result.variant)].map(([name, some]) => ({
    name,
    colour: colours.get(name),
    dashed: some[0].result.role !== 'ours',
    points: some.map(({x, result}) => [x, yOf(result)]),
  }));
  return lineChart(series, {xLabel: steps[0].param, ...metricAxis(metric)});
}

// Null stands for the time.
function metricAxis(metric) {
  return new Map([
    [null, {yLabel: 'median time', formatY: formatTime}],
    ['gb_per_s', {yLabel: 'GB/s', widestLinear: Infinity}],
    ['tflop_per_s', {yLabel: 'TFLOP/s', widestLinear: Infinity}],
    ['ceiling_share',
     {yLabel: 'share of the memory ceiling', formatY: formatPercent, widestLinear: Infinity}],
  ]).get(metric) ?? {yLabel: metric};
}

// One card for the times, and one for the metrics.
function sweepCards(cases, colours) {
  const sweeps = findSweeps(cases);
  const metricsOf = (steps) => rankedMetrics(steps.map((step) => step.result));
  const times = sweeps.map(([label, steps]) => [`against ${label}`, {steps, metric: null}]);
  const metrics = sweeps.flatMap(([label, steps]) => metricsOf(steps).map((metric) =>
    [`${metricAxis(metric).yLabel} against ${label}`, {steps, metric}]));
  const card = (title, options) => options.length > 0 &&
    pickerCard(title, options, ({steps, metric}) => sweepChart(steps, metric, colours),
      indexOfBest(options, ([, {steps}]) => steps.length));
  return [card('Time', times), card('Metrics', metrics)];
}

function plotChart(plots) {
  // Dashes keep a prediction visible under a measurement that matches it.
  const series = [...groupBy(plots.flatMap((plot) => plot.series), (one) => one.name)]
    .map(([name, parts], colour) =>
      ({name, colour, dashed: colour % 2 === 1, points: parts.flatMap((one) => one.points)}));
  return lineChart(series, {xLabel: plots[0].x_label, yLabel: plots[0].y_label});
}

function labTable({columns, rows}) {
  return el('div.scroll.lab-table', el('table',
    el('thead', el('tr', columns.map((title) => el('th', title)))),
    el('tbody', rows.map((row) => el('tr', row.map((cell) => el('td', cell)))))));
}

// A card for the pictures of one kind. Those with the same label are drawn together.
function pictureCard(pictures, labelOf, draw) {
  const titles = new Set(pictures.map(({picture}) => picture.title));
  const options = [...groupBy(pictures, ({picture, result}) =>
    (titles.size > 1 ? `${picture.title}: ` : '') + labelOf(result))];
  return options.length > 0 && pickerCard(titles.size > 1 ? 'Pictures' : [...titles][0], options,
    (some) => draw(some.map(({picture}) => picture), some.map(({result}) => result)));
}

function pictureCards(cases) {
  const all = (list) => cases.flatMap((result) =>
    result[list].map((picture) => ({picture, result})));
  const ofSetting = (result) => settingLabel(result.device, Object.entries(result.given));
  const ofCase = (result) => `${result.variant}, ${ofSetting(result)}`;
  const ofVariant = (result) => `${result.variant} ${result.device.title}`;
  const plots = all('plots').filter(({picture}) => !picture.is_timeline);
  const timelines = all('plots').filter(({picture}) => picture.is_timeline);
  return [
    pictureCard(timelines, ofSetting, (some, results) =>
      timelineChart(some.map((plot, i) => ({plot, name: results[i].variant})))),
    pictureCard(plots.filter(({picture}) => picture.across_cases), ofVariant, plotChart),
    pictureCard(plots.filter(({picture}) => !picture.across_cases), ofCase, plotChart),
    pictureCard(all('tables'), ofCase, (tables) => el('div', tables.map(labTable)))];
}

function labSections({cases}) {
  return [...groupBy(cases, (result) => result.lab)].map(([lab, some], index) => {
    const variants = [...new Set(some.map((result) => result.variant))];
    const colours = new Map(variants.map((variant, colour) => [variant, colour]));
    const ladder = ladderCard(some, colours);
    const charts = el('div.charts', sweepCards(some, colours), pictureCards(some));
    // A ladder with no bars is narrow enough to fill the gap beside a lone picture.
    const sharesRow = !some.some(isTimed) && charts.children.length === 1;
    if (sharesRow) {
      charts.prepend(ladder);
    }
    return section(`lab-${index}`, lab, formatStatuses(some), !sharesRow && ladder, charts);
  });
}
