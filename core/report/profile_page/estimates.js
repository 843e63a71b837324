// The estimated times: a table of launches, a roofline, and a timeline by stream.

function estimatesCard(launches) {
  const row = ({kernel, estimate}) => el('tr',
    el('td', kernel), el('td.number', `about ${formatTime(estimate.microseconds / 1000)}`),
    el('td', el('b', estimate.limited_by), `: ${estimate.reason}. ${estimate.advice}`,
      estimate.lines.map(({file, line, share}) => el('div.muted', `${formatPercent(share)} at ${file}:${line}`)),
      estimate.is_sampled && el('div.muted', 'From a sample of its blocks.')));
  return launches.length > 0 && el('div.card', el('h3', `Estimated times on ${launches[0].estimate.gpu}`),
    pagedTable(['kernel', '>estimate', 'limited by'], launches, row, 20));
}

// No launch can lie above the slope, where memory limits it, or above the roof of its units.
function rooflineCard(launches, gpu) {
  const points = [...groupBy(launches.filter(({estimate}) => estimate.flops > 0 && estimate.dram_bytes > 0),
                             ({kernel}) => kernel)].slice(0, 6).map(([name, some], index) => ({
    name, colour: index + 2,
    points: some.map(({estimate: {flops, dram_bytes: bytes, microseconds}}) =>
      [flops / bytes, flops / microseconds / 1000])}));
  const roof = (name, perCycle, colour) => {
    const peak = 2 * perCycle * gpu.multiprocessors * gpu.clock_ghz;
    const ends = extent([0.05, 1000, ...points.flatMap((one) => one.points.map(([x]) => x))]);
    return {name, colour, dashed: true, points: [ends[0], peak / gpu.dram_bytes_per_ns, ends[1]]
      .map((x) => [x, Math.min(peak, x * gpu.dram_bytes_per_ns)])};
  };
  return points.length > 0 && el('div.card', el('h3', 'Roofline, estimated'), lineChart(
    [roof('limit with floats', 32 / gpu.float_cycles, 0), roof('limit with tensor cores', gpu.warpgroup_products, 1), ...points],
    {xLabel: 'operations for each byte of memory', yLabel: 'GFLOP/s'}));
}

function timelineCard(spans) {
  const series = [...groupBy(spans, ({stream}) => stream)].map(([, some], index) => ({
    name: `stream ${index + 1}`,
    points: some.map(({start, end}) => [start / 1000, end / 1000]),
    labels: some.map(({kind, name}) => ({to_device: 'copy to the device', to_host: 'copy to the host'})[kind] ?? name)}));
  const title = 'Timeline, estimated';
  return spans.length > 1 && el('div.card', el('h3', title),
    timelineChart([{name: 'Point at a bar for its name', plot: {title, x_label: 'estimated microseconds', series}}]));
}

function estimateCards(profile, view) {
  const launches = (view === profile.views[0] ? profile.views : [view])
    .flatMap((one) => one.launches).filter(({estimate}) => estimate);
  return [estimatesCard(launches), rooflineCard(launches, profile.gpu), timelineCard(view.timeline)];
}
