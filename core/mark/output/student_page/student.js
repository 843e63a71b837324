// One student's points, and their code with the findings beside their lines.

function partsTable(parts) {
  return parts.length > 0 && table(['part', '>points', ''], parts.map(({name, earned, possible, reason}) => el('tr',
    el('td.variant', name), numberCell(pointsText(earned) + (possible === null ? '' : ` of ${pointsText(possible)}`)),
    el('td.wide.muted', reason))));
}

function toneOf(findings) {
  return findings.some((finding) => finding.is_error) ? 'bad' : 'warn';
}

function findingView(finding) {
  return el('div.finding', badge(inWords(finding.kind), toneOf([finding])), ' ', finding.message, ' ',
    finding.case && el('span.muted', `(${finding.case})`), finding.advice && el('p.muted', finding.advice));
}

function linesOf(file) {
  return file.text.replace(/(\r\n|\r|\n)$/, '').split(/\r\n|\r|\n/);
}

function fileCard(file, findings) {
  const rows = linesOf(file).map((text, index) => {
    const here = findings.filter(({line}) => line === index + 1);
    return el(here.length > 0 ? `tr.flagged.${toneOf(here)}` : 'tr', {'data-line': index + 1}, numberCell(index + 1),
      el('td.text', text), findings.length > 0 && el('td.beside', here.map(findingView)));
  });
  const body = el('tbody');
  rows.forEach((row) => body.append(row));
  return el('div.card', el('h3', file.name), el('table.code', body));
}

function exerciseSection(exercise, index) {
  const {name, verdict, earned, possible, parts, files, findings, feedback} = exercise;
  const lengths = new Map(files.map((file) => [file.name, linesOf(file).length]));
  const hasLine = ({file, line}) => line > 0 && line <= lengths.get(file);
  return section(`exercise-${index}`, name,
    earned === null ? 'not marked' : `${pointsText(earned)} of ${pointsText(possible)} points`,
    feedback && el('div.card', statusBadge(inWords(verdict)), partsTable(parts),
      findings.filter((finding) => !hasLine(finding)).map(findingView),
      el('details', el('summary', 'All the feedback'), el('pre', feedback))),
    files.map((file) => fileCard(file, findings.filter((finding) => finding.file === file.name && hasLine(finding)))));
}

function main() {
  const data = JSON.parse(document.getElementById('data').textContent);
  document.title = `${data.title}: ${data.name}`;
  document.body.append(el('main',
    el('header', el('h1', data.name), el('span.muted', data.title), data.late && badge('late', 'warn')),
    el('div.card', el('p.headline', data.grade), partsTable(data.parts), data.comment && el('p.reason', data.comment)),
    data.exercises.map(exerciseSection)));
}
