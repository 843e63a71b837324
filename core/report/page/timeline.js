// Timelines: a row of bars for each series, whose points are the bars' starts and ends.

const timelineFrame = {width: 540, left: 84, right: 522, titleHeight: 22, rowHeight: 20};

// The nth bars of all rows share a colour, since they are usually the same piece of data.
function timelineRow({name, points, labels}, top, x) {
  const {left, rowHeight} = timelineFrame;
  return [
    svg('text', {x: left - 8, y: top + 13, 'text-anchor': 'end'}, name),
    points.map(([start, end], i) =>
      svg('rect', {class: `span colour-${i % 8}`, x: x(start), y: top + 1, height: rowHeight - 3,
                   width: Math.max(x(end) - x(start), 1.5)},
        svg('title', {}, `${name}, ${labels?.[i] ?? i + 1}: ${formatNumber(start)} to ${formatNumber(end)}`)))];
}

// Each timeline has a `name` and a `plot`. They share one axis, so that they can be compared.
function timelineChart(timelines) {
  const {width, left, right, titleHeight, rowHeight} = timelineFrame;
  const ends = timelines.flatMap(({plot}) => plot.series.flatMap((row) => row.points.flat()));
  const axis = linearAxis(0, extent([0, ...ends])[1]);
  const x = (value) => left + axis.at(value) * (right - left);
  let bottom = 0;
  const parts = timelines.map(({name, plot}) => {
    const top = bottom + titleHeight;
    bottom = top + rowHeight * plot.series.length;
    return [svg('text', {class: 'name', x: 0, y: top - 5}, name),
            plot.series.map((row, i) => timelineRow(row, top + rowHeight * i, x))];
  });
  const {title, x_label: xLabel} = timelines[0].plot;
  return el('figure',
    svg('svg', {class: 'chart', viewBox: `0 0 ${width} ${bottom + 42}`, role: 'img',
                'aria-label': title},
      axis.ticks.map((tick) => [
        svg('line', {class: 'grid', x1: x(tick), x2: x(tick), y1: titleHeight, y2: bottom + 5}),
        svg('text', {x: x(tick), y: bottom + 19, 'text-anchor': 'middle'},
          formatTick(tick, axis.ticks))]),
      parts,
      svg('text', {class: 'title', x: (left + right) / 2, y: bottom + 38, 'text-anchor': 'middle'},
        xLabel)));
}
