// A lab's variants side by side, at one choice of parameters on one device.

function settingLabel(device, given) {
  return [formatPairs(given) || 'default parameters', device.title].filter((part) => part)
    .join(' on ');
}

function variantCell(result, colours) {
  const role = {peer: 'peer', cpu_peer: 'CPU peer'}[result.role];
  return el('td.variant', el(`span.key.colour-${colours.get(result.variant) % 8}`, result.variant),
    role && el('small.role', role));
}

// The whisker spans the middle half of the samples.
function timeBar({time}, colour, axis) {
  const at = (ms) => 100 * Math.max(0, Math.min(1, axis.at(ms)));
  const title = `${plural(time.samples, 'sample')}, timed by ${time.method}; the middle half ` +
                `took ${formatTime(time.low)} to ${formatTime(time.high)}`;
  return el(`div.track.colour-${colour % 8}`, {title, style: `--ticks: ${axis.ticks.length - 1}`},
    el('span.bar', {style: `width: ${at(time.ms)}%`}),
    time.samples > 1 && el('span.whisker',
      {style: `left: ${at(time.low)}%; width: ${at(time.high) - at(time.low)}%`}));
}

function ceilingCell({metrics}) {
  const {ceiling_share: share, gb_per_s: bandwidth} = metrics;
  return el('td.number', share > 0 && [
    el('span.meter', el('span', {style: `width: ${100 * Math.min(share, 1)}%`})),
    el('span.share', formatPercent(share)),
    bandwidth > 0 && el('small.bandwidth', `${formatNumber(bandwidth)} GB/s`)]);
}

// The metrics that tell the cases apart come first, and before all the share of the ceiling.
function rankedMetrics(cases) {
  const entries = cases.flatMap((result) => Object.entries(result.metrics));
  const variety = ([name, some]) =>
    name === 'ceiling_share' ? cases.length + 1 : new Set(some.map(([, value]) => value)).size;
  return [...groupBy(entries, ([name]) => name)].sort((a, b) => variety(b) - variety(a))
    .map(([name]) => name);
}

function outcomeCell(result, columns) {
  return el('td.wide', {colspan: columns}, statusBadge(result.status), ' ',
    result.status === 'passed' ? el('code', formatAnswers(result))
                               : el('span.muted', result.reason));
}

function timedLadder(cases, colours) {
  const timed = cases.filter(isTimed);
  const first = timed[0];
  const [fastest] = extent(timed.map((result) => result.time.ms));
  // The margin keeps the fastest bar of a log scale from vanishing.
  const axis = valueAxis(timed.flatMap(({time}) => [time.ms * 0.8, time.ms, time.high]), 100);
  const withCeiling = timed.some((result) => result.metrics.ceiling_share > 0);
  const withFlops = timed.some((result) => result.metrics.tflop_per_s > 0);
  const metrics = rankedMetrics(timed)
    .filter((name) => !['ceiling_share', 'gb_per_s', 'tflop_per_s'].includes(name)).slice(0, 2);
  const metricCell = (result, name) =>
    el('td.number', Object.hasOwn(result.metrics, name) && formatNumber(result.metrics[name]));
  const timeCells = (result) => [
    el('td.wide', timeBar(result, colours.get(result.variant), axis)),
    el('td.number', formatTime(result.time.ms)),
    withFlops && metricCell(result, 'tflop_per_s'),
    el('td.number.muted', result.time.samples > 1 ? formatPercent(result.time.spread, 1) : '–'),
    el(`td.number${result.time.ms === fastest && timed.length > 1 ? '.best' : ''}`,
      formatSpeedUp(first.time.ms / result.time.ms)),
    withCeiling && ceilingCell(result),
    metrics.map((name) => metricCell(result, name))];
  const ticks = el('tr.axis', el('td'), el('td', el('div', axis.ticks.map((tick) =>
    el('span', {style: `left: ${100 * axis.at(tick)}%`}, formatTime(tick))))));
  return el('div.ladder',
    table(['Variant', `Time${axis.isLog ? ', on a log scale' : ''}; shorter is faster`, '>Median',
           withFlops && '>TFLOP/s', '>Spread', '>Speed-up',
           withCeiling && '>Share of the memory ceiling', ...metrics.map((name) => `>${name}`)],
      [cases.map((result) => el('tr', variantCell(result, colours),
        isTimed(result) ? timeCells(result)
                        : outcomeCell(result, 4 + withFlops + withCeiling + metrics.length))),
       ticks]),
    facts(Object.entries(first.values)));
}

function answerLadder(cases, colours) {
  return table(['Variant', 'Answer'],
    cases.map((result) => el('tr', variantCell(result, colours), outcomeCell(result, 1))));
}

function ladderCard(cases, colours) {
  const settings = [...groupBy(cases, (result) =>
    settingLabel(result.device, Object.entries(result.given)))];
  // The fullest ladder comes first, and of those the one with the most work, since it says most.
  const score = ([, some]) => {
    const timed = some.filter(isTimed);
    const passed = some.filter((result) => result.status === 'passed');
    return timed.length > 0 ? 1e3 * (1 + timed.length) + Math.log(timed[0].time.ms) : passed.length;
  };
  const draw = (some) => el('div',
    some.some(isTimed) ? timedLadder(some, colours) : answerLadder(some, colours),
    [...new Set(some.flatMap((result) => [...result.warnings, ...result.notes]))]
      .map((remark) => el('p.muted.remark', remark)));
  return pickerCard('Variants', settings, draw, indexOfBest(settings, score));
}
