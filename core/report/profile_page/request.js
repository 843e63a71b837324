// The picture of one warp's request: its lanes, and the sectors or banks that they fall on.

const column = 30;
const margin = 64;
const sectorBytes = 32;

function laneX(lane) {
  return margin + (lane + 0.5) * column;
}

function rowLabel(words, y) {
  return svg('text', {class: 'label', x: margin - 10, y}, words);
}

function activeLanes(example) {
  return example.offsets.map((offset, lane) => ({lane, offset})).filter(({offset}) => offset !== null);
}

function laneRow(example) {
  return [rowLabel('lanes', 16), example.offsets.map((offset, lane) => [
    svg('circle', {class: offset === null ? 'idle' : 'lane', cx: laneX(lane), cy: 12, r: 10},
      svg('title', {}, offset === null ? 'takes no part' : `byte ${formatCount(offset)}`)),
    svg('text', {class: offset === null ? '' : 'on-colour', x: laneX(lane), y: 16}, `${lane}`)])];
}

function link(lane, x, y) {
  return svg('line', {x1: laneX(lane), y1: 22, x2: x, y2: y});
}

// Only the sectors that are touched are drawn. Dots stand for those between them.
function sectorPicture(example) {
  const sectorOf = ({offset}) => Math.floor(offset / sectorBytes);
  const groups = [...groupBy(activeLanes(example), sectorOf)].sort(([a], [b]) => a - b);
  const isAfterGap = (index) => index > 0 && groups[index][0] > groups[index - 1][0] + 1;
  const gap = 8;
  const room = 32 * column - gap * groups.filter((_, index) => isAfterGap(index)).length;
  const width = room / Math.max(groups.length, 4);
  let x = margin - width;
  const sectors = groups.map(([sector, lanes], index) => {
    x += width + (isAfterGap(index) ? gap : 0);
    const at = (offset) => x + (offset - sector * sectorBytes) * width / sectorBytes;
    return [
      isAfterGap(index) && svg('text', {x: x - gap / 2, y: 93}, '⋮'),
      svg('rect', {class: 'sector', x, y: 76, width, height: 26}),
      lanes.map(({lane, offset}) => [
        svg('rect', {class: 'used', x: at(offset) + 0.4, y: 77, height: 24,
                     width: Math.max(at(offset + example.bytes) - at(offset) - 0.8, 0.8)}),
        link(lane, at(offset + example.bytes / 2), 76)]),
      (width > 50 || index % 4 === 0) &&
        svg('text', {x: x + width / 2, y: 116}, formatCount(sector * sectorBytes))];
  });
  return {height: 124, parts: [rowLabel('sectors', 93), rowLabel('from byte', 116), sectors]};
}

// The different words that are asked of a bank pile up below it, and each row is one more turn.
function bankPicture(example) {
  const row = 15;
  const span = Math.max(example.bytes / 4, 1);
  const piles = Array(32).fill(0);
  const words = [...groupBy(activeLanes(example), ({offset}) => Math.floor(offset / 4))].map(
    ([word, lanes]) => {
      const bank = (word % 32 + 32) % 32;
      const depth = piles[bank]++;
      const [x, y, width] = [margin + bank * column, 96 + depth * row, span * column];
      return [
        lanes.map(({lane}) => link(lane, x + width / 2, 76)),
        svg('rect', {class: depth < example.ideal ? 'word' : 'word extra', x: x + 1, y, rx: 2,
                     width: width - 2, height: row - 1},
          svg('title', {}, `word ${word}, for lane ${lanes.map(({lane}) => lane).join(', ')}`)),
        svg('text', {class: 'on-colour', x: x + width / 2, y: y + 11}, `${word}`)];
    });
  const banks = piles.map((_, bank) => [
    svg('rect', {class: 'bank', x: margin + bank * column, y: 76, width: column, height: 18}),
    svg('text', {x: laneX(bank), y: 89}, `${bank}`)]);
  return {height: 100 + Math.max(...piles) * row,
          parts: [rowLabel('banks', 89), rowLabel('words', 107), banks, words]};
}

function requestFigure(example) {
  const [space, action] = example.access.split('_');
  const isShared = space === 'shared';
  const {height, parts} = isShared ? bankPicture(example) : sectorPicture(example);
  const cost = plural(example.cost, isShared ? 'wavefront' : 'sector');
  const ideal = example.cost > example.ideal ? `where ${example.ideal} would do` : 'which is the ideal';
  const words = `One ${space} ${action} of warp ${example.warp} in block ${example.block}, of ` +
    `${plural(example.bytes, 'byte')} for each lane, takes ${cost}, ${ideal}.`;
  return el('figure.request',
    el('figcaption', el('strong', words), ' ', el('span.muted', isShared
      ? 'A bank serves one word at a time, so words in one column take turns.'
      : 'A GPU moves whole sectors of 32 bytes. Only the filled parts were asked for.')),
    svg('svg', {viewBox: `0 0 ${margin + 32 * column + 20} ${height}`, role: 'img', 'aria-label': words},
      laneRow(example), parts));
}
