import { expect } from 'chai';
import { fail, pass, warn } from '../../../src/commands/doctor/checks.js';
import { diagnosis } from '../../../src/commands/doctor/doctor.js';
import { render } from '../../../src/report/render.js';
import { PLAIN } from '../../../src/report/text.js';
import type { Check, UrlResult } from '../../../src/report/types.js';

const NAMES = Array.from({ length: 60 }, (_, index) => `win-${index + 1}`);

describe("doctor's text", () => {
  const rowsOf = (checksOf: (host: string) => Check[], hosts = NAMES) => {
    const ofHosts = hosts.flatMap((subject) => checksOf(subject).map((it) => ({ ...it, subject })));
    const checks = [warn('nodes', { message: 'one is missing' }), ...ofHosts];
    return render(diagnosis(checks), 'text', PLAIN).trimEnd().split('\n');
  };
  const refused = { message: 'containerd: refused', hint: 'Sync.' };

  it('says first why a node cannot pull, and folds the healthy hosts together', () => {
    const rows = rowsOf((host) => [
      pass('SSH', `${host}.example answers`),
      host === 'win-1' ? fail('Antrea', { message: 'no script' }) : pass('Antrea', 'not managed'),
      host === 'win-4' ? fail('proxy in use', refused) : pass('proxy in use', 'fetched 1 URL'),
    ]);
    expect(rows).to.eql([
      'FAIL proxy in use (win-4): containerd: refused',
      '     → Sync.',
      'FAIL Antrea (win-1): no script',
      'warn nodes: one is missing',
      '',
      'ok   SSH (win-1 to win-60): passed',
      'ok   proxy in use (win-1, win-2, win-3, win-5 to win-60): fetched 1 URL',
      'ok   Antrea (win-2 to win-60): not managed',
      '',
      '181 checks: 2 failed, 1 warning, 178 passed.',
    ]);
  });

  it('names every host that fails, and only counts many that pass', () => {
    const hosts = NAMES.slice(0, 12).map((name, at) => `${name}-${'abc'[at % 3]}`);
    const rows = rowsOf(() => [fail('proxy', refused), pass('login', 'accepted')], hosts);
    expect(rows[0]).to.equal(`FAIL proxy (${hosts.join(', ')}): containerd: refused`);
    expect(rows).to.include('ok   login (12 hosts): accepted');
  });

  it('shows what the services hold with --url and --limit', () => {
    const fetch = {
      ...{ services: ['containerd'], variables: { NO_PROXY: '.example' }, proxied: false },
      ...{ entry: '.example', reason: 'NO_PROXY entry .example matches' },
      error: { code: 'proxy-check-failed', message: 'no answer', hint: 'Mend it.' },
    };
    const result: UrlResult = {
      ...{ command: 'doctor-url', result: 'failed', warnings: [], url: 'https://a.example' },
      verdicts: [{ client: 'Go', proxied: true, entry: null, reason: 'no entry matches' }],
      hosts: ['win-4', 'win-5'].map((name) => ({ name, fetches: [fetch] })),
    };
    expect(render(result, 'text', PLAIN).trimEnd().split('\n')).to.eql([
      'https://a.example from win-4, win-5',
      '  FAIL containerd: no answer',
      '       → Mend it.',
      '       Direct: NO_PROXY entry .example matches',
      '       NO_PROXY  .example',
    ]);
  });
});
