// The top of the page: the verdict, each device, and what failed.

function headline({run, cases, comparison}) {
  const failures = cases.filter(isFailure).length;
  const passed = cases.filter((result) => result.status === 'passed').length;
  const regressions = comparison?.regressions ?? 0;
  if (failures > 0 || regressions > 0) {
    const parts = [
      failures > 0 && `${formatCount(failures)} of ${plural(cases.length, 'case')} did not pass`,
      regressions > 0 && `${plural(regressions, 'regression')} against the baseline`];
    return ['bad', parts.filter((part) => part).join('; ')];
  }
  if (run.absent.length > 0 || passed === 0) {
    return ['warn', `No verdict: ${run.absent.length ? 'some results are absent' : 'no case ran'}`];
  }
  const skipped = cases.length - passed;
  return ['good', `${plural(passed, 'case')} passed` +
                  (skipped > 0 ? `, ${formatCount(skipped)} skipped` : '')];
}

function header(report) {
  const {run} = report;
  const [tone, words] = headline(report);
  return el('header',
    el('h1', run.name || 'Results'),
    el(`p.headline.${tone}`, words),
    facts([['started', run.started.replace('T', ' ').replace('Z', ' UTC')], ['seed', run.seed],
           ...Object.entries(run.environment)]));
}

function statusBar(cases) {
  const tones = groupBy(cases, (result) => statusTone(result.status));
  return el('div.status-bar', ['good', 'bad', 'quiet'].map((tone) =>
    tones.has(tone) && el(`span.${tone}`, {style: `flex-grow: ${tones.get(tone).length}`})));
}

function deviceCard(device, cases) {
  const {ceilings} = device;
  const bandwidth = (gbps) => gbps > 0 && `${formatNumber(gbps)} GB/s`;
  const tone = {passed: 'good', failed: 'bad'}[device.verdict] ?? 'warn';
  return el(`div.card.device.${tone}`,
    el('div.device-verdict',
      el('div.card-head',
        el('h3', device.name || device.label, el('small', `${device.host} ${device.label}`)),
        badge(device.verdict, tone)),
      statusBar(cases),
      el('p.muted', formatStatuses(cases))),
    facts([
      ['time against its model', device.relative_time > 0 && formatChange(device.relative_time)],
      ['read', bandwidth(ceilings?.read_gbps)],
      ['write', bandwidth(ceilings?.write_gbps)],
      ['copy', bandwidth(ceilings?.copy_gbps)],
      ['launch', ceilings?.launch_us > 0 && formatTime(ceilings.launch_us / 1000)],
      ['driver', device.driver], ['PCI', device.pci],
      ['UUID', device.kind !== 'emulator' && device.uuid]]));
}

function whyUntimed({run, cases}) {
  if (run.devices.some((device) => device.kind === 'emulator')) {
    return 'The emulator runs each kernel on the CPU, so its cases have no times. The notes of a ' +
           'case give an estimate.';
  }
  const ran = cases.filter((result) => result.status === 'passed');
  return ran.length > 0 && !ran.some(isTimed) &&
         'This run checked the answers with timing switched off, so it shows no times.';
}

function deviceSection(report) {
  const {run} = report;
  const cases = groupBy(report.cases, (result) => result.device);
  const isSound = (device) => device.verdict === 'passed';
  const untimed = whyUntimed(report);
  return el('section', {id: 'devices'},
    el('div.devices', [...run.devices].sort((a, b) => isSound(a) - isSound(b))
      .map((device) => deviceCard(device, cases.get(device) ?? []))),
    run.absent.map((what) => el('p.notice.warn', `Absent: ${what}`)),
    untimed && el('p.notice.quiet', untimed));
}

function caseTitle(result) {
  return [el('code.id', result.id),
          result.device.title && el('span.muted', ` on ${result.device.title}`)];
}

function printedOutput(result) {
  return result.output && el('details', el('summary', 'What it printed'), el('pre', result.output));
}

// In a fixed-width font, because findings quote source lines.
function explanation(result) {
  return result.errors && el('pre.reason', result.errors);
}

function failureSection({cases}) {
  const failures = cases.filter(isFailure);
  const list = el('div.failures');
  const draw = (result) => el('div.card.failure.bad',
    el('div', statusBadge(result.status), ' ', caseTitle(result)),
    explanation(result), command(result.rerun), printedOutput(result));
  return failures.length > 0 &&
    section('failures', 'Failures', formatStatuses(failures), list, paged(list, failures, draw, 8));
}
