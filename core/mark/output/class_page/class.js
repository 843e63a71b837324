// A class's marks. Those who need the instructor come first.

function nameLink(student) {
  return student.page ? el('a', {href: student.page}, student.name) : student.name;
}

function nameCell(student) {
  return el('td', nameLink(student), ' ', student.late && badge('late', 'warn'));
}

function gradeCell(grade) {
  return numberCell(grade === null ? 'none' : pointsText(grade));
}

// Lists of the items that have the same key, the longest first.
function groupsOf(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    groups.set(keyOf(item), groups.get(keyOf(item)) ?? []).get(keyOf(item)).push(item);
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
    ++counts[possible > 0 ? Math.max(0, Math.min(10, Math.floor(10 * grade / possible + 1e-9))) : 10];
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

function mistakesCard(entries) {
  const found = entries.flatMap((entry) => Object.entries(entry.findings).map(([kind, text]) => ({kind, text, entry})));
  const rows = groupsOf(found, ({kind}) => kind).slice(0, 10).map((group) => el('tr',
    el('td.variant', inWords(group[0].kind)), numberCell(group.length), el('td.reason', group[0].text),
    el('td.variant', nameLink(group[0].entry))));
  return card('Commonest mistakes', rows, ['kind', '>students', 'example', 'by'], 'Nothing was found.');
}

function copiesSection(copies, students) {
  const rows = copies.map(({first, second, similarity, exercises}) => el('tr',
    el('td', nameLink(students[first])), el('td', nameLink(students[second])),
    numberCell(`${Math.round(100 * similarity)}%`), el('td', exercises.join(', '))));
  return rows.length > 0 && section('copies', 'Likely copies', 'for you to read; they change no grade',
    el('div.card', table(['student', 'and', '>similarity', 'in'], rows)));
}

function regradesSection(regrades) {
  const rows = regrades.map(({student, before, after, why}) => el('tr',
    el('td', student), gradeCell(before), gradeCell(after), el('td.reason', why)));
  return rows.length > 0 && section('regrades', 'Changed grades', 'since the run before this one',
    el('div.card', table(['student', '>before', '>now', 'why'], rows)));
}

function fastestCard(entries) {
  const isTimed = entries.some(({ms}) => ms);
  const cost = (entry) => isTimed ? entry.ms : entry.estimate;
  const rows = entries.filter(cost).sort((a, b) => cost(a) - cost(b)).slice(0, 10).map((entry) => el('tr',
    el('td', nameLink(entry)), numberCell(isTimed ? entry.ms.toFixed(4) : entry.estimate.toFixed(1))));
  return card(['Fastest solutions', !isTimed && el('small', 'nothing was timed, so by estimates')], rows,
    ['student', isTimed ? '>ms' : '>estimated microseconds'], 'No solution passed.');
}

function exerciseSection(exercise, index, students) {
  const entries = students.map((student) => ({name: student.name, page: student.page, ...student.results[index]}));
  const passed = entries.filter(({verdict}) => verdict === 'passed').length;
  return section(`exercise-${index}`, exercise.name, `${passed} passed`,
    mistakesCard(entries), fastestCard(entries));
}

function studentsSection(students, exercises) {
  const rows = students.map((student) => el('tr', nameCell(student), gradeCell(student.grade),
    student.results.map(({verdict, points, file}) => el('td', {title: file},
      statusBadge(inWords(verdict)), ' ', pointsText(points))),
    el('td.muted', student.grade === null && student.problem)));
  return rows.length > 0 && section('students', 'Students', '',
    el('div.card', table(['student', '>grade', ...exercises.map(({name}) => name), ''], rows)));
}

function main() {
  const data = JSON.parse(document.getElementById('data').textContent);
  const graded = data.students.filter(({grade}) => grade !== null);
  document.title = data.title;
  document.body.append(el('main',
    el('header', el('h1', data.title),
      facts([['students', String(data.students.length)], ['device', data.device], ['seed', data.seed]])),
    data.remarks.map((remark) => el('p.notice.warn', remark)),
    withoutGradeSection(data.students.filter(({grade, tested}) => grade === null && !tested)),
    regradesSection(data.regrades),
    spreadSection(graded.map(({grade}) => grade), data.possible),
    data.exercises.map((exercise, index) => exerciseSection(exercise, index, data.students)),
    copiesSection(data.copies, data.students),
    studentsSection(data.students.filter(({grade, tested}) => grade !== null || tested), data.exercises)));
}
