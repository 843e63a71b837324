// What the class's page and a student's page share.

function pointsText(points) {
  return String(Math.round(points * 100) / 100);
}

function numberCell(text) {
  return el('td.number', String(text));
}

function inWords(name) {
  return name.replaceAll('_', ' ');
}
