// The table of all cases, to filter and sort.

function caseColumns({run, cases}) {
  const withTimes = cases.some(isTimed);
  return [
    {title: 'Status', key: (result) => statusRank(result.status),
     cell: (result) => el('td', statusBadge(result.status))},
    {title: 'Case', key: (result) => result.id,
     cell: (result) => el('td.case', el('code.id', result.id))},
    run.devices.length > 1 && {title: 'Device', key: (result) => result.device.title,
     cell: (result) => el('td.variant', result.device.title)},
    {title: 'Answer or reason', key: outcomeText,
     cell: (result) => el('td.outcome.muted', outcomeText(result))},
    withTimes && {title: '>Median', key: (result) => result.time?.ms ?? null,
     cell: ({time}) => el('td.number', time && formatTime(time.ms))},
    withTimes && {title: '>Spread', key: (result) => result.time?.spread ?? null,
     cell: ({time}) => el('td.number.muted', time?.samples > 1 && formatPercent(time.spread, 1))},
  ].filter((column) => column);
}

function outcomeText(result) {
  return result.reason || formatAnswers(result);
}

// The leading ./ and the escapes keep a file's name from being read as a scheme or a host.
function artifactLink([name, path]) {
  const href = `./${path.split('/').map(encodeURIComponent).join('/')}`;
  return el('a', {href}, name);
}

function caseDetails(result) {
  const {time} = result;
  const measured = Object.entries(result.metrics).map(([name, value]) =>
    [name, value !== null && formatNumber(value)]);
  const artifacts = Object.entries(result.artifacts);
  return [
    explanation(result),
    facts(Object.entries(result.params)),
    facts([...Object.entries(result.values), ...measured,
           ['timing', time && `${plural(time.samples, 'sample')}, by ${time.method}`]]),
    result.warning_texts.map((warning) => el('pre', warning)),
    result.notes.map((remark) => el('p.muted', remark)),
    artifacts.length > 0 && el('p.badges', 'Files:', artifacts.map(artifactLink)),
    command(result.rerun), printedOutput(result)];
}

// A click or the Enter key opens the case's details below its row.
function caseRow(result, columns) {
  let details = null;
  const toggle = () => {
    details ??= el('tr.details', el('td', {colspan: columns.length}, caseDetails(result)));
    details.isConnected ? details.remove() : row.after(details);
    row.setAttribute('aria-expanded', details.isConnected);
  };
  const row = el('tr.opens',
    {tabindex: 0, click: toggle, keydown: (event) => event.key === 'Enter' && toggle()},
    columns.map((column) => column.cell(result)));
  return row;
}

// Digits sort as numbers, so n=200 comes before n=1000. Cases with no value go last.
function sortedBy(cases, key, direction) {
  const {compare} = new Intl.Collator('en', {numeric: true});
  const order = (a, b) => a === null || b === null ? (a === null) - (b === null)
                        : direction * (typeof a === 'number' ? a - b : compare(a, b));
  return cases.map((result) => [key(result), result]).sort(([a], [b]) => order(a, b))
    .map(([, result]) => result);
}

function caseSection(report) {
  const columns = caseColumns(report);
  const view = {words: [], status: null, lab: null, sortedBy: null, direction: 1};
  let ordered = report.cases;
  const body = el('div');
  const count = el('span.muted', {role: 'status'});

  const isWanted = (result) => {
    const text = view.words.length > 0 &&
      `${result.id} ${result.status} ${result.device.title} ${outcomeText(result)}`.toLowerCase();
    return (view.status ?? result.status) === result.status &&
           (view.lab ?? result.lab) === result.lab &&
           view.words.every((word) => text.includes(word));
  };
  const sortBy = (column) => {
    view.direction = view.sortedBy === column ? -view.direction : 1;
    ordered = sortedBy(report.cases, column.key, view.direction);
    show({sortedBy: column});
    body.querySelector('th[aria-sort] button').focus();
  };
  const show = (changes) => {
    Object.assign(view, changes);
    const wanted = ordered.filter(isWanted);
    count.textContent = `${formatCount(wanted.length)} of ${plural(ordered.length, 'case')}`;
    body.replaceChildren(pagedTable(columns.map((column) => column.title), wanted,
      (result) => caseRow(result, columns), 50));
    body.querySelectorAll('th').forEach((title, i) => {
      title.replaceChildren(el('button', {click: () => sortBy(columns[i])}, title.textContent));
      if (view.sortedBy === columns[i]) {
        title.setAttribute('aria-sort', view.direction > 0 ? 'ascending' : 'descending');
      }
    });
  };
  const choices = (field) => picker(field,
    [[`Any ${field}`, null],
     ...[...groupBy(report.cases, (result) => result[field]).keys()].map((name) => [name, name])],
    (name) => show({[field]: name}));
  const search = el('input', {
    type: 'search', placeholder: 'Filter by any words', 'aria-label': 'Filter',
    input: () => show({words: search.value.toLowerCase().split(/\s+/).filter((word) => word)})});

  show({});
  return section('cases', 'All cases', 'Click a title to sort, or a row for its details.',
    el('div.card', el('div.filters', search, choices('status'), choices('lab'), count), body));
}
