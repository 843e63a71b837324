// A class's marks. Those who need the instructor come first.

function pointsText(points) {
  return String(Math.round(points * 100) / 100);
}

function numberCell(text) {
  return el('td.number', String(text));
}

function nameCell(student) {
  return el('td', student.name, ' ', student.late && badge('late', 'warn'));
}

// Lists of the items that have the same key, the longest first.
function groupsOf(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    groups.set(keyOf(item), [...groups.get(keyOf(item)) ?? [], item]);
  }
  return [...groups.values()].sort((a, b) => b.length - a.length);
}

function card(title, rows, titles, otherwise) {
  return el('div.card', el('h3', title), rows.length ? table(titles, rows) : el('p.muted', otherwise));
}

function withoutGradeSection(students) {
  const rows = students.map((student) => el('tr', nameCell(student), el('td.reason', student.problem)));
  return rows.length > 0 && section('no-grade', 'No grade', 'their grades on the site stay as they are',
    el('div.card.failure.warn', table(['student', 'cause'], rows)));
}

// Ten columns of a tenth each, and one for full points.
function spreadSection(grades, possible) {
  const counts = Array(11).fill(0);
  for (const grade of grades) {
    ++counts[possible > 0 ? Math.floor(10 * grade / possible + 1e-9) : 10];
  }
  const sorted = [...grades].sort((a, b) => a - b);
  const median = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  const mean = grades.reduce((sum, grade) => sum + grade, 0) / grades.length;
  const label = (tenth) => pointsText(tenth * possible / 10) + (tenth < 10 ? '+' : '');
  return grades.length > 0 && section('spread', 'Spread of points',
    `mean ${pointsText(mean)}, median ${pointsText(median)}, out of ${pointsText(possible)}`,
    el('div.card', el('div.spread', counts.map((count, tenth) => el('div', count > 0 && String(count),
      el('div.column', {style: `height: ${140 * count / Math.max(...counts)}px`}), label(tenth))))));
}

function findingsCard(entries) {
  const found = entries.flatMap(({findings}) => Object.entries(findings));
  const rows = groupsOf(found, ([kind]) => kind).slice(0, 10).map((group) => el('tr',
    el('td.variant', group[0][0].replaceAll('_', ' ')), numberCell(group.length), el('td.reason', group[0][1])));
  return card('Commonest findings', rows, ['kind', '>students', 'example'], 'Nothing was found.');
}

function identicalCard(entries, starter) {
  const rows = groupsOf(entries.filter(({code}) => code), ({code}) => code)
    .filter((group) => group.length > 1)
    .map((group) => el('tr', numberCell(group.length), el('td.wide', group.map(({name}) => name).join(' · '),
      ' ', group[0].code === starter && badge('the starter, unchanged', 'quiet'))));
  return card('Identical apart from spacing and comments', rows, ['>files', 'students'], 'No two files are.');
}

function fastestCard(entries) {
  const isTimed = entries.some(({ms}) => ms);
  const cost = (entry) => isTimed ? entry.ms : entry.estimate;
  const rows = entries.filter(cost).sort((a, b) => cost(a) - cost(b)).slice(0, 10).map((entry) => el('tr',
    el('td', entry.name), numberCell(isTimed ? entry.ms.toFixed(4) : entry.estimate.toFixed(1))));
  return card(['Fastest solutions', !isTimed && el('small', 'nothing was timed, so by estimates')], rows,
    ['student', isTimed ? '>ms' : '>estimated microseconds'], 'No solution passed.');
}

function exerciseSection(exercise, index, students) {
  const entries = students.map((student) => ({name: student.name, ...student.results[index]}));
  const passed = entries.filter(({verdict}) => verdict === 'passed').length;
  return section(`exercise-${index}`, exercise.name, `${passed} passed`,
    findingsCard(entries), identicalCard(entries, exercise.starter), fastestCard(entries));
}

function studentsSection(students, exercises) {
  const rows = students.map((student) => el('tr', nameCell(student), numberCell(pointsText(student.grade)),
    student.results.map(({verdict, points, file}) => el('td', {title: file},
      statusBadge(verdict.replaceAll('_', ' ')), ' ', pointsText(points)))));
  return rows.length > 0 && section('students', 'Students', '',
    el('div.card', table(['student', '>grade', ...exercises.map(({name}) => name)], rows)));
}

function main() {
  const data = JSON.parse(document.getElementById('data').textContent);
  const graded = data.students.filter(({grade}) => grade !== null);
  document.title = data.title;
  document.body.append(el('main',
    el('header', el('h1', data.title),
      facts([['students', String(data.students.length)], ['device', data.device], ['seed', data.seed]])),
    data.remarks.map((remark) => el('p.notice.warn', remark)),
    withoutGradeSection(data.students.filter(({grade}) => grade === null)),
    spreadSection(graded.map(({grade}) => grade), data.possible),
    data.exercises.map((exercise, index) => exerciseSection(exercise, index, data.students)),
    studentsSection(graded, data.exercises)));
}
