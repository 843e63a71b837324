// Axes and line charts. An axis has `ticks`, and `at`, which maps a value to 0..1.

function linearAxis(low, high) {
  const span = high - low || Math.abs(high) || 1;
  const power = 10 ** Math.floor(Math.log10(span / 5));
  const step = power * ([1, 2, 5].find((factor) => span / (power * factor) <= 6) ?? 10);
  const first = Math.floor(low / step);
  const count = Math.min(8, Math.max(1, Math.ceil(high / step) - first));
  return {
    ticks: Array.from({length: count + 1}, (_, i) => (first + i) * step),
    at: (value) => (value / step - first) / count,
  };
}

function logAxis(low, high) {
  const first = Math.floor(Math.log10(low));
  const decades = Math.max(1, Math.ceil(Math.log10(high)) - first);
  const stride = Math.ceil(decades / 6);
  const count = Math.ceil(decades / stride);
  return {
    isLog: true,
    ticks: Array.from({length: count + 1}, (_, i) => Number(`1e${first + i * stride}`)),
    at: (value) => (Math.log10(value) - first) / (count * stride),
  };
}

// Starts at zero, unless the values span so much that only a log scale shows them all.
function valueAxis(values, widestLinear) {
  const [low, high] = extent(values);
  return low > 0 && high / low > widestLinear ? logAxis(low, high)
                                              : linearAxis(Math.min(low, 0), high);
}

// Sizes are usually swept by a factor, and then the swept values make the best ticks.
function sweepAxis(values) {
  const sorted = [...new Set(values)].sort((a, b) => a - b);
  const [low, high] = [sorted[0], sorted.at(-1)];
  const middle = sorted[Math.floor((sorted.length - 1) / 2)];
  if (low <= 0 || high / low < 8 || middle - low > (high - low) / 3) {
    const {ticks} = linearAxis(low, high);
    return low === high ? {ticks: [low], at: () => 0.5} : {
      ticks: ticks.filter((tick) => tick >= low - (high - low) / 50 && tick <= high),
      at: (value) => 0.02 + 0.96 * (value - low) / (high - low),
    };
  }
  const at = (value) => 0.02 + 0.96 * Math.log(value / low) / Math.log(high / low);
  const ticks = [];
  for (const value of sorted) {
    if (ticks.length === 0 || at(value) - at(ticks.at(-1)) > 0.1) {
      ticks.push(value);
    }
  }
  return {isLog: true, ticks, at};
}

// As a session would spell it, and in the same way along the whole axis.
function formatTick(value, ticks) {
  const largest = Math.max(...ticks.map(Math.abs));
  if (largest > 2 ** 16 && ticks.every((tick) => Number.isInteger(Math.log2(tick)))) {
    return `2^${Math.log2(value)}`;
  }
  return largest >= 1e6 && Math.abs(value) >= 1000 ? formatExponential(value)
                                                   : String(Number(value.toPrecision(6)));
}

const chartFrame = {width: 540, height: 290, left: 62, right: 522, top: 28, bottom: 244};

function chartGrid(xAxis, yAxis, x, y, {xLabel, yLabel, formatY, formatX = formatTick}) {
  const {left, right, top, bottom, height} = chartFrame;
  const title = (label, axis) => label + (axis.isLog ? ' (log scale)' : '');
  return [
    yAxis.ticks.map((tick) => [
      svg('line', {class: 'grid', x1: left, x2: right, y1: y(tick), y2: y(tick)}),
      svg('text', {x: left - 8, y: y(tick) + 4, 'text-anchor': 'end'}, formatY(tick))]),
    xAxis.ticks.map((tick) => [
      svg('line', {class: 'grid', x1: x(tick), x2: x(tick), y1: bottom, y2: bottom + 5}),
      svg('text', {x: x(tick), y: bottom + 19, 'text-anchor': 'middle'},
        formatX(tick, xAxis.ticks))]),
    svg('text', {class: 'title', x: (left + right) / 2, y: height - 5, 'text-anchor': 'middle'},
      title(xLabel, xAxis)),
    svg('text', {class: 'title', x: 0, y: top - 16}, title(yLabel, yAxis)),
  ];
}

function chartSeries({name, colour, dashed, points}, x, y, formatY, formatX = String) {
  const sorted = [...points].sort((a, b) => a[0] - b[0]);
  // Several points above one x are a scatter, which a line would only scribble over.
  const isCurve = sorted.every(([at], i) => i === 0 || at !== sorted[i - 1][0]);
  const path = sorted.map(([a, b]) => `${x(a).toFixed(1)},${y(b).toFixed(1)}`).join(' ');
  const dots = isCurve && sorted.length > 70 ? [] : sorted.slice(0, 2000);
  return svg('g', {class: `series colour-${colour % 8}${dashed ? ' dashed' : ''}`},
    isCurve && svg('polyline', {points: path}),
    dots.map(([a, b]) => svg('circle', {cx: x(a), cy: y(b), r: sorted.length > 24 ? 2.5 : 3.5},
      svg('title', {}, `${name}: ${formatY(b)} at ${formatX(a)}`))));
}

// Each series has a `name`, a `colour` (an index), `points` and perhaps `dashed`.
function lineChart(series, {xLabel, yLabel, formatY = formatNumber, widestLinear = 40}) {
  const points = series.flatMap((one) => one.points);
  if (points.length === 0) {
    return el('p.muted', 'There is nothing to draw.');
  }
  const {width, height, left, right, top, bottom} = chartFrame;
  const xAxis = sweepAxis(points.map((point) => point[0]));
  const yAxis = valueAxis(points.map((point) => point[1]), widestLinear);
  const x = (value) => left + xAxis.at(value) * (right - left);
  const y = (value) => bottom - yAxis.at(value) * (bottom - top);
  return el('figure',
    svg('svg', {class: 'chart', viewBox: `0 0 ${width} ${height}`, role: 'img',
                'aria-label': `${yLabel} against ${xLabel}`},
      chartGrid(xAxis, yAxis, x, y, {xLabel, yLabel, formatY}),
      series.map((one) => chartSeries(one, x, y, formatY))),
    el('figcaption.legend', series.map(({name, colour}) =>
      name && el(`span.key.colour-${colour % 8}`, name))));
}
